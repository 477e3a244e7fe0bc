"""Copy an event to the same day of each later week."""

import re
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import dateformat

from league import announcements, events, signals
from league.models import Event
from league.validators import lock_event

MOST_WEEKS = 60
_MAX_NAME = Event._meta.get_field("name").max_length


@transaction.atomic
def repeat_weekly(event: Event, until: date, *, unannounced: bool = False) -> list[Event]:
    """Copy an event's settings to each week up to that day, at the same local hour, and return the new events.

    Weeks that are past, or that have their copy already, are left out. Members get one notice of the copies, which
    begins with the event itself if it was created quietly and is still `unannounced`.
    """
    lock_event(event)
    league, today = event.league, event.league.today()
    weeks, gone_by = (until - event.date).days // 7, max((today - event.date).days - 1, 0) // 7
    if weeks <= gone_by:
        raise ValidationError(f"No {dateformat.format(event.date, 'l')} is left after {event} and up to {until}.")
    if weeks - gone_by > MOST_WEEKS:
        raise ValidationError(f"An event can be repeated for {MOST_WEEKS} weeks at a time. Choose an earlier day.")
    settings = {name: getattr(event, name) for name in events.EVENT_SETTINGS if name not in ("name", "date")}
    if event.by_division:
        settings["sections"] = 1  # The current season says how many.
    taken = set(Event.objects.filter(season__league=league, date__gte=today).values_list("name", "date"))
    copies = []
    for week in range(gone_by + 1, weeks + 1):
        day = event.date + timedelta(weeks=week)
        if (name := _name_on(event, day), day) not in taken:
            settings["starts_at"] = event.same_hour_on(day)
            copies.append(events.create_event(league, name, date=day, quietly=True, **settings))
            signals.event_copied.send(Event, event=copies[-1], original=event)
    announcements.announce_weeks([event, *copies] if unannounced else copies)
    return copies


def later_weeks(event: Event) -> list[Event]:
    """The upcoming events that are still as `repeat_weekly` would have named and dated them."""
    later = Event.objects.filter(season__league=event.league, state=Event.State.UPCOMING, date__gt=event.date)
    weekly = later.filter(format=event.format, date__iso_week_day=event.date.isoweekday())
    return [each for each in weekly.select_related("season__league") if each.name == _name_on(event, each.date)]


def _name_on(event: Event, day: date) -> str:
    """A name that holds the event's date, as in “Club night, 5 January”, takes the copy's."""
    for style in ("j F Y", "j M Y", "F j, Y", "Y-m-d", "j F", "j M", "F j", "M j", "jS F", "F jS"):
        written = re.escape(dateformat.format(event.date, style))
        name, found = re.subn(rf"\b{written}\b", dateformat.format(day, style), event.name)
        if found:
            return name[:_MAX_NAME]
    return event.name
