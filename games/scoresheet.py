"""A match's games laid out as a paper score pad shows them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

from games.models import TABLES, Game, Hand, Match
from games.summaries import by_table, score
from upcard_kit.gin.scoring import GameScore, ScoreLine, score_hand


@dataclass(frozen=True)
class GameSheet:
    """One game as a score pad shows it."""

    game: Game
    score: GameScore
    #: The hands that count, each with its score, the running totals and its dealer. With partners, see `deals`.
    rows: list[tuple[Hand, ScoreLine]]
    #: Hands that a correction or a late pad left beyond the end of the game. They are kept, and count for nothing.
    stranded: list[Hand]
    #: False when a correction has decided the match before this game.
    counts: bool

    @property
    def hands(self) -> list[Hand]:
        """Every hand on record, in order, whether it counts or not."""
        return [*(hand for hand, _ in self.rows), *self.stranded]

    @property
    def deals(self) -> list[tuple[list[tuple[Hand, ScoreLine] | None], ScoreLine | None]]:
        """With partners: for each deal, the row of each table that has finished it, and the net once both have."""
        rows = {(row[0].number, row[0].table): row for row in self.rows}
        nets = zip_longest(range(1, self.game.hand_count + 1), self.score.lines)
        return [([rows.get((number, table)) for table, _ in TABLES], line) for number, line in nets]

    @property
    def finals(self) -> list[tuple[tuple[int, int], bool]]:
        """The totals of each game that it scores, and whether that game is over."""
        return [(game.totals, game.over) for _, game in self.score.columns] or [(self.game.points, self.game.over)]

    @property
    def rows_in_columns(self) -> list[tuple[Hand, ScoreLine, list[ScoreLine | None]]]:
        """On a Hollywood sheet, each row with its line in each of the three games, if it scores there."""
        games = [dict(zip(places, game.lines, strict=True)) for places, game in self.score.columns]
        return [(*row, [lines.get(place) for lines in games]) for place, row in enumerate(self.rows)]


def sheets(match: Match, first: int = 1, last: int | None = None) -> list[GameSheet]:
    """Lay out the match's games, or those numbered `first` to `last`, in two queries."""
    games = list(match.games.filter(number__range=(first, last or match.length.most_games)))
    hands = defaultdict(list)
    for hand in Hand.objects.filter(game__in=games).defer("moves"):
        hands[hand.game_id].append(hand)
    result = []
    for game in games:
        played = hands[game.pk]
        scored = score(match, game, *by_table([] if game.ending == Game.Ending.TOTALS else played))
        rows = list(zip(played, scored.lines, strict=False))
        if match.partnership:
            counted = (hand for hand in played if hand.number <= game.hand_count)
            rows = [(hand, ScoreLine(score_hand(hand.facts, match.rules), (0, 0), None)) for hand in counted]
        result.append(GameSheet(game, scored, rows, played[len(rows) :], game.counts))
    return result
