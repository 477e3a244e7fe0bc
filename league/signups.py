"""Sign players up for an event, keep its waiting list, and check them in from what they said."""

from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from league import announcements
from league.draw import entries, fixtures
from league.models import Event, Payment, Player, Signup
from league.models.events import LATEST_START
from league.validators import lock_event, lock_unfinished

CHECK_IN_OPENS = timedelta(hours=1)
"""So long before the start, members can check themselves in."""


@transaction.atomic
def sign_up(event: Event, player: Player) -> Signup:
    """Give a player a place, or else put them at the end of the waiting list. Asking twice changes nothing."""
    _lock(event, player)
    if signup := event.signups.filter(player=player, coming=True).first():
        return signup
    event.signups.filter(player=player).delete()  # The list is in order of id, so a change of mind takes a new one.
    return event.signups.create(player=player, waiting=places_left(event) == 0)


@transaction.atomic
def decline(event: Event, player: Player) -> None:
    """Record that a player cannot come. Before the event begins, that also checks them out."""
    _lock(event, player)
    event.signups.update_or_create(player=player, defaults={"coming": False, "waiting": False})
    if event.upcoming:
        entries.withdraw(event, player)
    promote(event)


@transaction.atomic
def remove(signup: Signup) -> None:
    """Take back a player's answer, as if they had given none."""
    lock_unfinished(event := signup.event)
    Signup.objects.filter(pk=signup.pk).delete()
    promote(event)


def _lock(event: Event, player: Player) -> None:
    lock_unfinished(event)
    _check_people(event, [player])
    if not Player.objects.filter(pk=player.pk, active=True).exists():
        raise ValidationError(f"{player} has left {event.league}, so cannot sign up.", code="has_left")


def _check_people(event: Event, players: Collection[Player]) -> None:
    fixtures.check_in_league(event, players)
    if event.league.of_bots:
        raise ValidationError("Bots do not sign up or pay. An organiser enters them.")
    if pair := next((player for player in players if player.is_pair), None):
        raise ValidationError(f"{pair} are a pair. Choose each of the two partners.")


def places_left(event: Event) -> int | None:
    """How many more can sign up without waiting, or None if there is no limit."""
    return event.capacity and max(event.capacity - event.signups.placed().count(), 0)


def position(signup: Signup) -> int:
    """A player's place on the waiting list, from 1."""
    return Signup.objects.waiting().filter(event=signup.event_id, pk__lte=signup.pk).count()


def promote(event: Event) -> None:
    """Give the free places to the head of the waiting list, and tell them. The caller holds the lock."""
    if event.finished:
        return
    if promoted := list(event.signups.waiting().select_related("player")[: places_left(event)]):
        Signup.objects.filter(pk__in=[signup.pk for signup in promoted]).update(waiting=False)
        announcements.tell_of_place(event, [signup.player for signup in promoted])


def remove_everywhere(player: Player) -> None:
    """Free the places of someone who leaves the league. The caller holds the lock."""
    for signup in player.signups.filter(event__in=Event.objects.unfinished()):
        remove(signup)


def merge(keep: Player, duplicate: Player) -> None:
    """Give `keep` the other's payments, and the better of their two answers to each event."""
    duplicate.payments.exclude(event__in=keep.payments.values("event")).update(player=keep)
    for event in Event.objects.filter(signups__player=keep).filter(signups__player=duplicate):
        _, worse = event.signups.filter(player__in=[keep, duplicate]).order_by("-coming", "waiting", "pk")
        worse.delete()
        promote(event)
    duplicate.signups.update(player=keep)


def guests_key(event: Event) -> str:
    """The secret in the link by which others ask for a place, which opens even in a members-only league."""
    return salted_hmac(__name__, f"{event.league.created_at} {event.pk}", algorithm="sha256").hexdigest()[:16]


def check_in_is_open(event: Event) -> bool:
    """Whether members can check themselves in: from shortly before the starting time, until the event begins."""
    if not (event.upcoming and event.starts_at) or event.league.of_bots or event.fed_by_id or event.fed_by_season:
        return False
    return -CHECK_IN_OPENS <= timezone.now() - event.starts_at <= LATEST_START


@transaction.atomic
def check_self_in(event: Event, player: Player) -> None:
    """Check in a member who says that they are here, and sign them up if they had not."""
    lock_unfinished(event)
    if event.entries.filter(player=player, withdrawn=False).exists():
        return
    if not check_in_is_open(event):
        raise ValidationError(
            f"You can check yourself in only in the hour before {event} starts. Otherwise, ask the organiser.",
            code="check_in_closed",
        )
    if sign_up(event, player).waiting:
        raise ValidationError(f"{event} is full, and you have no place. Ask the organiser.", code="event_full")
    entries.enter(event, player)


def with_a_place(event: Event) -> list[Player]:
    return list(Player.objects.filter(pk__in=event.signups.placed().values("player")))


def last_time(event: Event) -> list[Player]:
    """Who was at the latest event like this one, without those who have since left or said that they can't come."""
    earlier = Q(date__lt=event.date) | Q(date=event.date, pk__lt=event.pk)
    alike = Event.objects.whose_format(lambda format: format.has_rounds == event.has_rounds).filter(
        earlier, season__league=event.league, entries__isnull=False, fed_by=None, fed_by_season=False
    )
    if (last := alike.exclude(state=Event.State.CANCELLED).first()) is None:
        return []
    came = event.league.players.people().filter(active=True, entries__event=last)
    return list(came.exclude(pk__in=event.signups.filter(coming=False).values("player")))


@transaction.atomic
def mark_paid(event: Event, *, paid: Collection[Player] = (), unpaid: Collection[Player] = ()) -> None:
    """Tick or untick who has paid the fee, also after the event."""
    lock_event(event)
    _check_people(event, paid)
    Payment.objects.bulk_create([Payment(event=event, player=player) for player in paid], ignore_conflicts=True)
    event.payments.filter(player__in=unpaid).delete()
