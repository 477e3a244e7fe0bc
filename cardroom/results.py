"""How a table's match stands. Once a league's table has ended, that is whatever its match says."""

from typing import Any, NamedTuple

from cardroom.models import Table
from games import scoresheet, summaries
from games.models import Game, Match
from upcard_kit.gin.scoring import GameScore


class Result(NamedTuple):
    """Every pair is by seat."""

    ending: str
    winner: int | None
    match: Match
    """The league's, or an unsaved one that sums up `games`."""
    games: list[list[Any]]
    """The winner and the two totals of each game that is over, however it ended."""
    sheet: GameScore | None
    """The game that was dealt last."""
    scores: tuple[int, int]
    """That game's hand points, or once it is over its totals."""
    forfeited_by: int | None = None
    stated: bool = False
    """An organiser has entered final scores."""


def of(table: Table) -> Result:
    if not table.begun:
        return Result(table.ending, None, summary(table, []), [], None, (0, 0))
    if table.match_id and table.over:
        return _from_match(table, Match.objects.get(pk=table.match_id))
    sheet = table.game.score_if(table.quitter)
    games = [*table.results[: table.game.number - 1], *finished(sheet)]
    scores = sheet.totals if sheet.over else table.game.points
    return Result(table.ending, table.winner, summary(table, games), games, sheet, scores, table.quitter)


def _from_match(table: Table, match: Match) -> Result:
    games: list[list[Any]] = []
    sheet, scores, forfeited_by, stated = table.game.score, table.game.points, None, False
    for each in (each for each in scoresheet.sheets(match) if each.counts):
        game, entered = each.game, each.game.ending == Game.Ending.TOTALS
        games += [[game.winner, *game.points]] if entered else finished(each.score)
        stated |= entered
        forfeited_by = forfeited_by if game.forfeited_by is None else game.forfeited_by
        if game.number == table.game.number and game.over:
            sheet, scores = sheet if entered else each.score, game.points
    ending = Table.Ending.ORGANISER if match.void or stated else table.ending
    return Result(ending, match.winner, match, games, sheet, scores, forfeited_by, stated)


def finished(sheet: GameScore) -> list[list[Any]]:
    """The winner and totals of a game that is over, or of each such game of a Hollywood sheet."""
    return [[each.winner, *each.totals] for each in [column.score for column in sheet.columns] or [sheet] if each.over]


def summary(table: Table, results: list[list[Any]]) -> Match:
    """An unsaved match of the table's length, summed up from each game's winner and totals as a league's would be."""
    match = Match(length_kind=table.length_kind, length_count=table.length_count)
    games = [
        Game(number=number, over=True, winner=winner, points_0=first, points_1=second, total_0=first, total_1=second)
        for number, (winner, first, second) in enumerate(results, start=1)
    ]
    summaries.summarise_match(match, games)
    return match
