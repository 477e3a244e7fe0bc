"""Read the hand in one row, and check it against the rules and the rest of the row."""

from sheets.reader.exceptions import CellError, Question, quoted
from sheets.reader.fields import Field
from sheets.reader.records import SheetLine
from sheets.reader.table import Cells
from sheets.reader.values import count, is_blank, keyword
from upcard_kit.gin.cards import Card, CardError
from upcard_kit.gin.scoring import HandFacts, ImpossibleHand, Outcome, score_hand

_BIG_GIN = "big gin"
_RESULTS: dict[str, str] = {
    word: meaning
    for meaning, words in {
        Outcome.KNOCK: "knock knocked k",
        Outcome.GIN: "gin g",
        Outcome.UNDERCUT: "undercut underknock u uc",
        Outcome.CANCELLED: "cancelled canceled draw drawn void dead deadhand noscore redeal misdeal wall",
        Outcome.POINTS: "points win won w",
        _BIG_GIN: "biggin bg",
    }.items()
    for word in words.split()
}
_TRUST = {"deadwood": "score every hand from its deadwood", "points": "keep the winner and points as written"}


def is_cancelled(row: Cells) -> bool:
    return _RESULTS.get(keyword(row.peek(Field.RESULT))) == Outcome.CANCELLED


def read_hand(row: Cells, line: SheetLine, trust: str) -> HandFacts:
    result, winner = _result(row), row.seat(Field.WINNER, line.players)
    points = count(row[Field.POINTS], "the hand's score")
    knocker = count(row[Field.KNOCKER_DEADWOOD], "the knocker's deadwood")
    defender = count(row[Field.DEFENDER_DEADWOOD], "the defender's deadwood")
    if result == Outcome.CANCELLED:
        if points or knocker or defender:
            raise CellError("the hand is marked as cancelled, but has a score.")
        return HandFacts()
    if knocker is None and defender is None:
        if points is None and (result or Field.KNOCKER_DEADWOOD not in row.indexes):
            raise CellError("the hand has no score. If nobody scored, mark it as cancelled, or write 0.")
        if not points and (winner is None or not result):
            return HandFacts()
        return _checked(HandFacts(winner=winner, points=points), line)
    big_gin = result == _BIG_GIN or keyword(row[Field.BIG_GIN]) in ("yes", "y", "true", "1", "x")
    if knocker is None and (big_gin or result == Outcome.GIN):
        knocker = 0
    seat = row.seat(Field.KNOCKER, line.players)
    facts = _checked(HandFacts(seat, knocker, defender, big_gin, _upcard(row)), line)
    return _reconciled(facts, line, Outcome.GIN if big_gin else result, winner, points, trust)


def _result(row: Cells) -> str:
    text = row[Field.RESULT]
    if is_blank(text):
        return ""
    if keyword(text) not in _RESULTS:
        raise CellError(
            f"the result is {quoted(text)}; it can be knock, gin, big gin, undercut or cancelled. "
            "If the column holds something else, say what."
        )
    return _RESULTS[keyword(text)]


def _upcard(row: Cells) -> Card | None:
    text = row[Field.UPCARD]
    try:
        return None if is_blank(text) else Card.parse(text)
    except CardError:
        raise CellError(f"the upcard is {quoted(text)}, which is not a card. Write it like 7S or TD.") from None


def _reconciled(
    facts: HandFacts, line: SheetLine, result: str, winner: int | None, points: int | None, trust: str
) -> HandFacts:
    """Compare the score from the deadwood with the result, winner and points that the row gives."""
    score = score_hand(facts, line.play.rules)
    agrees = winner in (None, score.winner) and points in (None, score.points)
    if (agrees and result in ("", Outcome.POINTS, score.outcome)) or trust == "deadwood":
        return facts
    if trust == "points" and points is not None:
        return facts if agrees else HandFacts(winner=score.winner if winner is None else winner, points=points)
    written = [result, "" if points is None else f"{points} points"]
    written.append("" if winner is None else f"to {line.players[winner]}")
    choices = _TRUST if points is not None else {"deadwood": _TRUST["deadwood"]}
    text = "Some rows contradict their deadwood. If they were scored by other rules, set those first."
    raise CellError(
        f"deadwood of {facts.knocker_deadwood} against {facts.defender_deadwood} gives "
        f"{line.players[score.winner or 0]} {score.points} points ({score.outcome}: {score.arithmetic}), "
        f"but the row says {' '.join(filter(None, written))}.",
        Question("trust", text, choices),
    )


def _checked(facts: HandFacts, line: SheetLine) -> HandFacts:
    try:
        score_hand(facts, line.play.rules)
    except ImpossibleHand as cause:
        text = str(cause)
        if facts.knocker is not None:
            text = text.replace("The knocker has", f"{line.players[facts.knocker]} knocked with")
        raise CellError(text.replace("The ", "the ", text.startswith("The "))) from None
    return facts
