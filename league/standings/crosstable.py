"""The crosstable: each player's results against each other player, for a page of rows and columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from django.db.models import Q

from league.models import Event, Fixture, Player
from league.ranking import TableRow


@dataclass
class Cell:
    """The results of the row's player against the column's."""

    opponent: TableRow
    diagonal: bool
    #: The id of their newest match.
    latest: int | None = None
    #: Games won and lost in all their matches.
    won: int = 0
    lost: int = 0
    games: int = 0

    @property
    def text(self) -> str:
        if self.games == 1:
            return "W" if self.won else "L" if self.lost else "D"
        return str(self.won)

    @property
    def summary(self) -> str:
        return f"{self.won}–{self.lost} against {self.opponent.player}"

    @property
    def tone(self) -> str:
        return "won" if self.won > self.lost else "lost" if self.won < self.lost else "drawn"


def crosstable(
    event: Event, rows: Sequence[TableRow], columns: Sequence[TableRow]
) -> list[tuple[TableRow, list[Cell]]]:
    cells: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
    for row in rows:
        for column in columns:
            cells[row.player.pk][column.player.pk] = Cell(column, row.player == column.player)
    down, across = list(cells), [column.player.pk for column in columns]
    decided = Fixture.objects.decided().filter(event=event)
    people: dict[int, Sequence[int]] = {}
    if event.shares_results:  # Pairs play, and each of the two has a result against each of the other two.
        pairs = Player.objects.pairs().filter(entries__event=event).values_list("pk", "partner_0", "partner_1")
        people = {pair: partners for pair, *partners in pairs}
    else:
        decided = decided.filter(Q(home__in=down, away__in=across) | Q(home__in=across, away__in=down))
    results = decided.order_by("pk").values_list(
        "match", "home", "away", "match__games_0", "match__games_1", "match__game_count"
    )
    for match, home, away, home_games, away_games, games in results:
        for side, other, won, lost in ((home, away, home_games, away_games), (away, home, away_games, home_games)):
            for player, opponent in product(people.get(side, [side]), people.get(other, [other])):
                if cell := cells[player].get(opponent):
                    cell.latest = match
                    cell.won += won
                    cell.lost += lost
                    cell.games += max(games, won + lost)  # A Hollywood sheet is stored as one game.
    return [(row, list(cells[row.player.pk].values())) for row in rows]
