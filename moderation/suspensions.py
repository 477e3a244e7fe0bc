"""Suspend a league, a bot, or an account with all that it owns, and lift that again.

Nothing is deleted. These functions set `Suspendable`'s fields and stop what is in motion. Whatever shows, mails or runs
something asks `core.models.unsuspended`.
"""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts import administrators
from accounts.models import User
from bots.competitions import entries
from bots.models import Bot
from cardroom import play
from cardroom.models import DAY, Table
from core import outbox
from core.models import Mail
from jobs.timers import set_timer
from league import mail, quotas, states
from league.models import Event, League, Player

logger = logging.getLogger(__name__)

Subject = League | Bot | User


def belongings(user: User) -> list[League | Bot]:
    return [*quotas.owned_by(user).order_by("pk"), *user.bots.all()]


@transaction.atomic
def suspend(subject: Subject, *, with_owner: User | None = None) -> None:
    """Suspending what is suspended only with its owner makes it stay so when the owner's is lifted."""
    _lock(subject)
    if subject.suspended and not subject.suspended_with_id:
        raise ValidationError("It is suspended already.")
    subject.suspended_at, subject.suspended_with = subject.suspended_at or timezone.now(), with_owner
    match subject:
        case League():
            _stop_league(subject)
        case Bot():
            _stop_bot(subject)
        case User():
            _stop_account(subject)
    logger.info("suspension.made", extra={"kind": subject._meta.model_name, "id": subject.pk})


@transaction.atomic
def lift(subject: Subject) -> None:
    _lock(subject)
    if subject.suspended_at is None:
        raise ValidationError("It is not suspended.")
    lasted = timezone.now() - subject.suspended_at
    subject.suspended_at = subject.suspended_with = None
    match subject:
        case League():
            _store(subject)
            _give_time_back(subject, lasted)
        case Bot():
            _store(subject)
            _rename_players(subject)
            entries.join_events(subject)
        case User():
            subject.is_active = True
            _store(subject, "is_active")
            for model in (League, Bot):
                for owned in model.objects.filter(suspended_with=subject):
                    lift(owned)
    logger.info("suspension.lifted", extra={"kind": subject._meta.model_name, "id": subject.pk})


def _lock(subject: Subject) -> None:
    if not isinstance(subject, Bot):
        subject.lock()
    subject.refresh_from_db()


def _store(subject: Subject, *more: str) -> None:
    subject.save(update_fields=["suspended_at", "suspended_with", *more])


def _stop_league(league: League) -> None:
    _store(league)
    mail.withdraw_all(league)
    for event in Event.objects.unfinished().filter(season__league=league, runs_itself=True):
        states.set_paused(event, True)  # Its players will not be at their tables when this is lifted.


def _give_time_back(league: League, lasted: timedelta) -> None:
    """A live clock stops by itself when nobody can reach its table, but a slow one does not."""
    slow = Table.objects.playing().filter(match__fixture__home__league=league, move_seconds__gte=DAY)
    if slow.update(due_at=F("due_at") + lasted):
        set_timer("tables")


def _stop_bot(bot: Bot) -> None:
    if bot.house:
        raise ValidationError("A house bot cannot be suspended.")
    _store(bot)
    _rename_players(bot)
    for table in Table.objects.unfinished().filter(version__bot=bot).whole():
        with suppress(play.Stale):  # Then no worker takes the bot's seat, and its clock calls the game off.
            play.end(table, Table.Ending.CALLED_OFF)


def _rename_players(bot: Bot) -> None:
    for player in Player.objects.filter(entrant__bot=bot).select_related("league").order_by("league_id"):
        player.league.lock()
        Player.objects.filter(pk=player.pk).update(name=entries.player_name(bot, player.league))


def _stop_account(user: User) -> None:
    administrators.check_not_the_last(user)
    user.is_active = False
    _store(user, "is_active")
    for owned in belongings(user):
        if not owned.suspended:
            suspend(owned, with_owner=user)
    outbox.withdraw(Mail.objects.filter(Q(address__iexact=user.email) | Q(quota=f"account {user.pk}")))
    theirs = Q(seats__user=user) | Q(match__fixture__home__league__players__user=user)
    Table.objects.unfinished().filter(theirs).update(access_version=F("access_version") + 1)  # It ends their streams.
