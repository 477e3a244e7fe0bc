"""The most that one account may ask of the workers. The operator sets each figure; docs/settings.md has them.

These receive `league.signals`, so they hold wherever a change comes from. Each error names its setting.
"""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet, Sum

from accounts.models import User
from bots.models import Run, Sponsor, Validation
from league.draw import rounds
from league.draw.formats import get_format
from league.models import Event, Fixture, League
from league.quotas import quota_error

ADMINISTRATORS_ONLY = (
    "On this site only an administrator can start a contest. Ask one to, and to make you its organiser."
)


def may_start_contests(user: User) -> bool:
    return user.is_superuser or settings.UPCARD_CONTESTS == "anyone"


def sponsor_league(league: League, by: User | None, **details: Any) -> None:
    if not league.of_bots or by is None or by.is_superuser:
        return
    if not may_start_contests(by):
        raise ValidationError(ADMINISTRATORS_ONLY, code="over_ceiling")
    Sponsor.objects.create(league=league, account=by)


def check_terms(league: League, **details: Any) -> None:
    if league.of_bots:
        _check_target(league.rules.target, "league")
        check_length(league.length_count)


def check_plan(event: Event, **details: Any) -> None:
    if not event.league.of_bots or event.finished:
        return
    _check_target(event.rules.target, "event")
    check_length(event.length_count)
    leagues = _sponsored_with(event.league)
    if Event.objects.unfinished().filter(season__league__in=leagues).count() > (most := settings.UPCARD_MAX_EVENTS):
        problem = f"One account's contests can have {most:,} unfinished events. Finish or cancel one first"
        raise quota_error(problem, "UPCARD_MAX_EVENTS")
    check_queue(event)


def check_queue(event: Event, **details: Any) -> None:
    """Check the quota of games still to play. A ladder is exempt, as it queues a few matches at a time."""
    if not event.league.of_bots or event.format_spec.pairs_itself:
        return
    if (games := _games_to_play(_sponsored_with(event.league))) > (most := settings.UPCARD_MAX_QUEUED_GAMES):
        problem = (
            f"That would leave {games:,} games to play in one account's contests, and the most is {most:,}. "
            "Choose shorter matches or a Swiss, or wait for another event to finish"
        )
        raise quota_error(problem, "UPCARD_MAX_QUEUED_GAMES")


def check_length(games: int) -> None:
    if games > (most := settings.UPCARD_MAX_MATCH_GAMES):
        raise quota_error(f"On this site a match of bots is at most {most:,} games", "UPCARD_MAX_MATCH_GAMES")


def check_trials(user: User) -> None:
    """Call this with the account locked, before queueing another trial."""
    if Validation.objects.filter(account=user, done=False).count() >= (most := settings.UPCARD_MAX_QUEUED_TRIALS):
        raise quota_error(
            f"You have {most:,} uploads waiting for their trials. Wait for one", "UPCARD_MAX_QUEUED_TRIALS"
        )


def _check_target(target: int, whose: str) -> None:
    if target > (most := settings.UPCARD_MAX_TARGET):
        problem = f"On this site bots play to at most {most:,} points, and the {whose}'s rules say {target:,}"
        raise quota_error(problem, "UPCARD_MAX_TARGET")


def _sponsored_with(league: League) -> QuerySet[League]:
    """All the leagues of this one's sponsor, who is locked so that two cannot both take the last of a quota."""
    if (account := Sponsor.of(league)) is None:
        return League.objects.filter(pk=league.pk)
    User(pk=account).lock()
    return League.objects.filter(sponsor__account=account)


def _games_to_play(leagues: QuerySet[League]) -> int:
    """Count the games left in the matches in play, and in the rounds that have not been paired yet."""
    fixtures = Fixture.objects.filter(event__season__league__in=leagues)
    left = F("match__length_count") - F("match__game_count")
    games = dict(fixtures.in_play().order_by().values_list("event").annotate(games=Sum(left)))
    for event in Event.objects.unfinished().filter(season__league__in=leagues):
        if event.has_rounds:
            bots = len(rounds.field(event))
            matches = get_format(event).match_count(bots, event)
            matches += bots * Run.yardsticks.through.objects.filter(run__event=event).count()
            matches -= event.duels.filter(match__over=True).count()
            games[event.pk] = max(games.get(event.pk, 0), matches * event.length_count)
    return sum(games.values())
