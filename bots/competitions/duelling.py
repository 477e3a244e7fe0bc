"""Setting up a match between two versions, and ending one early."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Now

from accounts.limits import Limit
from accounts.models import User
from bots.competitions import ceilings
from bots.models import Contest, Duel, Job, Run, Sponsor, Version
from games import writing
from games.history import Recorder
from games.lengths import Length
from games.models import Match
from league.models import Fixture, League
from league.scoring import results
from upcard_kit.arena.statistics import SequentialTest
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.seeds import Seed

CHALLENGES = Limit("challenges and tests from you", 50, 24 * 3600)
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
    usual["independent_deals"] = Run.objects.filter(event=fields.get("event"), independent_deals=True).exists()
    duel = Duel.objects.create(match=match, home=home, away=away, seed=(seed or Seed.fresh()).text, **usual | fields)
    queue_next_block(duel)
    return duel


def create_unrated(home: Version, away: Version, rules: Rules, games: int, contest: Contest, **fields: object) -> Duel:
    match = writing.new_match(rules, Length(count=games), refereed=True)
    match.save()
    return create(match, home, away, contest, None, **fields)


def queue_next_block(duel: Duel) -> None:
    """The caller holds the duel's lock, or has just made it."""
    if not (duel.match.over or duel.blocks.filter(done=False).exists()):
        number = duel.blocks.aggregate(last=Max("number", default=-1))["last"] + 1
        duel.blocks.create(number=number, account_id=_payer(duel))


def _payer(duel: Duel) -> int | None:
    """The account for whose sake a match is played. On a ladder, that is the home bot's author."""
    if duel.event is None:
        return duel.challenger_id
    return (duel.home.bot.owner_id if duel.event.system.pairs_itself else None) or Sponsor.of(duel.event.league)


def games_within(seconds: float, most: int, *versions: Version) -> int:
    """An even number of games that these versions should play in so much CPU time."""
    a_game = sum(version.seconds_a_game or 0 for version in versions)
    return max(2, min(most, int(seconds / max(a_game, 1e-6))) // 2 * 2)


def challenge(user: User, mine: Version, opponent: Version, preset: str, games: int, *, reuse: bool = False) -> Duel:
    """An unrated match. With `reuse`, asking again while it plays gives the same one, as the API promises."""
    ceilings.check_length(games)
    if games > (most := games_within(MOST_CPU_SECONDS, games, mine, opponent)):
        raise ValidationError(f"These two would take over an hour to play {games:,} games. Ask for {most:,} or fewer.")
    return _ask(user, mine, opponent, preset, games, Duel.Kind.CHALLENGE, reuse)


def test_against_last(
    user: User,
    version: Version,
    *,
    reuse: bool = False,  # noqa: PT028 (not a test)
    bounds: SequentialTest = USUAL_BOUNDS,  # noqa: PT028
) -> Duel:
    """Play a version against the ready one before it, until it is clear which is better."""
    last = version.bot.versions.filter(number__lt=version.number, status=Version.Status.READY).first()
    if last is None:
        raise ValidationError(f"{version} has no earlier version that is ready, so there is nothing to test against.")
    league = version.validation.league if hasattr(version, "validation") else None
    games = games_within(MOST_CPU_SECONDS, TEST_GAMES, version, last)
    return _ask(user, version, last, league.rules if league else "classic", games, Duel.Kind.TEST, reuse, bounds)


@transaction.atomic
def _ask(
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
        if not version.ready or version.bot.retired:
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
        mine, other, rules, games, Contest().within_ceilings(), kind=kind, challenger=user, **asdict(bounds)
    )


@contextmanager
def changing(pk: int) -> Iterator[Duel]:
    """Lock a bots' match, be it in a league or not, and give it as it now is."""
    with transaction.atomic():
        if fixture := Fixture.objects.for_display().filter(match=pk).first():
            with results.changing(fixture) as match:
                duel = Duel.objects.for_display().get(pk=pk)
                duel.match = match
                yield duel
        else:
            for league in League.objects.filter(seasons__events__duels=pk):  # A yardstick's, whose pages follow it.
                league.lock()
            Match.objects.filter(pk=pk).update(over=F("over"))
            yield Duel.objects.for_display().get(pk=pk)


def void(duel: Duel, *, by: Recorder) -> None:
    """End a match that is still playing, so that it counts for nothing. Its worker stops at its next heartbeat."""
    with changing(duel.pk) as now:
        if not now.match.over:
            writing.void_match(now.match, by)
            now.blocks.filter(done=False).delete()


def retry(job: Job) -> None:
    """Give a job that has run out of attempts a new set."""
    type(job)._default_manager.filter(pk=job.pk, done=False).update(attempts=0, lease=None, due_at=Now())
