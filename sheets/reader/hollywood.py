"""Decide whether a list of hands is scored as Hollywood, which no row of it says."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sheets.reader.assembly import Assembler
from sheets.reader.exceptions import Question, SheetError, some
from sheets.reader.records import SheetLine, SheetMatch
from sheets.reader.setup import HOLLYWOOD


def assemble(
    lines: Sequence[SheetLine], assembler: Callable[[], Assembler], answer: str, mentioned: bool
) -> tuple[Assembler, list[SheetMatch]]:
    """Return the matches by the scoring that fits. `mentioned`: the file's name or a title says Hollywood."""
    if not any(line.facts for line in lines) or any(line.play.kind for line in lines):
        answer = "games"
    usual, other = assembler(), assembler()
    games = [] if answer == HOLLYWOOD else usual.matches(lines)
    if answer == "games" or (not answer and not mentioned and _all_games_end(usual, games)):
        return usual, games
    sheets = other.matches(
        [replace(line, play=replace(line.play, kind=HOLLYWOOD)) if line.facts else line for line in lines]
    )
    if answer or (mentioned and _all_games_end(other, sheets)):
        return other, sheets
    if not (mentioned or _all_games_end(other, sheets)):
        return usual, games
    text = "Are these hands scored one game after another, or as Hollywood, three games at once?"
    choices = {"games": f"one after another: {_scores(games)}", HOLLYWOOD: f"as Hollywood: {_scores(sheets)}"}
    raise SheetError(Question("scoring", text, choices))


def _all_games_end(assembler: Assembler, matches: Sequence[SheetMatch]) -> bool:
    """Whether every game ends, with no hand left over."""
    return not assembler.errors and all(game.over for match in matches for game in match.games)


def _scores(matches: Sequence[SheetMatch]) -> str:
    games = [game for match in matches for game in match.scored_games]
    return some((f"{game.totals[0]}–{game.totals[1]}{' unfinished' * (not game.over)}" for game in games), 6)
