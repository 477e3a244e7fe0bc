"""The luck of each deal and draw of some hands. Every figure is a chance of winning the game."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from upcard_kit.gin.cards import FULL_DECK
from upcard_kit.gin.melds import best_discards
from upcard_kit.gin.packing import replay_steps
from upcard_kit.gin.rules import Rules
from upcard_kit.house.networks import Floats, trained
from upcard_kit.house.orca.stakes import USUAL_MARGINS, chances_after, points_by_ending
from upcard_kit.luck.habits import Habits
from upcard_kit.luck.prospects import Masks, describe

WEIGHTS = Path(__file__).with_name("weights.npz")
OTHER_DEALS = 16
_BITS = 1 << np.arange(52)


class HandLuck(NamedTuple):
    deal: tuple[float, float]
    """The luck of each seat's deal."""
    draws: list[tuple[int, float]]
    """The seat that drew, and its luck."""

    def of(self, seat: int) -> float:
        return self.deal[seat] + sum(luck for drawer, luck in self.draws if drawer == seat)


class Timeline:
    """The positions that chance led to in one hand: the deal, as if the upcard had been drawn, and then each draw."""

    def __init__(self, moves: bytes, scores: tuple[int, int], rules: Rules, habits: Habits) -> None:
        steps = replay_steps(moves, rules)
        hand = next(steps)
        held, seat, self.deal_number = hand.held, hand.to_move, hand.deal.number
        stock = FULL_DECK ^ held[0] ^ held[1] ^ hand.upcard.bit
        self.turns = [(seat, held[seat], held[1 - seat], stock, hand.upcard.bit)]
        """The seat, its ten cards, its opponent's, the stock that was left, and the card that came."""
        self.greedy: list[tuple[int, bool]] = []
        """The seat of each discard, and whether it left the least deadwood."""
        least = 0
        for _ in steps:
            if hand.phase == "discard":
                seat, least = hand.to_move, best_discards(held[hand.to_move])[1]
                if card := hand.drawn:
                    stock ^= card.bit
                    self.turns.append((seat, held[seat] ^ card.bit, held[1 - seat], stock, card.bit))
            elif hand.phase == "draw":
                self.greedy.append((seat, least & hand.pile[-1].bit != 0))

        self.rules, self.scores, self.edge, self.limit = rules, scores, habits.edge, hand.knock_limit
        by_ending = points_by_ending(rules, rules.doubles(hand.upcard))
        points = np.concatenate([by_ending[ending, margins] for ending, margins in USUAL_MARGINS.items()])
        changes = self.changes(np.concatenate([points, -points]))
        self.unit = float(np.abs(changes).mean()) + 1e-6
        """The chance of winning that the network's 1 stands for."""
        won, lost = (changes / self.unit / 2).reshape(2, -1)
        self.settings = [[*habits.seen_by(0), *won, *lost], [*habits.seen_by(1), *-lost, *-won]]

    def changes(self, points: np.ndarray) -> np.ndarray:
        """What winning the hand by each of these does to seat 0's chance. Skill matters less near the game's end."""
        points = np.append(points, 0)
        chances = chances_after(self.rules, self.scores, points)
        left = np.maximum(1 - (sum(self.scores) + np.abs(points)) / (2 * self.rules.target), 0)
        leaning = chances * np.exp(self.edge * np.sqrt(left))
        chances = leaning / (leaning + 1 - chances)
        return np.asarray(chances[:-1] - chances[-1])

    def other_deals(self) -> Masks:
        """The deal, then others with the same first hand, then others with the same upcard. A column is a position."""
        _, first, second, stock, upcard = self.turns[0]
        rng = np.random.default_rng(self.deal_number)
        rest, deck = (
            rng.permuted(np.tile(_BITS[_BITS & cards != 0], (OTHER_DEALS, 1)), axis=1)
            for cards in (second | stock, FULL_DECK ^ upcard)
        )
        firsts = np.concatenate([np.full(1 + OTHER_DEALS, first), deck[:, 10:20].sum(1)]) | upcard
        seconds = np.concatenate([[second], rest[:, :10].sum(1), deck[:, :10].sum(1)])
        return np.stack([firsts, seconds, FULL_DECK ^ firsts ^ seconds])


def rows(timelines: Sequence[Timeline], timeline: Masks, seat: Masks, positions: Masks) -> Floats:
    """Build the network's input. `timeline` indexes `timelines`, and `seat` is the one that holds eleven cards."""
    limits = np.array([each.limit for each in timelines])
    settings = np.array([each.settings for each in timelines], "f4")
    shown, (held, theirs, stock) = settings[timeline, seat], positions
    return np.vstack([describe(held, theirs, stock, limits[timeline], greedy=shown[:, 0] > 0.9), shown.T]).T


def measure_luck(timelines: Sequence[Timeline]) -> list[HandLuck]:
    turns = np.array([(at, *turn) for at, each in enumerate(timelines) for turn in each.turns[1:]], int).reshape(-1, 6)
    timeline, seat, held, theirs, stock, came = turns.T
    turn, card = np.nonzero((stock | came)[:, None] & _BITS)
    could = _BITS[card]
    drawing = np.stack([held[turn] | could, theirs[turn], (stock | came)[turn] ^ could])
    dealt = np.arange(len(timelines)).repeat(1 + 2 * OTHER_DEALS)
    first = np.array([each.turns[0][0] for each in timelines])
    timeline, seat = np.concatenate([timeline[turn], dealt]), np.concatenate([seat[turn], first[dealt]])
    shown = rows(timelines, timeline, seat, np.hstack([drawing, *(each.other_deals() for each in timelines)]))
    worth = trained("luck", WEIGHTS)(shown)[:, 0] * np.array([each.unit for each in timelines])[timeline]

    drawn, deals = worth[: len(turn)], worth[len(turn) :].reshape(len(timelines), -1)
    draws = iter((drawn[could == came[turn]] - np.bincount(turn, drawn) / np.bincount(turn)).tolist())
    with_first, usual = deals[:, 1:].reshape(len(timelines), 2, -1).mean(2).T
    by_order = np.stack([with_first - usual, with_first - deals[:, 0]], axis=1).tolist()
    return [
        HandLuck(
            (deal[each.turns[0][0]], deal[1 - each.turns[0][0]]),
            [(turn[0], luck) for turn, luck in zip(each.turns[1:], islice(draws, len(each.turns) - 1), strict=True)],
        )
        for each, deal in zip(timelines, by_order, strict=True)
    ]
