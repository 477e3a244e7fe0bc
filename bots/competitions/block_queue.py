"""Divide a match into blocks, and keep its next ones in the queue. The caller holds the match's lock.

A match's unfinished blocks follow on from its stored games with no gap. The first is the one that it needs, and the
rest are `ahead`. Where a block ends never depends on how many workers there are, so neither does a result.
"""

from itertools import accumulate

from django.conf import settings
from django.db.models import Max
from django.db.models.functions import Greatest, Now

from bots.models import Duel, Sponsor
from jobs.models import Queue, Worker
from upcard_kit.arena.blocks import FAULTS_IN_A_ROW

SECONDS_WORTH_SHARING = 4
"""In less, starting the bots a second time would cost much of what a second worker saves."""
AHEAD_A_WORKER = 2
"""How many times its `block_games` a match may be played ahead, for each of the site's workers."""


def sizes(games: int, seconds_a_game: float) -> list[int]:
    """Divide games into 1, 2, 4 or more blocks of whole pairs, each of which should be well within its time."""
    seconds, parts = games * seconds_a_game, 1
    longest = min(settings.UPCARD_BLOCK_SECONDS, seconds) / 2 if seconds >= SECONDS_WORTH_SHARING else seconds
    while seconds / parts > longest and games // (2 * parts) > FAULTS_IN_A_ROW:
        parts *= 2
    pairs, longer = divmod(games // 2, parts)
    return [2 * (pairs + (part < longer)) for part in range(parts)]


def planned(duel: Duel, first: int) -> range:
    """The games of the block that begins with this one. A block ends at each multiple of the duel's `block_games`."""
    before = (first - 1) // duel.block_games * duel.block_games
    games = min(duel.block_games, duel.match.length_count - before)
    ends = accumulate(sizes(games, duel.seconds_a_game), initial=before)
    return range(first, next(end for end in ends if end >= first) + 1)


def update(duel: Duel) -> bool:
    """Queue the block that the match needs, or else one ahead if all are taken. Say whether one was added."""
    match, unfinished = duel.match, duel.blocks.filter(done=False)
    if match.over:
        unfinished.delete()
        return False
    queued = list(unfinished.defer("held").order_by("first_game"))
    if queued and not queued[0].games:  # It is planned when a worker takes it.
        return False
    if not queued or match.game_count + 1 not in queued[0].games:
        unfinished.delete()  # There are some only if an organiser has changed the match's games.
        _add(duel)
        return True
    if queued[0].ahead:
        unfinished.filter(pk=queued[0].pk).update(ahead=False, due_at=Greatest("due_at", Now()))
    if (first := queued[-1].games.stop) > match.length_count or unfinished.untaken().exists():
        return False
    workers = Worker.objects.slots(Queue.Name.MATCHES)
    if wanted := workers > 1 and first <= match.game_count + AHEAD_A_WORKER * workers * duel.block_games:
        add_ahead(duel, planned(duel, first))
    return wanted


def add_ahead(duel: Duel, games: range) -> None:
    _add(duel, first_game=games[0], last_game=games[-1], ahead=True)


def _add(duel: Duel, **fields: object) -> None:
    number = duel.blocks.aggregate(last=Max("number", default=-1))["last"] + 1
    duel.blocks.create(number=number, account_id=_payer(duel), **fields)


def _payer(duel: Duel) -> int | None:
    """The account whose share a match uses. On a ladder, that is the home bot's author."""
    if duel.submission:
        return Sponsor.of(duel.submission.assignment.league) if duel.submission.final else duel.home.bot.owner_id
    if duel.event is None:
        return duel.challenger_id
    return (duel.home.bot.owner_id if duel.event.format_spec.pairs_itself else None) or Sponsor.of(duel.event.league)
