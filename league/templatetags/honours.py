from typing import Any, cast

from django import template
from django.core.cache import cache

from league.models import Event
from league.standings import honours, prizes

register = template.Library()


@register.simple_tag
def result_of(event: Event) -> dict[str, Any] | None:
    """What pages show of an event's result. Several parts of a page ask, so it is worked out once a revision."""
    if event.state != Event.State.FINISHED:
        return None

    def shown() -> dict[str, Any]:
        result = honours.of_event(event)
        names = ("winners", "prizewinners", "headline")
        return {"text": result.as_text(), **{name: getattr(result, name) for name in names}} if result else {}

    key = f"result:{event.pk}:{event.league.created_at.timestamp()}:{event.league.revision}"
    return cast(dict[str, Any], cache.get_or_set(key, shown, 60))


@register.filter
def prizes_by_place(event: Event) -> list[str]:
    """The prizes on offer. A percentage stays one until the event is over."""
    return prizes.by_place(event.prizes)
