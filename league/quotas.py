"""The most that one account's leagues may store. The operator sets each figure, and each error names its setting.

A league counts against the first of its organisers to have been appointed, who is usually the one who started it.
"""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum

from accounts.models import User
from league.models import Fixture, League, Round


def quota_error(problem: str, setting: str) -> ValidationError:
    return ValidationError(f"{problem}. (The site's operator sets this, as {setting}.)", code="over_ceiling")


def check_schedule(league: League, adding: int) -> None:
    """Refuse to schedule so many more fixtures. Call this under the league's lock."""
    if account := owner(league):
        account.lock()  # Or two of its leagues could both take the last of the quota.
    scheduled = Fixture.objects.filter(event__season__league__in=_leagues(league), round__status=Round.Status.SCHEDULED)
    if (total := scheduled.count() + adding) > (most := settings.UPCARD_MAX_SCHEDULED):
        problem = (
            f"That would leave {total:,} fixtures scheduled ahead in one account's leagues, and the most is {most:,}. "
            "Use sections or a Swiss, or first finish or delete another round robin"
        )
        raise quota_error(problem, "UPCARD_MAX_SCHEDULED")


def check_import(league: League, adding: int) -> None:
    """Refuse to import so many more fixtures and hands."""
    fixtures = Fixture.objects.filter(event__season__league__in=_leagues(league).filter(kind=League.Kind.PEOPLE))
    stored = fixtures.aggregate(rows=Count("pk") + Sum("match__hand_count", default=0))["rows"]
    if (total := stored + adding) > (most := settings.UPCARD_MAX_RESULTS):
        problem = (
            f"That would make {total:,} matches and hands in one account's leagues, and the most is {most:,}. "
            "Import final scores in place of hands, or delete a league that you no longer need"
        )
        raise quota_error(problem, "UPCARD_MAX_RESULTS")


def _appointments() -> QuerySet:  # type: ignore[type-arg]
    return League.organisers.through.objects.order_by("pk")


def owner(league: League) -> User | None:
    first = _appointments().filter(league=league).select_related("user").first()
    return first.user if first else None


def _leagues(league: League) -> QuerySet[League]:
    """All the leagues that count against the same account as this one."""
    account = owner(league)
    return owned_by(account) if account else League.objects.filter(pk=league.pk)


def owned_by(account: User) -> QuerySet[League]:
    first = Subquery(_appointments().filter(league=OuterRef("pk")).values("user")[:1])
    return League.objects.filter(organisers=account).alias(first=first).filter(first=account.pk)
