"""The hands that a pad posts, and the side-by-side question that it may get back."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone
from django.utils.http import urlencode

from games.models import Hand, Match
from games.wording import hand_in_words
from league.pad.forms import UnsentForm, problems
from league.scoring import scorekeeping
from league.scoring.comparing import MOST_COMPARED, Place, Unsent, alike
from league.scoring.reconciling import Question
from upcard_kit.gin.notation import write_facts

_PLACE = re.compile(r"(same|mine|before|nowhere)-([0-9]{1,6})")


def read_unsent(posted: QueryDict, match: Match, names: Sequence[object], table: int) -> list[Unsent]:
    """Each `hand` is the query string of one. A form that is sent with no script is one hand itself."""
    if "hand" not in posted:
        hand = _read(posted, match, names, table)
        # All the forms of a page have one key, and the Back button lets it be used again for another hand.
        key = hashlib.sha256(f"{hand.key} {hand.facts}".encode()).hexdigest()
        return [Unsent(key, hand.facts, hand.typed_at, hand.seen)]
    if len(texts := posted.getlist("hand")) > MOST_COMPARED:
        raise ValidationError(f"A pad sends at most {MOST_COMPARED} hands at a time.")
    hands = (_read(QueryDict(text), match, names, table) for text in texts)
    return list({hand.key: hand for hand in hands}.values())


def _read(fields: QueryDict, match: Match, names: Sequence[object], table: int) -> Unsent:
    form = UnsentForm(fields, match.rules, names)
    if not form.is_valid():
        raise ValidationError(problems(form))
    given = form.cleaned_data
    if (seen := given["seen"]) is None:
        ids = [hand.pk for hand in scorekeeping.hands_of(match, table)]
        seen = min(ids[(given["position"] or 1) - 1 :], default=max(ids, default=0) + 1) - 1
    typed_at = timezone.now() - timedelta(seconds=given["age"] or 0)
    return Unsent(given["key"], form.facts, typed_at, seen, given["after"])


def read_answer(posted: QueryDict, unsent: Sequence[Unsent]) -> dict[str, Place]:
    found = {hand.key: _PLACE.fullmatch(posted.get(f"place-{hand.key}", "")) for hand in unsent}
    return {key: Place(cast(Any, place[1]), int(place[2])) for key, place in found.items() if place}


def shown(question: Question, match: Match, names: Sequence[object]) -> dict[str, Any]:
    """The context of pad/question.html."""
    sheet = question.sheet

    def theirs(index: int) -> dict[str, object]:
        return {"name": _name(sheet[index], match), "words": hand_in_words(sheet[index].facts, match.rules, names)}

    rows: list[tuple[object, object]] = []
    hands, reached = [], question.start
    for number, (hand, place) in enumerate(zip(question.unsent, question.places, strict=True), start=1):
        mine = {
            **{"number": number, "key": hand.key, "place": str(place), "query": _query(hand)},
            "words": hand_in_words(hand.facts, match.rules, names),
            "choices": [(str(choice), label) for choice, label in _choices(hand, question, match)],
        }
        hands.append(mine)
        rows += [(theirs(index), None) for index in range(reached, place.at)]
        rows.append((theirs(place.at) if place.how == "same" else None, mine))
        reached = place.at + (place.how == "same")
    rows += [(theirs(index), None) for index in range(reached, len(sheet))]
    context = {"question": question, "hands": hands, "rows": rows}
    if len(hands) == 1 == len(sheet) - question.start:
        differ = not alike(question.unsent[0].facts, sheet[-1].facts, match.rules)
        return {**context, "rows": [(theirs(question.start), hands[0])], "one_each": True, "differ": differ}
    return context


def _name(hand: Hand, match: Match) -> str:
    several = match.length.most_games > 1 and not match.length.hollywood
    return f"hand {hand.number}" + (f" of game {hand.game.number}" if several else "")


def _choices(hand: Unsent, question: Question, match: Match) -> Iterator[tuple[Place, str]]:
    sheet = question.sheet
    for index in range(question.start, len(sheet)):
        name = _name(sheet[index], match)
        yield Place("before", index), f"New, before {name}"
        if alike(hand.facts, sheet[index].facts, match.rules):
            yield Place("same", index), f"Same as {name}"
        else:
            yield Place("same", index), f"Is {name}: keep the sheet"
            yield Place("mine", index), f"Is {name}: use mine"
    yield Place("before", len(sheet)), f"New, after {_name(sheet[-1], match)}" if sheet else "New"
    yield Place("nowhere"), "A slip: throw it away"


def _query(hand: Unsent) -> str:
    fields = {**write_facts(hand.facts), "key": hand.key, "seen": hand.seen, "after": hand.after}
    return urlencode({name: str(value) for name, value in fields.items()})
