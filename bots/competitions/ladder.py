"""A ladder: it ranks its bots' newest versions, and plays wherever that ranking is least sure."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from django.db import transaction
from django.db.models import Count, Q, Sum

from bots.competitions import benching, duelling, picking
from bots.competitions.entering import Lineup
from bots.competitions.fitting import Fit
from bots.models import Contest, Entrant, Queue, Run, Rung, Version, Worker
from games.models import Match
from league.checking import lock_event
from league.draw import by_hand, entries
from league.models import Event, Player
from upcard_kit.arena.ranking import Ranking

PLACEMENT_MATCHES = 3
QUEUED_AT_A_TIME = 20
"""The league is locked meanwhile. More follow as each block is stored."""
SETTLED_AFTER_MATCHES = 40
"""Two bots may be too alike for any number of games to part them. The ladder then rests."""


def tend(event: Event) -> None:
    """Rank it again and queue its next matches, if anything has changed.

    The league is locked only to store what has been worked out. What changes meanwhile changes the digest too,
    so the next call takes it in.
    """
    run, _ = Run.objects.get_or_create(event=event)
    field, finished = _field(event), event.finished
    if _digest(run, event, field) == run.fitted:
        return
    for player in () if finished else benching.bench(event, field):
        del field[player]
    digest, fit = _digest(run, event, field), Fit(event, [version.pk for version in field.values()])
    matches = [] if finished or run.paused else list(islice(_next_matches(event, field, fit), QUEUED_AT_A_TIME))
    with transaction.atomic():
        lock_event(event)
        unchanged = Run.objects.filter(pk=run.pk, fitted=run.fitted, paused=run.paused)
        if event.finished == finished and unchanged.update(fitted=digest):
            _store(event, field, fit.ranking)
            _queue(event, field, matches)


def _field(event: Event) -> dict[int, Version]:
    """By player, the versions that are on the ladder now, or that were when it finished."""
    if event.finished:
        return {rung.player_id: rung.version for rung in event.rungs.select_related("version")}
    out = set(event.entries.filter(withdrawn=True).values_list("player", flat=True))
    benched = set(Entrant.objects.filter(player__league=event.league).values_list("benched", flat=True))
    versions = Lineup(event.league).versions
    return {player: version for player, version in versions.items() if player not in out and version.pk not in benched}


def _digest(run: Run, event: Event, field: dict[int, Version]) -> str:
    """It changes with all that the ranking and the next matches depend on, but not with queueing those."""
    counted = ~Q(match__ending=Match.Ending.VOID)
    played = event.duels.aggregate(
        over=Count("pk", filter=Q(match__over=True)), games=Sum("match__game_count", filter=counted, default=0)
    )
    state = (played, run.paused, event.finished, sorted(version.pk for version in field.values()))
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _store(event: Event, field: dict[int, Version], ranking: Ranking) -> None:
    players = {version.pk: player for player, version in field.items()}
    event.rungs.all().delete()
    Rung.objects.bulk_create(
        Rung(
            event=event,
            player_id=players[row.bot],
            version_id=row.bot,
            rank=row.rank,
            rating=row.rating.value,
            margin=row.rating.high - row.rating.value,
            games=row.games,
            best_rank=row.best_rank,
            worst_rank=row.worst_rank,
        )
        for row in ranking.standings
    )
    if not event.finished:
        picking.pick(event, field)
    newcomers = Player.objects.filter(pk__in=field).exclude(entries__event=event)
    if newcomers and not event.finished:
        entries.change_field(event, arriving=list(newcomers))


def _queue(event: Event, field: dict[int, Version], matches: list[tuple[int, int]]) -> None:
    contest = Contest.of(event.league)
    entered = Player.objects.filter(active=True, entries__event=event, entries__withdrawn=False)
    players = entered.in_bulk({player for pair in matches for player in pair})
    for home, away in matches:
        if home in players and away in players:  # One may have left during the fit.
            fixture = by_hand.add_match(event, players[home], players[away])
            assert fixture.match is not None
            duelling.create(fixture.match, field[home], field[away], contest, event=event)


def _next_matches(event: Event, field: dict[int, Version], fit: Fit) -> Iterator[tuple[int, int]]:
    """The home and away players of each."""
    players = {version.pk: player for player, version in field.items()}
    versions = {version.pk: version for version in field.values()}
    met, ranking = fit.met, fit.ranking
    matches: Counter[int] = Counter()
    for two, times in met.items():
        matches.update(dict.fromkeys(two, times))
    unplaced = {pk for pk in versions if matches[pk] < min(PLACEMENT_MATCHES, len(versions) - 1)}
    unsure = {
        row.bot for row in ranking.standings if row.too_close_to_call and matches[row.bot] < SETTLED_AFTER_MATCHES
    }
    playing = list(event.duels.in_play().select_related("home__bot"))
    # A match is played for its home bot's sake, and each author has one such at a time.
    served = {_author(duel.home) for duel in playing}
    slots = Worker.objects.slots(Queue.Name.MATCHES)
    room = slots - len(playing)
    for pair in ranking.next_pairs(event.length_count):
        for home, away in (pair, pair[::-1]):
            placing = home in unplaced and not met[frozenset(pair)]
            if _author(versions[home]) not in served and (placing or (room > 0 and home in unsure - unplaced)):
                yield players[home], players[away]
                served.add(_author(versions[home]))
                room -= 1
                break


def _author(version: Version) -> int | None:
    return version.bot.owner_id
