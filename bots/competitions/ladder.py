"""A ladder: it ranks its bots' newest versions, and plays wherever that ranking is least sure."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import partial

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Count, Q, Sum

from bots.competitions import duelling
from bots.competitions.entering import Lineup
from bots.models import Contest, Entrant, Fault, Queue, Run, Rung, Version, Worker
from league.checking import lock_event
from league.draw import by_hand, entries
from league.models import Event, Player
from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.statistics import Tally

PLACEMENT_MATCHES = 3
SETTLED_AFTER_MATCHES = 40
"""Two bots may be too alike for any number of games to part them. The ladder then rests."""
BENCHED_AFTER_MATCHES = 3


def tend(event: Event) -> None:
    """Rank it again and queue its next matches, if anything has changed."""
    run, _ = Run.objects.get_or_create(event=event)
    if _digest(event) == run.fitted:
        return
    with transaction.atomic():
        lock_event(event)
        if not event.finished:
            _bench(event)
        field = _field(event)
        unplayed = Fault.objects.unplayed().filter(duel__in=event.duels.counted()).by_version()
        ranking = Ranking([version.pk for version in field.values()], _records(event), unplayed)
        _store(event, field, ranking)
        if not (event.finished or Run.is_paused(event)):
            _queue(event, field, ranking)
        Run.objects.filter(event=event).update(fitted=_digest(event))


def _field(event: Event) -> dict[int, Version]:
    """By player, the versions that are on the ladder now, or that were when it finished."""
    if event.finished:
        return {rung.player_id: rung.version for rung in event.rungs.select_related("version")}
    out = set(event.entries.filter(withdrawn=True).values_list("player", flat=True))
    benched = set(Entrant.objects.filter(player__league=event.league).values_list("benched", flat=True))
    versions = Lineup(event.league).versions
    return {player: version for player, version in versions.items() if player not in out and version.pk not in benched}


def _digest(event: Event) -> str:
    played = event.duels.counted().aggregate(Count("pk"), Sum("match__game_count"))
    paused = Run.is_paused(event)
    state = (played, paused, sorted(version.pk for version in _field(event).values()))
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _records(event: Event) -> Iterator[tuple[int, int, Tally]]:
    sums = (Sum(f"match__{name}") for name in ("game_count", "games_0", "games_1"))
    for home, away, games, wins, losses in event.duels.counted().values_list("home", "away").annotate(*sums):
        yield home, away, Tally(games // 2, wins, losses)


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
    newcomers = Player.objects.filter(pk__in=field).exclude(entries__event=event)
    if not event.finished:
        entries.change_field(event, arriving=list(newcomers))


def _queue(event: Event, field: dict[int, Version], ranking: Ranking) -> None:
    players = {version.pk: player for player, version in field.items()}
    versions = {version.pk: version for version in field.values()}
    met = Counter(map(frozenset, event.duels.counted().values_list("home", "away")))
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
    room, contest = slots - len(playing), Contest.of(event.league)
    for pair in ranking.next_pairs(event.length_count):
        for home, away in (pair, pair[::-1]):
            placing = home in unplaced and not met[frozenset(pair)]
            if _author(versions[home]) not in served and (placing or (room > 0 and home in unsure - unplaced)):
                fixture = by_hand.add_match(event, *(Player.objects.get(pk=players[pk]) for pk in (home, away)))
                assert fixture.match is not None
                both = (versions[home], versions[away])
                duelling.create(fixture.match, *both, contest, event=event)
                served.add(_author(versions[home]))
                room -= 1
                break


def _author(version: Version) -> int | None:
    return version.bot.owner_id


def _bench(event: Event) -> None:
    """Take out each version that has faulted in every one of its last few matches."""
    faulted = set(Fault.objects.filter(duel__event=event).values_list("duel__home", "duel__away", "seat").distinct())
    suspects = {(home, away)[seat] for home, away, seat in faulted}
    for player, version in _field(event).items():
        if version.pk not in suspects:
            continue
        own = event.duels.counted().filter(Q(home=version) | Q(away=version), match__over=True)
        last = own.order_by("-pk")[:BENCHED_AFTER_MATCHES]
        if (
            sum(duel.faults.filter(seat=int(duel.away_id == version.pk)).exists() for duel in last)
            == BENCHED_AFTER_MATCHES
        ):
            Entrant.objects.filter(player=player).update(benched=version)
            transaction.on_commit(partial(_tell_author, event, version), robust=True)


def _tell_author(event: Event, version: Version) -> None:
    """Their pages say so too."""
    if settings.UPCARD_SENDS_MAIL and (author := version.bot.owner) and author.email:
        text = (
            f"{version} faulted in each of its last {BENCHED_AFTER_MATCHES} matches, so {event.league} no longer plays "
            f"it. The reasons are on its page. A new version goes back on the ladder.\n\n"
            f"{settings.UPCARD_URL}{version.bot.get_absolute_url()}\n"
        )
        send_mail(f"{version} has been benched", text, None, [author.email], fail_silently=True)
