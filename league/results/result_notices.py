"""Tell an event's players its result, once it has finished and its last match is over."""

import hashlib
from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db import transaction
from django.utils import timezone

from jobs.timers import set_timer
from league import notices
from league.models import Event, League
from league.standings import honours

NEWS_FOR = timedelta(days=30)
"""An event whose last match is older, as when a season closes, is finished without a word."""
LOOK_AGAIN = timedelta(minutes=1)
_LINES = 10


def send(event: Event) -> None:
    """Tell them now, or set a timer if matches are still in play. The caller holds the lock."""
    if event.state != Event.State.FINISHED or event.league.of_bots:
        return
    if event.fixtures.in_play().exists():
        set_timer("results", event.pk, timezone.now() + LOOK_AGAIN)
        return
    recent = event.fixtures.filter(match__played_on__gte=event.league.today() - NEWS_FOR)
    if (recent.exists() or event.date >= event.league.today() - NEWS_FOR) and (result := honours.of_event(event)):
        _tell(event, result)


@transaction.atomic
def send_when_over(pk: int) -> datetime | None:
    """The timer of an event that finished with matches in play."""
    if not (event := Event.objects.filter(pk=pk, state=Event.State.FINISHED).first()):
        return None
    if event.fixtures.in_play().exists():
        return timezone.now() + LOOK_AGAIN
    with suppress(League.DoesNotExist, Event.DoesNotExist):
        event.league.lock()
        event.refresh_from_db()
        send(event)
    return None


def _tell(event: Event, result: honours.EventResult) -> None:
    table, words = result.as_text(_LINES), {}
    for each in result.finishers:
        place = f"{'joint ' if each.shared else ''}{ordinal(each.place)} of {len(result.parts[each.part]):,}"
        part, prize = each.part and f" in {each.part}", each.prize and f", and win {each.prize}"
        own = f"You finished {place}{part}{prize}."
        words[each.player] = notices.Words(f"Results of {event}", f"{own}\n\n{table}", event.get_absolute_url())
    # An event that is reopened and finished again is news only if its places or prizes have changed.
    places = repr([(each.player.pk, each.place, each.prize) for each in result.finishers])
    key = f"event {event.pk} {hashlib.sha256(places.encode()).hexdigest()[:16]}"
    notices.notify_each(event.league, words, notices.Kind.RESULTS, event=event, key=key)
