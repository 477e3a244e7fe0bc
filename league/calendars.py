"""A league's events as an iCalendar feed.

A calendar program has no session, so the feed of a members-only league takes a key. A key belongs to an account or to a
player's link. It works until its holder loses access to the league, or the password or link changes.
"""

import re
from collections.abc import Callable
from copy import copy
from datetime import date, timedelta
from urllib.parse import urlsplit

import icalendar
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User
from league import access
from league.models import Event, League, PlayerLink

_MOST_EVENTS = 500
_USUAL_LENGTH = timedelta(hours=3)
_KEY = re.compile(r"([ap])([0-9]{1,15})-[0-9a-f]+")


def feed(league: League, address: Callable[[str], str]) -> bytes:
    """Write the league's latest events.

    One with no time takes the whole day. `address` makes a path absolute.
    """
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Upcard//Nights//EN")
    calendar.add("version", "2.0")
    for name in ("name", "x-wr-calname"):
        calendar.add(name, icalendar.vText(league.name))
    host, now = urlsplit(address("/")).hostname, timezone.now()
    shown = Event.objects.filter(season__league=league, hidden=False, date__lt=date.max)
    for event in shown[:_MOST_EVENTS]:
        night, page = icalendar.Event(), address(event.get_absolute_url())
        night.add("uid", f"event-{event.pk}@{host}")
        night.add("dtstamp", now)
        night.add("dtstart", event.starts_at or event.date)
        night.add("dtend", event.starts_at + _USUAL_LENGTH if event.starts_at else event.date + timedelta(days=1))
        night.add("summary", f"{league}: {event}{' (cancelled)' if event.cancelled else ''}")
        night.add("status", "CANCELLED" if event.cancelled else "CONFIRMED")
        if event.place:
            night.add("location", event.place)
        about = [f"{event.get_format_display()}, {event.length}.", event.fee and f"Fee: {event.fee}", event.notes, page]
        night.add("description", "\n".join(filter(None, about)))
        night.add("url", page)
        night.add("transp", "TRANSPARENT")
        calendar.add_component(night)
    if not calendar.subcomponents:  # RFC 5545 wants at least one, and a time zone shows nothing.
        today = league.today()
        calendar.add_component(
            icalendar.Timezone.from_tzinfo(league.zone, first_date=today, last_date=today + timedelta(days=7))
        )
    return bytes(calendar.to_ical())


def key_for(request: HttpRequest, league: League) -> str:
    """Make a key for a visitor who may see the league."""
    link = access.own_links(request).filter(player__league=league).first()
    holder = link or request.user
    assert isinstance(holder, User | PlayerLink)
    return _key(holder, league)


def opens(request: HttpRequest, key: str, league: League) -> bool:
    """Whether the key is genuine and its holder may still see the league."""
    if not (named := _KEY.fullmatch(key)):
        return False
    holder: User | PlayerLink | None
    if named[1] == "p":
        holder = PlayerLink.objects.working().filter(pk=named[2], player__league=league).first()
    else:
        holder = User.objects.filter(pk=named[2], is_active=True).first()
    if holder is None or not constant_time_compare(key, _key(holder, league)):
        return False
    if isinstance(holder, PlayerLink):
        return True
    as_holder = copy(request)
    as_holder.user = holder
    return access.leagues(as_holder).filter(pk=league.pk).exists()


def _key(holder: User | PlayerLink, league: League) -> str:
    kind, secret = ("a", holder.password) if isinstance(holder, User) else ("p", holder.code)
    name = f"{kind}{holder.pk}"
    return f"{name}-{salted_hmac(__name__, f'{league.pk} {name} {secret}', algorithm='sha256').hexdigest()[:32]}"
