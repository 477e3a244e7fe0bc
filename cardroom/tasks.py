"""Periodic tasks: end tables whose time has run out, mail players whose move it is, and delete old tables."""

from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import F, Q
from django.utils import timezone

from accounts import mail
from cardroom import clocks, play
from cardroom.models import DAY, BotSeat, Seat, Table

AT_ONCE = 200
BETWEEN_MAILS = timedelta(minutes=30)
KEPT_WAITING, KEPT_FOR_GUESTS, KEPT_FOR_ACCOUNTS = timedelta(days=7), timedelta(days=2), timedelta(days=90)


@shared_task
def sweep() -> None:
    """End the tables that are due. It records no heartbeat: a worker can be up while nobody can reach the site."""
    if (up_until := clocks.last_up()) is None:
        return
    for table in Table.objects.playing().filter(Q(due_at__lte=up_until) | Q(match__over=True)).whole()[:AT_ONCE]:
        with suppress(ObjectDoesNotExist, ValidationError):  # Its match has just been deleted or paired again.
            play.settled(table, up_until)
    for stuck in BotSeat.objects.stuck().select_related("table"):
        with suppress(play.Stale):
            play.end(stuck.table, Table.Ending.CALLED_OFF)


@shared_task
def tell_whose_move() -> None:
    """One mail for a turn on a slow clock, and fewer to two people who are both at the table."""
    if not settings.UPCARD_SENDS_MAIL:
        return
    now = timezone.now()
    untold = Q(mailed_at=None) | Q(mailed_at__lt=F("table__turn_began")) & Q(mailed_at__lt=now - BETWEEN_MAILS)
    slow = Table.objects.playing().filter(move_seconds__gte=DAY, version=None)
    for seat in Seat.objects.filter(untold, table__in=slow, number=F("table__turn"))[:AT_ONCE]:
        if Seat.objects.filter(pk=seat.pk, mailed_at=seat.mailed_at).update(mailed_at=now):
            _tell(seat)


def _tell(seat: Seat) -> None:
    table = seat.table
    user = table.match.fixture.players[seat.number].user if table.match else seat.user
    if table.due_at:
        opponent = " ".join(table.names[1 - seat.number].split())
        text = f"It is your move against {opponent}, until {timezone.localtime(table.due_at):%a %d %b, %H:%M %Z}."
        mail.tell(user, f"Your move against {opponent}", text, table.get_absolute_url())


@shared_task
def prune() -> None:
    """Delete casual tables that nobody joined, or that ended a while ago. One that is left in play ends on time."""
    now = timezone.now()
    idle = Table.objects.filter(match=None, due_at=None)
    of_accounts = Q(pk__in=Seat.objects.exclude(user=None).values("table"))
    old = idle.filter(
        Q(changed_at__lt=now - KEPT_FOR_ACCOUNTS)
        | Q(changed_at__lt=now - KEPT_WAITING, stored_game__isnull=True)
        | (Q(changed_at__lt=now - KEPT_FOR_GUESTS) & ~Q(ending="") & ~of_accounts)
    )
    while some := list(old.values_list("pk", flat=True)[:AT_ONCE]):
        old.filter(pk__in=some).delete()
