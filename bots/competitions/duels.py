"""Create a match between two versions, keep the sums of its games, and end it early."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from bots.competitions import block_queue, quotas
from bots.models import Contest, Duel, Run, Version
from core.ratelimit import RateLimit
from games import actions
from games.history import Recorder
from games.lengths import Length
from games.models import Game, Match
from league.models import Fixture, League
from league.results import writes
from upcard_kit.arena.statistics import Leg, Luck, SequentialTest, Tally
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.version import VERSION

CHALLENGES = RateLimit("challenges and tests from you", 50, 24 * 3600)
MOST_AT_ONCE = 3
CHALLENGE_GAMES = (20, 100, 500, 2000)
TEST_GAMES = 10_000
USUAL_BOUNDS = SequentialTest()
MOST_CPU_SECONDS = 3600
"""What one challenge or test may be expected to use."""


def create(
    match: Match, home: Version, away: Version, contest: Contest, seed: Seed | None = None, **fields: Any
) -> Duel:
    usual = {"block_games": contest.block_games, "cpu_seconds": contest.cpu_seconds, "memory_mb": contest.memory_mb}
    usual["house_networks"] = contest.house_networks
    usual["independent_deals"] = Run.objects.filter(event=fields.get("event"), independent_deals=True).exists()
    seed = seed or Seed.fresh()
    duel = Duel.objects.create(match=match, home=home, away=away, seed=seed.text, kit_version=VERSION, **usual | fields)
    block_queue.update(duel)
    return duel


def create_unrated(home: Version, away: Version, rules: Rules, games: int, contest: Contest, **fields: object) -> Duel:
    match = actions.new_match(rules, Length(count=games), refereed=True)
    match.save()
    return create(match, home, away, contest, None, **fields)


def games_within(seconds: float, most: int, *versions: Version) -> int:
    """An even number of games that these versions should play in so much CPU time."""
    a_game = sum(version.seconds_a_game or 0 for version in versions)
    return max(2, min(most, int(seconds / max(a_game, 1e-6))) // 2 * 2)


def challenge(user: User, mine: Version, opponent: Version, preset: str, games: int, *, reuse: bool = False) -> Duel:
    """An unrated match. With `reuse`, asking again while it plays gives the same one, as the API promises."""
    quotas.check_length(games)
    if games > (most := games_within(MOST_CPU_SECONDS, games, mine, opponent)):
        raise ValidationError(f"These two would take over an hour to play {games:,} games. Ask for {most:,} or fewer.")
    return _create_requested(user, mine, opponent, preset, games, Duel.Kind.CHALLENGE, reuse)


def compare_with_last(
    user: User,
    version: Version,
    *,
    reuse: bool = False,
    bounds: SequentialTest = USUAL_BOUNDS,
) -> Duel:
    """Play a version against the ready one before it, until it is clear which is better."""
    last = version.bot.versions.filter(number__lt=version.number, status=Version.Status.READY).first()
    if last is None:
        raise ValidationError(f"{version} has no earlier version that is ready, so there is nothing to test against.")
    league = version.validation.league if hasattr(version, "validation") else None
    games = games_within(MOST_CPU_SECONDS, TEST_GAMES, version, last)
    return _create_requested(
        user, version, last, league.rules if league else "classic", games, Duel.Kind.TEST, reuse, bounds
    )


@transaction.atomic
def _create_requested(
    user: User,
    mine: Version,
    other: Version,
    rules: Rules | str,
    games: int,
    kind: str,
    reuse: bool,
    bounds: SequentialTest = USUAL_BOUNDS,
) -> Duel:
    for version in (mine, other):
        if not version.ready or version.bot.retired or version.bot.suspended:
            raise ValidationError(f"{version} is not ready to play.")
    if "eaai" in (mine.runtime, other.runtime):
        rules = "eaai"
    rules = PRESETS[rules] if isinstance(rules, str) else rules
    user.lock()
    playing = list(user.challenges.in_play().select_related("match"))
    for duel in playing if reuse else ():
        terms = (duel.versions, duel.kind, duel.match.rules, duel.match.length_count, duel.bounds)
        if terms == ((mine, other), kind, rules, games, bounds):
            return duel
    if len(playing) >= MOST_AT_ONCE:
        raise ValidationError(f"You have {MOST_AT_ONCE} challenges and tests playing. Wait for one, or cancel one.")
    CHALLENGES.spend(user.pk)
    return create_unrated(
        mine, other, rules, games, Contest().within_quotas(), kind=kind, challenger=user, **asdict(bounds)
    )


@contextmanager
def locked(pk: int) -> Iterator[Duel]:
    """Lock a duel's match and yield the duel, freshly read. The caller must not go on to lock a league."""
    with transaction.atomic():
        Match.objects.filter(pk=pk).lock()
        yield Duel.objects.for_display().get(pk=pk)


@contextmanager
def changing(pk: int) -> Iterator[Duel]:
    """Lock a duel's league, if it has one, and then its match, for a change that may end it."""
    with transaction.atomic():
        if fixture := Fixture.objects.for_display().filter(match=pk).first():
            with writes.changing(fixture) as match:
                duel = Duel.objects.for_display().get(pk=pk)
                duel.match = match
                yield duel
        else:
            lock(Duel.objects.filter(pk=pk))
            yield Duel.objects.for_display().get(pk=pk)


def lock(duels: QuerySet[Duel]) -> None:
    """Lock these duels' leagues, and then their matches."""
    leagues = {*chain(*duels.values_list("event__season__league", "submission__assignment__league"))}
    for league in League.objects.filter(pk__in=leagues - {None}).order_by("pk"):
        league.lock()
    Match.objects.filter(pk__in=duels.values("pk")).lock()


def void(duel: Duel, *, by: Recorder) -> None:
    """End a match that is still playing, so that it counts for nothing. Its worker stops at its next heartbeat."""
    with changing(duel.pk) as now:
        if not now.match.over:
            actions.void_match(now.match, by)
            now.blocks.filter(done=False).delete()


_SUMS = ["sums", "luck", "luck_squared", "won_first_only", "won_second_only"]


def add(duel: Duel, games: Iterable[Game], luck: Luck) -> None:
    """Add games to a duel's sums. They come in whole pairs, and in order."""
    each = iter(games)
    pairs = list(zip(each, each, strict=False))
    if pairs:
        duel.sums = (duel.tally + Tally.of((_leg(first), _leg(second)) for first, second in pairs)).to_dict()
    # A bot that gives up forfeits more second legs than first, which says nothing of what its opponent knew.
    winners = [(a.winner, b.winner) for a, b in pairs if a.forfeited_by is None and b.forfeited_by is None]
    duel.won_first_only += winners.count((0, 1))
    duel.won_second_only += winners.count((1, 0))
    duel.luck += luck.net_wins
    duel.luck_squared += luck.net_wins_squared
    duel.save(update_fields=_SUMS)


def rebuild(match: Match, **details: Any) -> None:
    if duel := Duel.objects.filter(pk=match.pk).first():
        duel.sums, duel.won_first_only, duel.won_second_only = None, 0, 0
        # The games that an organiser's forfeit added were never dealt. The luck stays, as moves may have been pruned.
        add(duel, match.games.exclude(first_dealer=None).order_by("number"), Luck())
        Run.objects.filter(event=duel.event_id).update(fitted="")  # The next sweep ranks a ladder again.


def _leg(game: Game) -> Leg:
    return Leg(game.winner, game.hand_points_0 - game.hand_points_1, game.hand_count)
