"""Timers: rows that say when to look at something next. A chores worker then calls the function of their kind.

A timer is only a reminder, and the facts stay in the thing's own rows. So the function reads them, does whatever is
due, and returns when to look again, or None. It may be called early, twice, or after its row has been deleted, and
for that reason a timer never needs to be cancelled or put back.
"""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from core.signals import answers
from jobs import signals
from jobs.models import Timer

logger = logging.getLogger(__name__)

LONGEST_RETRY_SECONDS = 600


class Kind(NamedTuple):
    run: Callable[..., datetime | None]
    """Called with the timer's key, or with no argument if it has none."""
    every: timedelta | None = None
    """If given, it is also called with no argument this often, and whenever a scheduler starts."""


def kinds() -> dict[str, Kind]:
    return {name: kind for some in answers(signals.timer_kinds_wanted, Timer) for name, kind in some.items()}


def set_timer(kind: str, key: int = 0, at: datetime | None = None) -> None:
    """Have a timer fire no later than `at`, by default now. Call this in the transaction that gives the reason.

    The timer's row is locked until that transaction ends, so prefer a key to one timer for the whole site.
    """
    when = Value(at or timezone.now())
    while not Timer.objects.filter(kind=kind, key=key).update(due_at=Least(Coalesce("due_at", when), when)):
        Timer.objects.bulk_create([Timer(kind=kind, key=key)], ignore_conflicts=True)


def start_periodic() -> None:
    for name, kind in kinds().items():
        if kind.every:
            set_timer(name)


def fire_next(due_by: datetime | None = None) -> bool:
    """Run the timer that has been due the longest, and say whether there was one."""
    if (timer := _claim(due_by or timezone.now())) is None:
        return False
    if (kind := kinds().get(timer.kind)) is None:
        logger.warning("timer.unknown", extra={"timer": str(timer)})
        timer.delete()
        return True
    try:
        again, failures = kind.run(timer.key) if timer.key else kind.run(), 0
    except Exception:  # One broken timer must not stop the others.
        logger.exception("timer.failed", extra={"timer": str(timer)})
        if not connection.in_atomic_block:
            connection.close()  # It may be what broke.
        failures = timer.failures + 1
        again = timezone.now() + timedelta(seconds=min(2**failures, LONGEST_RETRY_SECONDS))
    with transaction.atomic():
        if again:
            set_timer(timer.kind, timer.key, again)
        if kind.every and not timer.key:
            set_timer(timer.kind, at=timezone.now() + kind.every)
        Timer.objects.filter(pk=timer.pk, leased_until=timer.leased_until).update(leased_until=None, failures=failures)
    return True


def _claim(due_by: datetime) -> Timer | None:
    """Lease a timer and clear its time, so that one which is set while it runs fires again."""
    if not (due := Timer.objects.due(due_by)).exists():  # On SQLite, a transaction takes the write lock.
        return None
    with transaction.atomic():
        if timer := due.select_for_update(skip_locked=True).order_by("due_at").first():
            timer.due_at, timer.leased_until = None, timezone.now() + timedelta(seconds=settings.UPCARD_LEASE_SECONDS)
            timer.save(update_fields=["due_at", "leased_until"])
    return timer


def delete_spent() -> None:
    Timer.objects.filter(due_at=None, leased_until=None).delete()
