"""The review's part of a replay's page."""

from typing import Any

from cardroom.replay import VIEWS
from reviews.access import Subject
from reviews.charts import Chances
from reviews.decisions import mistakes
from reviews.jobs import Progress


def review_of_hand(context: dict[str, Any], **details: object) -> dict[str, Any]:
    """The context for the panels of a replay."""
    subject = Subject(context["source"])
    if not subject.over:
        return {"review": {}}
    return {"review": _review(subject, context["game"], context["number"], context["step"], context["view"])}


def _review(subject: Subject, game: int, hand: int, step: int, view: str) -> dict[str, Any]:
    """Only the mistakes of those whose cards are shown are marked, as the reasons name their cards."""
    [played] = subject.games([game])
    if not played.hands:
        return {"game": played, "progress": Progress([played])} if subject.has_game(game) else {}
    found = mistakes(played, *VIEWS[view])
    marks = {each.step.number: each for each in found if each.hand.number == hand}
    return {
        "game": played,
        "chart": Chances(played, (hand, step)),
        "marks": marks,
        "mistake": marks.get(step),
        "next": next((each for each in found if (each.hand.number, each.step.number) > (hand, step)), None),
    }
