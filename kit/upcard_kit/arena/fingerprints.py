"""Record how a bot plays a fixed series of games.

A bot keeps its own account of a hand, so it cannot be put into a position, and it could tell if that were tried.
It therefore plays whole, ordinary games against the starter, with true scores and at as many tables as in a match.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from upcard_kit.arena.blocks import FAULTS_IN_A_ROW
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant, HousePlayer
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.tables import MultiTableReferee
from upcard_kit.bot import create
from upcard_kit.gin.cards import Card
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.melds import best_discards
from upcard_kit.gin.moves import Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.gin.showdown import spread
from upcard_kit.gin.view import View
from upcard_kit.starters.python.bot import MyBot as Starter

FORMAT = 2
"""Raise it when the games or the starter change, since only fingerprints of one format can be compared."""
HANDS = 400
PLAIN_HANDS = 60
"""A bot that has made no unusual discard in so many hands plays no more."""


class Turn(NamedTuple):
    hand: int
    """The eleven cards, as a mask."""
    discard: int
    """A mask of the one card, or 0 for big gin."""
    knock: bool
    unusual: bool
    """No plain rule would choose that discard."""

    @classmethod
    def of(cls, view: View, move: Move) -> "Turn":
        if move.card is None:
            return cls(view.hand_mask, 0, knock=True, unusual=False)
        return cls(view.hand_mask, move.card.bit, move.do == "knock", not _is_obvious(move.card, view))


def _is_obvious(discard: Card, view: View) -> bool:
    """Whether a discard leaves the least deadwood, is the highest loose card, or is the starter's."""
    if best_discards(view.hand_mask, view.taken.bit if view.taken else 0)[1] & discard.bit:
        return True
    loose = [card for card in spread(view.hand_mask).deadwood_cards if card is not view.taken]
    if discard in loose and discard.value == max(card.value for card in loose):
        return True
    return discard is create(Starter).discard(view)


Fingerprint = Mapping[str, Sequence[Turn]]
"""A bot's turns in each hand, by the name of the deal."""


class RecordedHand(Hand):
    """Keeps seat 0's turns, and the views that it had of them.

    Each turn has its own card of the stock, whatever was taken before, so bots that part can meet again. The stock is
    shuffled and unseen, so the order in which it is used makes no difference to a player.
    """

    def __init__(self, deal: Deal, rules: Rules, dealer: int) -> None:
        super().__init__(deal, rules, dealer)
        self.name = f"{deal.number % 2**40:x}"
        self.scores = (0, 0)
        self.views: list[View] = []
        self.played: list[Turn] = []
        self._next_card = [0, 1]

    def play(self, move: Move) -> None:
        seat, view = self.to_move, self.view(0, self.scores)
        for card in self.deal.stock[self._next_card[seat] :][:1] if move.do == "draw" else ():
            if card in self.stock:
                self.stock.remove(card)
                self.stock.append(card)
        super().play(move)
        if view.phase == "discard":
            self._next_card[seat] += 2
            if seat == 0:
                self.views.append(view)
                self.played.append(Turn.of(view, move))


class Recording(NamedTuple):
    rules: Rules
    seed: Seed
    games: dict[int, list[RecordedHand]]

    @property
    def hands(self) -> list[RecordedHand]:
        return [hand for hands in self.games.values() for hand in hands]

    @property
    def fingerprint(self) -> Fingerprint:
        return {hand.name: hand.played for hand in self.hands}

    @property
    def plain(self) -> bool:
        return not any(turn.unusual for hand in self.hands for turn in hand.played)


def record(
    bot: Contestant,
    rules: Rules,
    seed: Seed,
    limits: Limits,
    heartbeat: Callable[[], object] = lambda: None,
    seconds: float = math.inf,
) -> Recording:
    """Play games until there are enough hands, the time is up or the bot keeps faulting."""
    recording, deals = Recording(rules, seed, {}), Seed(seed.derived("likeness").key, independent=True)
    until, faults = time.monotonic() + seconds, 0
    with _Recorder(Terms((bot, Contestant(Starter)), rules, deals, limits), heartbeat, recording) as referee:
        while faults < FAULTS_IN_A_ROW and time.monotonic() < until:
            games, hands = len(recording.games), len(recording.hands)
            if (left := (PLAIN_HANDS if recording.plain else HANDS) - hands) <= 0:
                break
            count = min(math.ceil(left * games / hands), referee.capacity(until - time.monotonic())) if hands else 1
            played = referee.play_games(range(games + 1, games + count + 1))
            faults = faults + 1 if played[-1].forfeit else 0
    return recording


class _Recorder(MultiTableReferee):
    def __init__(self, terms: Terms, heartbeat: Callable[[], object], recording: Recording) -> None:
        super().__init__(terms, heartbeat)
        self.players[1] = HousePlayer(Starter)
        self._recording = recording

    def new_game(self, number: int) -> Game:
        return _RecordedGame(self.terms, number, self._recording.games.setdefault(number, []))


class _RecordedGame(Game):
    def __init__(self, terms: Terms, number: int, hands: list[RecordedHand]) -> None:
        self._recorded = hands
        super().__init__(terms.rules, terms.seed, number)

    def new_hand(self, deal: Deal, dealer: int) -> Hand:
        self._recorded.append(hand := RecordedHand(deal, self.rules, dealer))
        hand.scores = self.points
        return hand
