"""A game in play: who deals what, the scores so far, and when it stops."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from upcard_kit.gin.deal import Deal
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.hollywood import RunningTotals, score_hollywood
from upcard_kit.gin.moves import Move
from upcard_kit.gin.notation import read_facts, write_facts
from upcard_kit.gin.packing import pack, replay
from upcard_kit.gin.rules import Rules, rules_of
from upcard_kit.gin.scoring import GameScore, HandFacts, dealer_after, score_game, score_hand
from upcard_kit.gin.seeds import Seed
from upcard_kit.gin.view import View

FORMAT_VERSION = 1
MAX_CANCELLED_IN_A_ROW = 20
MAX_HANDS = 1000
"""A second limit, because under `tie=knocker` a hand can score nothing without being cancelled."""


class Game:
    """Game `number` of the match that `seed` deals, between seats 0 and 1. Its first hand is on the table.

    >>> from upcard_kit.house import next_move
    >>> game = Game(seed="a")
    >>> while not game.over:
    ...     hand = game.deal() if game.hand.over else game.hand
    ...     game.play(next_move("simple", hand, game.points))
    >>> max(game.points) >= 100
    True
    """

    def __init__(
        self,
        rules: Rules | str = "classic",
        seed: Seed | str | None = None,
        number: int = 1,
        first_dealer: int | None = None,
        hollywood: bool = False,
        hand_limit: int | None = None,
    ) -> None:
        self.rules, self.number, self.hollywood = rules_of(rules), number, hollywood
        self.hand_limit = hand_limit
        """If set, there is no target: the game ends after so many hands that were not cancelled."""
        self.seed = Seed.from_text(seed) if isinstance(seed, str) else seed or Seed.fresh()
        self.first_dealer = self.seed.first_dealer(number) if first_dealer is None else first_dealer
        self.hands: list[HandFacts] = []
        """The hands that have ended."""
        self.points = (0, 0)
        """Hand points, by seat. On a Hollywood sheet, those of the first game that is still open."""
        self.stopped = False
        """Whether the game ended before anyone reached the target. It then goes to the leader."""
        self._dealer, self._dealt, self._cancelled, self._scored = self.first_dealer, [0, 0], 0, 0
        self._columns = RunningTotals(self.rules.target) if hollywood else None
        self.hand = self._next_hand()
        """The hand on the table. One that has ended stays there until `deal`."""

    @property
    def over(self) -> bool:
        if self.hand_limit:
            return self.stopped or self._scored >= self.hand_limit
        return self.stopped or max(self.points) >= self.rules.target

    @property
    def score(self) -> GameScore:
        return self.score_if(forfeited_by=None)

    def score_if(self, forfeited_by: int | None) -> GameScore:
        scorer = score_hollywood if self.hollywood else partial(score_game, hand_limit=self.hand_limit)
        stopped = self.stopped and forfeited_by is None
        return scorer(
            self.hands, self.rules, first_dealer=self.first_dealer, stopped=stopped, forfeited_by=forfeited_by
        )

    def points_of(self, seat: int) -> tuple[int, int]:
        """That seat's hand points, then its opponent's."""
        return self.points[seat], self.points[1 - seat]

    def view(self, seat: int) -> View:
        return self.hand.view(seat, self.points_of(seat))

    def play(self, move: Move) -> None:
        """Make a move for the player whose turn it is, and score the hand if that ends it."""
        if self.stopped:
            raise IllegalMove("The game is over.")
        hand = self.hand
        hand.play(move)
        if hand.phase == "over":
            self._record(hand.facts)

    def deal(self) -> Hand:
        if self.over or not self.hand.over:
            raise IllegalMove("The game is over." if self.over else "The hand on the table is not over.")
        self.hand = self._next_hand()
        return self.hand

    def redeal(self, seed: Seed) -> None:
        """Throw in the hand on the table, which leaves no line on the score sheet, and deal on from another seed."""
        if self.over or self.hand.over:
            raise IllegalMove("No hand is in play.")
        self.seed = seed
        self.hand = self._next_hand()

    def stop(self) -> None:
        """End the game now, in favour of the leader."""
        self.stopped = self.stopped or not self.over

    def new_hand(self, deal: Deal, dealer: int) -> Hand:
        return Hand(deal, self.rules, dealer)

    def _next_hand(self) -> Hand:
        return self.new_hand(self.seed.deal(self.number, self._dealer, self._dealt[self._dealer]), self._dealer)

    def _record(self, facts: HandFacts) -> None:
        self.hands.append(facts)
        score, (first, second) = score_hand(facts, self.rules), self.points
        self.points = (first, second + score.points) if score.winner else (first + score.points, second)
        if self._columns:
            self._columns.add(score)
            self.points = self._columns.at_stake
        self._dealt[self._dealer] += 1
        self._scored += score.winner is not None
        self._dealer = dealer_after(score, self._dealer, self.rules) or 0
        self._cancelled = self._cancelled + 1 if score.winner is None else 0
        if self._cancelled == MAX_CANCELLED_IN_A_ROW or len(self.hands) == MAX_HANDS:
            self.stop()

    def to_dict(self) -> dict[str, Any]:
        """Return the whole game as JSON, including the seed and the hidden cards."""
        return {
            "version": FORMAT_VERSION,
            "rules": self.rules.to_dict(),
            "seed": self.seed.text,
            "independent": self.seed.independent,
            "number": self.number,
            "first_dealer": self.first_dealer,
            "hollywood": self.hollywood,
            "hand_limit": self.hand_limit,
            "earlier": [write_facts(facts) for facts in self.hands[: -1 if self.hand.over else None]],
            "hand": pack(self.hand).hex(),
            "stopped": self.stopped,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Game:
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(f"This game is in format {stored['version']}. Upgrade Upcard to read it.")
        seed = Seed(Seed.from_text(stored["seed"]).key, stored.get("independent", False))
        terms = (stored["number"], stored["first_dealer"], stored["hollywood"], stored.get("hand_limit"))
        game = cls(Rules.from_dict(stored["rules"]), seed, *terms)
        for fields in stored["earlier"]:
            game._record(read_facts(fields))
        game.hand = replay(bytes.fromhex(stored["hand"]), game.rules)
        if game.hand.over:
            game._record(game.hand.facts)
        if stored["stopped"]:
            game.stop()
        return game
