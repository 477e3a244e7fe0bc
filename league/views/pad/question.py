"""Lay out a pad's unsent hands beside the sheet's, with the choices that the player has for each."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.http import urlencode

from games.descriptions import hand_in_words
from games.models import Hand, Match
from league.results.hand_comparison import Placement, UnsentHand, same_score
from league.results.pad_sync import Question
from upcard_kit.gin.notation import write_facts


def question_context(question: Question, match: Match, names: Sequence[object]) -> dict[str, Any]:
    """The context of pad/question.html."""
    sheet = question.sheet

    def theirs(index: int) -> dict[str, object]:
        return {"name": _name(sheet[index], match), "words": hand_in_words(sheet[index].facts, match.rules, names)}

    rows: list[tuple[object, object]] = []
    hands, reached = [], question.start
    for number, (hand, place) in enumerate(zip(question.unsent, question.placements, strict=True), start=1):
        mine = {
            **{"number": number, "key": hand.key, "place": str(place), "query": _query(hand)},
            "words": hand_in_words(hand.facts, match.rules, names),
            "differs": place.how == "same" and not same_score(hand.facts, sheet[place.at].facts, match.rules),
            "choices": [(str(choice), label) for choice, label in _choices(hand, question, match)],
        }
        hands.append(mine)
        rows += [(theirs(index), None) for index in range(reached, place.at)]
        rows.append((theirs(place.at) if place.how == "same" else None, mine))
        reached = place.at + (place.how == "same")
    rows += [(theirs(index), None) for index in range(reached, len(sheet))]
    context = {"question": question, "hands": hands, "rows": rows, "merged": rows}
    context["after"] = _name(sheet[question.start - 1], match) if question.start else ""
    if len(hands) == 1 == len(sheet) - question.start:
        differ = not same_score(question.unsent[0].facts, sheet[-1].facts, match.rules)
        return {**context, "rows": [(theirs(question.start), hands[0])], "one_each": True, "differ": differ}
    return context


def _name(hand: Hand, match: Match) -> str:
    several = match.length.most_games > 1 and not match.length.hollywood
    return f"hand {hand.number}" + (f" of game {hand.game.number}" if several else "")


def _choices(hand: UnsentHand, question: Question, match: Match) -> Iterator[tuple[Placement, str]]:
    sheet = question.sheet
    for index in range(question.start, len(sheet)):
        name = _name(sheet[index], match)
        yield Placement("before", index), f"New, before {name}"
        if same_score(hand.facts, sheet[index].facts, match.rules):
            yield Placement("same", index), f"Same as {name}"
        else:
            yield Placement("same", index), f"Is {name}: keep the sheet"
            yield Placement("mine", index), f"Is {name}: use mine"
    yield Placement("before", len(sheet)), f"New, after {_name(sheet[-1], match)}" if sheet else "New"
    yield Placement("nowhere"), "A slip: throw it away"


def _query(hand: UnsentHand) -> str:
    fields = {**write_facts(hand.facts), "key": hand.key, "seen": hand.seen, "after": hand.after}
    return urlencode({name: str(value) for name, value in fields.items()})
