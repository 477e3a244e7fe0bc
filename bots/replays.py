"""A refereed match, read back as the referee recorded it, and pruned when it is old."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase

from bots import signals
from bots.models import Duel
from games.models import Game, Hand
from jobs import downloads
from jobs.deferred import Progress
from upcard_kit.arena import transcripts
from upcard_kit.arena.referee import Forfeit, GameRecord

MOST_HANDS_AT_ONCE = 2_000
"""So many take about a second to write to a match file."""
_GAMES_AT_ONCE = 100


def match_file(request: HttpRequest, duel: Duel) -> HttpResponseBase:
    return downloads.respond(
        request,
        write_transcript,
        {"duel": duel.pk},
        filename=f"match-{duel.pk}.jsonl",
        content_type="application/jsonl",
        large=duel.match.hand_count > MOST_HANDS_AT_ONCE,
    )


def write_transcript(progress: Progress, duel: int) -> Iterator[bytes]:
    shown = Duel.objects.for_display().get(pk=duel)
    lines = progress.track("Writing the hands", transcript(shown), shown.match.hand_count + shown.match.game_count)
    return (f"{json.dumps(line)}\n".encode() for line in lines)


def transcript(duel: Duel) -> Iterator[transcripts.JsonLine]:
    match = duel.match
    hashes = [version.sha256 for version in duel.versions]
    yield transcripts.heading(duel.names, match.rules, duel.parsed_seed, match.game_count, hashes, duel.kit_version)
    for first in range(1, match.game_count + 1, _GAMES_AT_ONCE):
        games = list(match.games.filter(number__range=(first, first + _GAMES_AT_ONCE - 1)))
        hands = defaultdict(list)
        for hand in Hand.objects.filter(game__in=games):
            hands[hand.game_id].append(hand)
        for game in games:
            yield from transcripts.game_lines(_record(game, hands[game.pk]), match.rules)


def _record(game: Game, hands: list[Hand]) -> GameRecord:
    return GameRecord(
        game.number,
        game.first_dealer or 0,
        [hand.facts for hand in hands],
        [bytes(hand.moves) for hand in hands if hand.moves],
        stopped=game.ending == Game.Ending.TIME,
        forfeit=None if game.forfeited_by is None else Forfeit(game.forfeited_by, ""),
    )


def prune(before: datetime) -> int:
    """Delete the moves and logs of the matches that were set up before then. No score changes."""
    old = list(Duel.objects.filter(match__over=True, pruned=False, created_at__lt=before))
    for duel in old:
        with transaction.atomic():
            Hand.objects.filter(game__match=duel.pk).update(moves=None)
            duel.logs.all().delete()
            duel.faults.update(moves=None)
            Duel.objects.filter(pk=duel.pk).update(pruned=True)
            signals.duel_pruned.send(Duel, duel=duel)
    return len(old)
