"""When the site was down, so that nobody is charged for that time.

Web processes record a heartbeat, because a worker can be up while nobody can reach the site. The first to find that
one is overdue records an outage.
"""

import logging
import threading
import time
from datetime import datetime, timedelta

from django.db import Error, connection, transaction
from django.utils import timezone

from jobs import signals
from jobs.models import Heartbeat, Outage, Timer

logger = logging.getLogger(__name__)

QUICK, SLOW = timedelta(seconds=1), timedelta(seconds=10)
"""The time between heartbeats, with and without a timer that is due within `SOON`."""
SOON = timedelta(minutes=15)
GRACE = timedelta(seconds=2)
OUTAGES_KEPT = timedelta(days=400)


def downtime(since: datetime) -> timedelta:
    """How long the site has been down since then, including an outage that has not ended."""
    # The heartbeat first: an outage that ends between the two queries is then found twice, and not missed.
    last, now = Heartbeat.objects.first(), timezone.now()
    outages = {last.at: now} if last and last.next_by < now else {}
    outages |= dict(Outage.objects.filter(ended_at__gt=since).values_list("began_at", "ended_at"))
    return sum((ended - max(began, since) for began, ended in outages.items() if ended > since), timedelta())


def deadline(start: datetime, allowed: timedelta) -> datetime:
    """When an allowance runs out, counting only the time for which the site was up."""
    return start + allowed + downtime(start)


def last_up() -> datetime:
    """The latest time at which the site is known to have been up. With no heartbeat at all, that is now."""
    return Heartbeat.objects.values_list("at", flat=True).first() or timezone.now()


def not_over_until(start: datetime, allowed: timedelta) -> datetime | None:
    """For a timer: when to ask again whether an allowance has run out, or None if it has.

    It has run out only once a heartbeat shows that the site was still up at its end.
    """
    up, end = last_up(), deadline(start, allowed)
    return None if end <= up else max(end, timezone.now() + QUICK)


def beat(pause: timedelta = QUICK) -> None:
    """Record that the site is up, and promise another heartbeat after `pause`."""
    last, now = Heartbeat.objects.first(), timezone.now()
    fresh = {"at": now, "next_by": now + pause + GRACE}
    if last is None:
        Heartbeat.objects.get_or_create(pk=1, defaults=fresh)
    elif now - last.at >= pause / 2 or last.next_by < now + pause:  # Otherwise a recent one lasts until the next.
        with transaction.atomic():
            if Heartbeat.objects.filter(at=last.at).update(**fresh) and last.next_by < now:
                outage = Outage.objects.create(began_at=last.at, ended_at=now)
                signals.outage_ended.send_robust(Outage, outage=outage)  # No receiver may stop the heartbeat.


def start_heartbeat() -> None:
    threading.Thread(target=_keep_beating, daemon=True, name="heartbeat").start()


def _keep_beating() -> None:
    while True:
        pause = QUICK
        try:
            if not Timer.objects.filter(due_at__lt=timezone.now() + SOON).exclude(key=0).exists():
                pause = SLOW
            beat(pause)
        except Error as error:
            logger.debug("heartbeat.missed", extra={"error": str(error)})
            connection.close()
        time.sleep(pause.total_seconds())


def forget_old_outages() -> None:
    Outage.objects.filter(ended_at__lt=timezone.now() - OUTAGES_KEPT).delete()
