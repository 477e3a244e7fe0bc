"""Tell members of an event that lies ahead: that it is planned, moved or cancelled, or has a place for them."""

from collections.abc import Iterable, Sequence

from django.db.models import Q
from django.utils import dateformat

from league import notices
from league.models import Event, Player


def announce(event: Event) -> None:
    """Tell every member, once."""
    if _is_news(event):
        _tell(event, notices.members(event.league), f"{event}: {event.when}", _details(event), key=f"event {event.pk}")


def announce_weeks(weeks: Sequence[Event]) -> None:
    """One notice does for a whole run of weeks."""
    if not (ahead := [each for each in weeks if _is_news(each)]):
        return
    first, last = ahead[0], ahead[-1]
    if first == last:
        announce(first)
    else:
        weekday, since, until = (
            dateformat.format(*each) for each in [(first.date, "l"), (first.date, "j F"), (last.date, "j F Y")]
        )
        subject = f"{first}: every {weekday} from {since} until {until}"
        _tell(first, notices.members(first.league), subject, _details(first), key=f"event {first.pk}")


def tell_of_change(event: Event) -> None:
    """Say that it has a new time or place."""
    if event.upcoming and is_awaited(event):
        _tell(event, _concerned(event), f"{event} has changed: {event.when}", _details(event))


def tell_of_cancellation(event: Event) -> None:
    if is_awaited(event):
        _tell(event, _concerned(event), f"{event} is cancelled", f"It was to be on {event.when}.")


def tell_of_reinstatement(event: Event) -> None:
    if is_awaited(event):
        _tell(event, _concerned(event), f"{event} is on again: {event.when}", _details(event))


def tell_of_place(event: Event, players: Iterable[Player]) -> None:
    text = f"A place has come free, and it is yours. If you can't come, please say so.\n\n{_details(event)}"
    _tell(event, players, f"You have a place at {event}", text, kind=notices.Kind.PLACE)


def is_awaited(event: Event) -> bool:
    """Whether people could still be setting out for it."""
    return event.date >= event.league.today() and not (event.hidden or event.league.of_bots)


def _is_news(event: Event) -> bool:
    """An event that is made on the night is no news."""
    return event.upcoming and not event.due and is_awaited(event)


def _concerned(event: Event) -> list[Player]:
    """The members, and the guests who are expected."""
    coming, entered = event.signups.filter(coming=True).values("player"), event.entries.values("player")
    return list(event.league.players.people().filter(Q(guest=False) | Q(pk__in=coming) | Q(pk__in=entered)))


def _details(event: Event) -> str:
    facts = {"When": event.when, "Where": event.place, "Fee": event.fee, "Places": event.capacity}
    facts["Prizes"] = "; ".join(event.prizes.splitlines())
    return "\n".join([*(f"{name}: {fact}" for name, fact in facts.items() if fact), "", event.notes]).strip()


def _tell(
    event: Event,
    players: Iterable[Player],
    subject: str,
    text: str,
    *,
    kind: notices.Kind = notices.Kind.ANNOUNCEMENT,
    key: str = "",
) -> None:
    notices.notify(event.league, players, kind, subject, text, path=event.get_absolute_url(), event=event, key=key)
