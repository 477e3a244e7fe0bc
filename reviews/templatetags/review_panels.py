"""The reviews' parts of other apps' pages, and the words for their figures."""

from collections.abc import Sequence
from typing import Any

from django import template

from bots.models import Duel
from cardroom.models import Table
from cardroom.replay import VIEWS
from league.models import Fixture, Player
from reviews import records
from reviews.access import Subject
from reviews.charts import Accuracies, Chances
from reviews.decisions import KINDS, Moment, mistakes
from reviews.jobs import Progress
from upcard_kit.gin.cards import Card
from upcard_kit.gin.html import spoken
from upcard_kit.review import decisions

register = template.Library()


@register.simple_tag
def review_of_hand(source: Duel | Fixture | Table, game: int, hand: int, step: int, view: str) -> dict[str, Any]:
    """For a replay. Only the mistakes of those whose cards are shown are marked, as the reasons name their cards."""
    subject = Subject(source)
    if not subject.over:
        return {}
    [played] = subject.games([game])
    if not played.hands:
        return {"game": played, "progress": Progress([played])} if subject.has_game(game) else {}
    found = mistakes(played, *VIEWS[view])
    marks = {each.step.number: each for each in found if each.hand.number == hand}
    return {
        **{"game": played, "chart": Chances(played, (hand, step)), "marks": marks, "mistake": marks.get(step)},
        "next": next((each for each in found if (each.hand.number, each.step.number) > (hand, step)), None),
    }


@register.filter
def marked(moves: Sequence[object], review: dict[str, Any]) -> list[tuple[object, Moment | None]]:
    """Each line of a replay, with the mistake that it was."""
    return [(move, review.get("marks", {}).get(number)) for number, move in enumerate(moves)]


@register.inclusion_tag("reviews/on_player.html", takes_context=True)
def accuracy_panel(context: template.RequestContext, player: Player) -> dict[str, Any]:
    record = records.of_player(context.request, player)
    return {"player": player, "record": record, "chart": Accuracies(record.sides)}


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
