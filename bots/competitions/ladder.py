"""A ladder: it ranks its bots' newest versions, and plays wherever that ranking is least sure."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice, zip_longest

from django.db import transaction
from django.db.models import Count, Max, Q, Sum

from accounts import mail
from bots.competitions import duels, picks
from bots.competitions.entries import Lineup
from bots.models import Contest, Entrant, Fault, Run, Rung, Version
from games.models import Match
from jobs.models import Queue, Worker
from league.draw import entries, manual_pairings
from league.models import Event, Player
from league.validators import lock_event
from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.statistics import Tally

PLACEMENT_MATCHES = 3
QUEUED_AT_A_TIME = 20
"""The league is locked meanwhile. More follow as each match ends."""
SETTLED_AFTER_MATCHES = 40
"""Two bots may be too alike for any number of games to part them. The ladder then rests."""
BENCHED_AFTER_MATCHES = 3
PAST_VERSIONS = 200


class Fit:
    """A ladder's ranking, fitted to its games.

    Versions that have left the ladder matter only as links between those on it. A fit costs the cube of its
    versions, so it takes a bounded number of them, however old the ladder is.
    """

    def __init__(self, event: Event, versions: Collection[int]) -> None:
        kept = [*versions, *_links(event, set(versions))]
        duels = event.duels.counted().filter(home__in=kept, away__in=kept)
        # Forfeits first: the totals, read later, can only have grown, and so hold every one of them.
        unplayed = list(duels.unplayed_games())
        sums = (Sum(f"match__{name}") for name in ("game_count", "games_0", "games_1"))
        records = []
        self.met: Counter[frozenset[int]] = Counter()
        """How many matches each two versions have had."""
        for home, away, matches, games, wins, losses in duels.values_list("home", "away").annotate(Count("pk"), *sums):
            records.append((home, away, Tally(games // 2, wins, losses)))
            self.met[frozenset((home, away))] += matches
        self.ranking = Ranking(versions, records, (each for each in unplayed if frozenset(each[:2]) in self.met))


def _links(event: Event, versions: set[int]) -> list[int]:
    """Choose the past versions for a fit: the current ones' opponents, latest first, and then other recent ones."""
    duels, most = event.duels.counted(), max(PAST_VERSIONS, len(versions))
    opponents: dict[int, list[int]] = {version: [] for version in sorted(versions)}
    theirs = duels.filter(Q(home__in=versions) | Q(away__in=versions)).values_list("home", "away")
    for home, away, _ in theirs.annotate(last=Max("pk")).order_by("-last"):
        for own, other in ((home, away), (away, home)):
            if own in versions and other not in versions:
                opponents[own].append(other)
    others = duels.order_by("-pk").values_list("home", "away")[: 10 * most]
    in_order = dict.fromkeys(chain(*zip_longest(*opponents.values()), *others))
    return [version for version in in_order if version and version not in versions][:most]


def advance(event: Event) -> None:
    """Rank it again and queue its next matches, if anything has changed.

    The league is locked only to store what has been worked out. What changes meanwhile changes the digest too,
    so the next call takes it in.
    """
    run, _ = Run.objects.get_or_create(event=event)
    field, finished = _field(event), event.finished
    if _digest(run, event, field) == run.fitted:
        return
    for player in () if finished else bench(event, field):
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
    """A hash of all that the ranking and the next matches depend on. Queueing those matches leaves it unchanged."""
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
        picks.pick(event, field)
    newcomers = Player.objects.filter(pk__in=field).exclude(entries__event=event)
    if newcomers and not event.finished:
        entries.change_field(event, arriving=list(newcomers))


def _queue(event: Event, field: dict[int, Version], matches: list[tuple[int, int]]) -> None:
    contest = Contest.of(event.league)
    entered = Player.objects.filter(active=True, entries__event=event, entries__withdrawn=False)
    players = entered.in_bulk({player for pair in matches for player in pair})
    for home, away in matches:
        if home in players and away in players:  # One may have left during the fit.
            fixture = manual_pairings.add_match(event, players[home], players[away])
            assert fixture.match is not None
            duels.create(fixture.match, field[home], field[away], contest, event=event)


def _next_matches(event: Event, field: dict[int, Version], fit: Fit) -> Iterator[tuple[int, int]]:
    """Yield the home and away players of each match to queue next."""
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


def bench(event: Event, field: Mapping[int, Version]) -> list[int]:
    """Bench each version that has faulted in every one of its last few matches, and return their players."""
    faults, suspects = Fault.objects.filter(duel__event=event).order_by(), set[int]()
    for seat, side in enumerate(("duel__home", "duel__away")):
        own = faults.filter(seat=seat, **{f"{side}__in": field.values()})
        suspects.update(own.values_list(side, flat=True).distinct())
    benched = [
        player for player, version in field.items() if version.pk in suspects and _keeps_faulting(event, version)
    ]
    for player in benched:
        with transaction.atomic():
            event.league.lock()
            if Entrant.objects.filter(player=player).exclude(benched=field[player]).update(benched=field[player]):
                _tell_author(event, field[player])
    return benched


def _keeps_faulting(event: Event, version: Version) -> bool:
    own = event.duels.counted().filter(Q(home=version) | Q(away=version), match__over=True)
    last = own.order_by("-pk")[:BENCHED_AFTER_MATCHES]
    return (
        sum(duel.faults.filter(seat=int(duel.away_id == version.pk)).exists() for duel in last) == BENCHED_AFTER_MATCHES
    )


def _tell_author(event: Event, version: Version) -> None:
    text = (
        f"{version} faulted in each of its last {BENCHED_AFTER_MATCHES} matches, so {event.league} no longer plays "
        "it. The reasons are on its page. A new version goes back on the ladder."
    )
    mail.tell(version.bot.owner, f"{version} has been benched", text, version.bot.get_absolute_url())
