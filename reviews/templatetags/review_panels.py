"""The reviews' parts of other apps' pages, and the words for their figures."""

from collections.abc import Sequence
from typing import Any

from django import template

from league.models import Player
from reviews import records
from reviews.charts import Accuracies
from reviews.decisions import KINDS, Moment
from upcard_kit.gin.cards import Card
from upcard_kit.gin.html import spoken
from upcard_kit.review import decisions

register = template.Library()


@register.filter
def mistake_at(review: dict[str, Any], step: int) -> Moment | None:
    marks: dict[int, Moment] = review.get("marks", {})
    return marks.get(step)


@register.simple_tag(takes_context=True)
def accuracy_panel(context: template.RequestContext, player: Player) -> dict[str, Any]:
    record = records.of_player(context.request, player)
    return {"record": record, "chart": Accuracies(record.sides)}


@register.simple_tag
def thresholds() -> dict[str, float]:
    return {"close": decisions.CLOSE, "mistake": decisions.MISTAKE, "blunder": decisions.BLUNDER}


@register.filter
def kind_in_words(kind: str) -> str:
    return KINDS[kind]


@register.filter
def listed(cards: Sequence[Card]) -> str:
    return " ".join(map(spoken, cards)) or "nothing"


@register.filter
def chance(share: float | None, places: int = 0) -> str:
    return "–" if share is None else f"{share:.{places}%}"


@register.filter
def swing(share: float) -> str:
    return f"{share:+z.0%}".replace("-", "−")
