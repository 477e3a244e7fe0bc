"""Read the hands to review. A match keeps them as `Hand`s, and a casual table, which has no match, as `PlayedHand`s.

A league's table stores both, and is read through its match.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from cardroom.models import Table
from games.models import Hand, Match
from upcard_kit.gin.packing import replay
from upcard_kit.gin.scoring import HandFacts

MOST_HANDS = 100
"""Of one game. Those after them are not reviewed."""


class GameHands(NamedTuple):
    facts: list[HandFacts]
    moves: dict[int, bytes]
    """Packed, by the hand's number."""


@dataclass(frozen=True)
class MatchHands:
    match: Match

    def game_numbers(self) -> QuerySet[Any, int]:
        dealt = Exists(Hand.objects.filter(game=OuterRef("pk")).exclude(moves=None))
        return self.match.games.filter(dealt).order_by("number").values_list("number", flat=True)

    def has_game(self, number: int) -> bool:
        return self.game_numbers().filter(number=number).exists()

    def of_game(self, number: int) -> GameHands:
        hands = Hand.objects.filter(game__match=self.match, game__number=number)[:MOST_HANDS]
        moves = {hand.number: bytes(hand.moves) for hand in hands if hand.moves}
        return GameHands([hand.facts for hand in hands], moves)


@dataclass(frozen=True)
class TableHands:
    table: Table

    def game_numbers(self) -> QuerySet[Any, int]:
        return self.table.hands.order_by("game").values_list("game", flat=True).distinct()

    def has_game(self, number: int) -> bool:
        return self.table.hands.filter(game=number).exists()

    def of_game(self, number: int) -> GameHands:
        table = self.table
        moves = {hand.number: bytes(hand.moves) for hand in table.hands.filter(game=number)[:MOST_HANDS]}
        if number == table.game.number:  # If it began before its table was made, only the game knows its first hands.
            return GameHands(table.game.hands, moves)
        return GameHands([replay(each, table.rules).facts for each in moves.values()], moves)


def stored_hands(played_at: Match | Table) -> MatchHands | TableHands:
    return MatchHands(played_at) if isinstance(played_at, Match) else TableHands(played_at)
