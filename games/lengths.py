"""How long a match is, and who has won it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from django.db import models

from upcard_kit.gin import hollywood

MAX_LENGTH = 100_000


class LengthKind(models.TextChoices):
    GAMES = "games", "a fixed number of games"
    BEST_OF = "best_of", "the best of so many games"
    HANDS = "hands", "a fixed number of hands"
    HOLLYWOOD = "hollywood", "Hollywood: three games scored at once"


class GameResult(Protocol):
    @property
    def over(self) -> bool: ...
    @property
    def winner(self) -> int | None: ...
    @property
    def total_0(self) -> int | None: ...


@dataclass(frozen=True)
class Length:
    kind: str = LengthKind.GAMES
    count: int = 1
    #: Two sides of two play at two tables, and each deal is netted. It is one game, to the target or of so many deals.
    partners: bool = False

    def __str__(self) -> str:
        if self.partners:
            return f"{Length(self.kind, self.count)} with partners"
        if self.hollywood:
            return "Hollywood"
        if self.kind == LengthKind.HANDS:
            return f"{self.count} hands" if self.count > 1 else "one hand"
        if self.count == 1:
            return "one game"
        return f"best of {self.count}" if self.kind == LengthKind.BEST_OF else f"{self.count:,} games"

    @property
    def hollywood(self) -> bool:
        return self.kind == LengthKind.HOLLYWOOD

    @property
    def most_games(self) -> int:
        return hollywood.GAMES if self.hollywood else 1 if self.kind == LengthKind.HANDS else self.count

    def in_columns(self, number: int, game: GameResult) -> bool:
        """Whether this stored game is a Hollywood sheet, whose hands score the whole match.

        Where only final scores were written down, a Hollywood match is three games like any others.
        """
        return self.hollywood and number == 1 and game.total_0 is None

    @property
    def hand_limit(self) -> int | None:
        """The number of hands, if the match is a fixed number of them. Such a match is one game with no target."""
        return self.count if self.kind == LengthKind.HANDS else None

    def decided_after(self, games: Mapping[int, GameResult]) -> int | None:
        """The number of the game that ends the match, or None while the match goes on."""
        wins = [0, 0]
        for number in range(1, self.most_games + 1):
            game = games.get(number)
            if game is None or not game.over:
                return None
            if self.in_columns(number, game):
                return number
            if game.winner is not None:
                wins[game.winner] += 1
            if self.kind == LengthKind.BEST_OF and abs(wins[0] - wins[1]) > self.count - number:
                return number
        return self.most_games


def match_winner(games_won: tuple[int, int], points: tuple[int, int]) -> int | None:
    """Return the seat with more games won, or else with more points. None is a draw."""
    first, second = zip(games_won, points, strict=True)
    if first == second:
        return None
    return 0 if first > second else 1
