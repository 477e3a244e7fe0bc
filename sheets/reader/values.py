"""Parse one cell as a name, a count, a label, a result or a keyword."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from core import text
from sheets.reader.exceptions import ANOTHER_GAME, CellError, quoted
from sheets.reader.rows import UNSAVED

MAX_NAME = 80
MAX_NUMBER = 100_000
FORMULA_STARTS = ("=", "+", "-", "@", "'")  # A CSV export puts an apostrophe before these.

_NUMBER = re.compile(r"([-+]?\d{1,15}(?:[.,]\d{1,20})?(?:e[-+]?\d{1,2})?)\.?(?: ?(?:pts?|points?)\.?)?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NOTHING = {"", "-", "--", "–", "—", "x", ".", "/", "n/a", "na"}
_ERROR = re.compile(r"#(N/?[ADBV]|[A-ZÀ-Þ¡¿][A-ZÀ-Þ/0_]+[!?]|#{2,})|Err:\d{3}|NaN|NaT|<NA>")
_NO_VALUE = re.compile(r"nan|-?inf|-?Infinity|null|NULL|undefined|=.+")  # Any of these could be a name.
_LETTER = r"(?:won|win|lost|loss|lose|draw|drew|tied?|[wldt])"
_SCORE_PAIR = re.compile(
    rf"(?:(?P<before>{_LETTER})[ ,:.]*)?\(?(?P<first>[0-9]{{1,5}}) ?(?:[-–—:/]|to) ?(?P<second>[0-9]{{1,5}})\)?"
    rf"(?:[ ,]*\(?(?P<after>{_LETTER})\)?)?"
)
_SHARES = {
    word: won
    for won, words in {
        1.0: "w win won 1-0 1:0",
        0.5: "d draw drawn drew t tie tied = ½ ½-½ ½:½ 1/2 1/2-1/2 0.5-0.5 0,5-0,5 .5",
        0.0: "l loss lost lose 0-1 0:1",
    }.items()
    for word in words.split()
}


folded = lru_cache(maxsize=16384)(text.folded)


@lru_cache(maxsize=4096)
def keyword(text: str) -> str:
    """Strip a heading or keyword of its case, accents, punctuation and spacing."""
    letters = unicodedata.normalize("NFKD", re.sub(r"['’]s\b", "", folded(text)))
    return "".join(filter(str.isalnum, letters))


def is_blank(text: str) -> bool:
    return folded(text) in _NOTHING


@lru_cache(maxsize=4096)
def as_number(text: str) -> float | None:
    plain = re.sub(r"^\((\d.*)\)$", r"-\1", re.sub("[−–]", "-", folded(text)).removeprefix("'"))
    match = _NUMBER.fullmatch(plain)
    return float(match[1].replace(",", ".")) if match else None


def is_bye(text: str) -> bool:
    return bool(re.fullmatch(r"bye\d*", keyword(text)))


def is_draw(text: str) -> bool:
    return keyword(text) in ("draw", "drawn", "tie", "tied")


def names_nobody(text: str) -> bool:
    return is_blank(text) or is_draw(text) or keyword(text) in ("none", "nobody")


def share(text: str) -> float | None:
    """Parse a result with no scores: 1 for a win, 0.5 for a draw and 0 for a loss."""
    number = as_number(text)
    return number if number in (0, 0.5, 1) else _SHARES.get(re.sub("[–—]", "-", text.lower().replace(" ", "")))


def is_error(text: str) -> bool:
    return bool(_ERROR.fullmatch(text))


@lru_cache(maxsize=4096)
def checked(text: str, what: str, *, words: bool = False) -> str:
    """Return the text, or raise if it is an error or a formula. With `words`, the cell may hold any name."""
    if text == UNSAVED:
        raise CellError(f"{what} is a formula with no saved value. Open the file in a spreadsheet and save it again.")
    if is_error(text) or (not words and _NO_VALUE.fullmatch(text)):
        raise CellError(f"{what} is {quoted(text)}, an error or a formula in place of a value. Retype it, or empty it.")
    return text


def count(text: str, what: str) -> int | None:
    """Parse a whole number of points or deadwood. An empty cell gives None."""
    if is_blank(text):
        return None
    number = as_number(checked(text, what))
    if number is None:
        raise CellError(f"{what} is {quoted(text)}, which is not a number.")
    if number < 0:
        raise CellError(f"{what} is {text}, but Gin Rummy has no negative scores. {ANOTHER_GAME}.")
    if _THOUSANDS.fullmatch(text):
        raise CellError(f"{what} is {text}, which could be thousands or a decimal. Write it with digits alone.")
    if not number.is_integer() or number > MAX_NUMBER:
        raise CellError(f"{what} is {quoted(text)}; it must be a whole number up to {MAX_NUMBER:,}.")
    return int(number)


@lru_cache(maxsize=4096)
def label(text: str) -> str:
    """Normalise a game's or a round's label, so that `3`, `3.0` and `Game 3` are the same game."""
    number = as_number(re.sub(r"^(game|hand|deal|round|match|no|[ghr#])[ .#]*", "", folded(text)))
    return f"{number:.15g}" if number is not None else "" if is_blank(text) else folded(text)


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def title(text: str, what: str) -> str:
    text = unescaped(text)
    if len(text) > MAX_NAME:
        raise CellError(f"{what}'s name, {quoted(text)}, is longer than {MAX_NAME} characters.")
    return text


@lru_cache(maxsize=4096)
def name(text: str, what: str) -> str:
    text = title(checked(text, what, words=True), what)
    if not text or text in ("-", "–", "—", "?"):
        raise CellError(f"{what} has no name.")
    if "\ufffd" in text:
        raise CellError(f"{what}'s name, {quoted(text)}, lost a letter when the file was saved. Retype it.")
    return text


class ScorePair(NamedTuple):
    first: int
    second: int
    result: str  # The W, L or D beside the scores, if there is one.


def score_pair(text: str) -> ScorePair | None:
    """Parse both final scores from one cell, as in `142-62` or `W 142-62`."""
    found = _SCORE_PAIR.fullmatch(text.lower())
    return found and ScorePair(int(found["first"]), int(found["second"]), found["before"] or found["after"] or "")
