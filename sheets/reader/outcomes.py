"""Read the outcomes that plain scores do not give: a result, a forfeit, a bye, or a game that was not played."""

import re

from sheets.reader.exceptions import CellError, quoted
from sheets.reader.fields import Field
from sheets.reader.table import Cells
from sheets.reader.values import as_number, folded, is_blank, is_bye, is_draw, keyword, score_pair, share

SCORES = (Field.SCORE_1, Field.SCORE_2, Field.WINNER_SCORE, Field.LOSER_SCORE, Field.POINTS)
_SCORED = (*SCORES, Field.KNOCKER_DEADWOOD, Field.DEFENDER_DEADWOOD)
_UNPLAYED = re.compile(
    "open|pending|scheduled|upcoming|unplayed|not(yet)?(played|started)|toplay|tb[ad]|postponed|waiting|inprogress"
)
_PLAYED = re.compile("completed?|finished|final|done|played|closed|confirmed")
_CALLED_OFF = re.compile("cancell?ed|calledoff|abandoned|void(ed)?")
_FORFEIT = re.compile("dq|dsq|disqualifi(ed|cation)|ff?|forfeit(ed)?|noshow|dns|default(ed)?|withdrew|wd")
_WALKOVER = re.compile("wo|walkover")


def is_a_bye(row: Cells) -> bool:
    """Whether a row with one name says elsewhere that it is a bye."""
    return any(is_bye(row.peek(field)) for field in (Field.RESULT, Field.STATE, *SCORES))


def is_called_off(row: Cells) -> bool:
    """Whether the row says in words that its game has not been played out."""
    state = keyword(row.peek(Field.STATE))
    if any(pattern.fullmatch(state) for pattern in (_UNPLAYED, _CALLED_OFF, _PLAYED)):
        return not _PLAYED.fullmatch(keyword(row[Field.STATE]))
    return any(_UNPLAYED.fullmatch(keyword(row.peek(field))) for field in (Field.RESULT, *SCORES))


def is_empty(row: Cells) -> bool:
    """Whether a row of a list of games has neither a score nor a result, and does not claim to be complete."""
    said = [row.peek(field) for field in (*_SCORED, Field.WINNER, Field.RESULT)]
    state = keyword(row.peek(Field.STATE))
    nothing = all(is_blank(text) or keyword(text) in ("v", "vs") for text in said)
    return nothing and not any(pattern.fullmatch(state) for pattern in (_PLAYED, _FORFEIT, _WALKOVER))


def forfeiters(row: Cells, players: tuple[str, ...], winner: int | None) -> list[int]:
    """Return the seats that forfeited. Bracket sites give a disqualified player -1."""
    ranked = Field.WINNER_SCORE in row.indexes and Field.PLAYER_1 not in row.indexes
    texts = [row.peek(field) for field in (SCORES[2:4] if ranked else SCORES[:2])]
    if joined := re.fullmatch(r"(-?\d+) ?[-–:] ?(-?\d+)", row.peek(Field.POINTS)):
        texts = list(joined.groups())
    seats = [seat for seat, text in enumerate(texts) if _FORFEIT.fullmatch(keyword(text))]
    if Field.HAND not in row.indexes or winner is not None:
        seats += [seat for seat, text in enumerate(texts) if as_number(text) == -1 and seat != winner]
    if not seats:
        words = [keyword(row.peek(field)) for field in (Field.STATE, Field.RESULT, *SCORES)]
        if not any(word != "f" and (_FORFEIT.fullmatch(word) or _WALKOVER.fullmatch(word)) for word in words):
            return []
        if winner is None:
            raise CellError("the game was forfeited, but the row does not name its winner. Add a Winner column.")
        seats = [1 - winner]
    if winner in seats:
        raise CellError(f"{players[winner or 0]} is the winner, but is also marked as forfeiting.")
    row.used.update((Field.STATE, Field.RESULT, *SCORES))
    return seats


def with_result(row: Cells, totals: tuple[int, int]) -> tuple[tuple[int, int], int | None]:
    """Return the scores and the winning seat, given any W or L that the row has for its first player."""
    pair = score_pair(row.peek(Field.POINTS))
    result = pair.result if pair and pair.result else row.peek(Field.RESULT)
    won = share(result) if result.isalpha() else None
    if won not in (0, 1):
        return totals, None
    if result == row.peek(Field.RESULT):
        row.used.add(Field.RESULT)
    if pair and not won:  # "L 118-64" puts the winner's score first, and "L 64-118" the player's own.
        totals = (min(totals), max(totals))
    return totals, 0 if won else 1


def read_result(row: Cells, players: tuple[str, ...], winner: int | None) -> int | None:
    """Return the seat that won a game with no scores, or None for a draw. A result is the first player's."""
    said = {winner} if winner is not None or is_draw(row[Field.WINNER]) else set()
    for field, seat in ((Field.RESULT, 0), (Field.POINTS, 0), (Field.SCORE_1, 0), (Field.SCORE_2, 1)):
        text = row[field]
        named = [n for n, name in enumerate(players) if folded(name) == re.sub(" w(ins|on)$", "", folded(text))]
        if named:
            said.add(named[0])
        elif (won := share(text)) is not None:
            if won == 0.5 and Field.PLAYER_1 not in row.indexes:
                return None  # Under Winner and Loser, a draw has to name the two somehow.
            said.add({1.0: seat, 0.0: 1 - seat}.get(won))
        elif not is_blank(text):
            raise CellError(
                f"the {field.label} is {quoted(text)}. Write the winner's name, or 1, 0.5 or 0 for the first "
                "player's win, draw or loss."
            )
    if len(said) != 1:
        raise CellError("the row contradicts itself about who won." if said else "the result is missing.")
    return said.pop()
