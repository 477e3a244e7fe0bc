"""A hand in play: whose turn it is, what they may do, what each player sees, and how it ended."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import inf

from upcard_kit.gin.cards import FULL_DECK, Card, CardError, cards_in, mask_of, spell
from upcard_kit.gin.deal import Deal, deal_behind
from upcard_kit.gin.melds import discards_within, least_deadwood
from upcard_kit.gin.moves import (
    BIG_GIN,
    BYTE,
    DISCARDS,
    DRAW,
    LOG_BIG_GIN,
    LOG_DRAW,
    LOG_KNOCK,
    LOG_PASS,
    LOG_TAKE,
    PASS,
    TAKE,
    Move,
    Play,
    read_log,
)
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, HandScore, score_hand
from upcard_kit.gin.showdown import MeldError, Showdown, Spread, settle, spread
from upcard_kit.gin.view import ME, OPPONENT, Phase, View, make_view

MAX_TURNS = 100
"""A hand is cancelled after this many turns, since two players who always take the discard would never finish."""
DEAD_STOCK = 2

_WHAT_NOW = {
    "offer": "the upcard is on offer: take it or pass",
    "stock": "both players passed the upcard, so the first must draw from the stock",
    "draw": "the turn starts by taking the top discard or drawing from the stock",
    "discard": "the turn must end with a discard or a knock",
    "over": "the hand is over",
}


class IllegalMove(ValueError):
    """A well-formed move that the rules do not allow now. The hand is left as it was."""


class Hand:
    """One deal, played move by move between seats 0 and 1. The non-dealer moves first.

    >>> hand = Hand(Deal.from_number(0), Rules())
    >>> hand.legal_moves()
    [take, draw]
    >>> hand.play(Move("draw"))
    >>> hand.play(Move("knock", hand.drawn))
    >>> hand.score.outcome.value, hand.score.points
    ('gin', 25)
    """

    __slots__ = (
        "_deal", "dealer", "declared", "drawn", "held", "knock_limit", "log", "phase", "pile", "rules", "showdown",
        "stock", "taken", "to_move", "turns", "upcard",
    )  # fmt: skip

    def __init__(self, deal: Deal, rules: Rules, dealer: int = 1) -> None:
        first, second = mask_of(deal.first_hand), mask_of(deal.second_hand)
        held = [first, second] if dealer else [second, first]
        self._begin(deal, rules, dealer, held, deal.upcard, list(reversed(deal.stock)))

    def _begin(
        self,
        deal: Deal | Callable[[], Deal],
        rules: Rules,
        dealer: int,
        held: list[int],
        upcard: Card,
        stock: list[Card],
    ) -> None:
        self._deal, self.rules, self.dealer, self.upcard = deal, rules, dealer, upcard
        self.knock_limit = rules.limit_for(upcard)
        self.held = held
        """Each seat's cards, as masks."""
        self.stock = stock
        """The next card to be drawn is last."""
        self.pile = [upcard]
        self.to_move = 1 - dealer
        """After a knock, this stays the knocker."""
        self.phase: Phase = "offer" if rules.opening == "offer" else "draw"
        self.taken: Card | None = None
        self.drawn: Card | None = None
        self.log = b""
        self.turns = 0
        """How many turns are complete."""
        self.declared: tuple[int, ...] = ()
        self.showdown: Showdown | None = None

    @classmethod
    def from_position(cls, view: View, opponent: Sequence[Card], stock: Sequence[Card]) -> Hand:
        """The hand that seat 0 has this view of, given the cards that it cannot see. The stock's top card is first.

        For the view of `knock`, the hand stands just before the discard.
        """
        mine, pile, history = view.hand_mask, view.discard_pile, view.history
        if view.phase == "knock":
            mine |= pile.pop().bit
        held, dealer = (mine, mask_of(opponent)), ME if view.is_dealer else OPPONENT
        hidden = held[OPPONENT] | mask_of(stock)
        if (
            len(stock) != view.stock_count
            or len(opponent) + len(stock) != hidden.bit_count()
            or hidden != FULL_DECK ^ mine ^ mask_of(pile)
            or mask_of(view.opponent_holds) & ~held[OPPONENT]
        ):
            raise CardError("The opponent's hand and the stock are not the cards that this view leaves them.")

        hand = object.__new__(cls)
        # A search sets up thousands of positions and asks for none of their deals, so the deal is computed lazily.
        deal = partial(deal_behind, history, dealer, held, view.upcard, tuple(stock), view.drawn)
        hand._begin(deal, view.rules, dealer, list(held), view.upcard, list(reversed(stock)))
        hand.pile, hand.log, hand.turns = pile, view.log, view.turn - 1
        hand.phase, hand.taken, hand.drawn = "discard" if view.phase == "knock" else view.phase, view.taken, view.drawn
        if history:
            seat, do, card = history[-1]
            hand.to_move = 1 - seat if do in ("discard", "pass") else seat
            if do == "take":  # The opponent's too, which a view's `taken` leaves out.
                hand.taken = card
        return hand

    @property
    def deal(self) -> Deal:
        """For a hand set up from a position, one of the deals that lead there."""
        if not isinstance(self._deal, Deal):
            self._deal = self._deal()
        return self._deal

    def copy(self) -> Hand:
        copied = object.__new__(Hand)
        for name in Hand.__slots__:
            setattr(copied, name, getattr(self, name))
        copied.held, copied.stock, copied.pile = self.held[:], self.stock[:], self.pile[:]
        return copied

    @property
    def over(self) -> bool:
        return self.phase == "over"

    @property
    def history(self) -> list[Play]:
        return read_log(self.log, first=1 - self.dealer)

    def view(self, seat: int, scores: tuple[int, int] = (0, 0), deadline: float = inf) -> View:
        """What the player in `seat` knows. `scores` has that player's first."""
        mine = seat == self.to_move
        known = (
            self.phase,
            self.held[seat],
            self.pile[-1] if self.pile else None,
            self.taken if mine else None,
            self.drawn if mine else None,
            len(self.stock),
            self.log,
            seat == self.dealer,
            self.upcard,
            self.knock_limit,
            self.rules,
            scores,
            deadline,
        )
        return make_view(known)

    def cards(self, seat: int) -> list[Card]:
        return cards_in(self.held[seat])

    def legal_moves(self) -> list[Move]:
        if self.phase != "discard":
            return {"offer": [TAKE, PASS], "stock": [DRAW], "draw": [TAKE, DRAW]}.get(self.phase, [])
        held = self.held[self.to_move]
        moves = [DISCARDS[card.index] for card in cards_in(held) if card is not self.taken]
        moves += [Move("knock", card) for card in self.knock_cards()]
        return [*moves, BIG_GIN] if self.has_big_gin() else moves

    def knock_cards(self) -> list[Card]:
        """The discards with which the player to move may knock."""
        if self.phase != "discard":
            return []
        return discards_within(self.held[self.to_move], self.knock_limit, self.taken.bit if self.taken else 0)

    def has_big_gin(self) -> bool:
        return (
            self.rules.big_gin_bonus is not None
            and self.phase == "discard"
            and least_deadwood(self.held[self.to_move]) == 0
        )

    def play(self, move: Move) -> None:
        """Make a move for the player whose turn it is, or raise `IllegalMove`."""
        do, card, melds = move
        phase = self.phase
        if do == "discard" and phase == "discard":
            seat = self.to_move
            if card is None or card is self.taken or not self.held[seat] & card.bit:
                raise self._cannot_discard(card)
            self.held[seat] ^= card.bit
            self.pile.append(card)
            self.log += BYTE[card.index]
            self.taken = self.drawn = None
            self.turns += 1
            self.to_move = 1 - seat
            self.phase = "draw" if len(self.stock) > DEAD_STOCK and self.turns < MAX_TURNS else "over"
        elif do == "draw" and (phase == "draw" or phase == "stock"):
            self.drawn = card = self.stock.pop()
            self.held[self.to_move] |= card.bit
            self.log += BYTE[LOG_DRAW]
            self.phase = "discard"
        elif do == "take" and (phase == "draw" or phase == "offer"):
            self.taken = card = self.pile.pop()
            self.held[self.to_move] |= card.bit
            self.log += BYTE[LOG_TAKE + card.index]
            self.phase = "discard"
        elif do == "pass" and phase == "offer":
            self.log += BYTE[LOG_PASS]
            self.phase = "stock" if self.to_move == self.dealer else "offer"
            self.to_move = 1 - self.to_move
        elif do == "knock" and phase == "discard":
            self._knock(card, melds)
        elif do == "big_gin" and phase == "discard":
            self._big_gin(melds)
        else:
            raise IllegalMove(f'"{do}" is not allowed now: {_WHAT_NOW[phase]}.')

    def _cannot_discard(self, card: Card | None) -> IllegalMove:
        if card is None:
            return IllegalMove("A discard or a knock must name a card.")
        if card is self.taken:
            return IllegalMove(f"{card} was just taken from the discard pile, so it cannot be discarded.")
        return IllegalMove(f"{card} cannot be discarded, as it is not in the hand.")

    def _knock(self, card: Card | None, declared: Sequence[int]) -> None:
        seat = self.to_move
        if card is None or card is self.taken or not self.held[seat] & card.bit:
            raise self._cannot_discard(card)
        showdown = self._settle(self.held[seat] ^ card.bit, declared)
        if showdown.knocker_deadwood > self.knock_limit:
            how = " with the melds declared" if declared else ""
            raise IllegalMove(
                f"Knocking with {card} leaves {showdown.knocker_deadwood} deadwood{how}, "
                f"but the limit is {self.knock_limit}."
            )
        self.held[seat] ^= card.bit
        self.pile.append(card)
        self._end(LOG_KNOCK + card.index, showdown, declared)

    def _big_gin(self, declared: Sequence[int]) -> None:
        if self.rules.big_gin_bonus is None:
            raise IllegalMove("These rules have no big gin: knock with a discard.")
        held = self.held[self.to_move]
        showdown = self._settle(held, declared)
        if showdown.knocker_deadwood:
            raise IllegalMove(f"Big gin melds all 11 cards, but {spell(held - sum(showdown.knocker_melds))} is left.")
        self._end(LOG_BIG_GIN, showdown, declared)

    def _settle(self, cards: int, declared: Sequence[int]) -> Showdown:
        try:
            return settle(cards, self.held[1 - self.to_move], declared)
        except MeldError as error:
            raise IllegalMove(str(error)) from None

    def _end(self, code: int, showdown: Showdown, declared: Sequence[int]) -> None:
        self.log += BYTE[code]
        self.showdown, self.declared = showdown, tuple(declared)
        self.taken = self.drawn = None
        self.turns += 1
        self.phase = "over"

    @property
    def facts(self) -> HandFacts:
        """What the score sheet records, once the hand is over."""
        if self.phase != "over":
            raise ValueError("The hand is not over.")
        if (showdown := self.showdown) is None:
            return HandFacts(upcard=self.upcard)
        big_gin = self.log[-1] == LOG_BIG_GIN
        return HandFacts(self.to_move, showdown.knocker_deadwood, showdown.defender_deadwood, big_gin, self.upcard)

    @property
    def score(self) -> HandScore:
        return score_hand(self.facts, self.rules)

    def spread(self, seat: int) -> Spread:
        """A seat's cards in melds: as at the showdown if there was one, else at their best."""
        if self.showdown is None:
            return spread(self.held[seat])
        if seat == self.to_move:
            return spread(self.held[seat], self.showdown.knocker_melds)
        return spread(self.held[seat], lay_offs=self.showdown.lay_offs)

    def _repr_html_(self) -> str:
        from upcard_kit.gin.html import faces, felt, groups

        def seat(number: int) -> tuple[str, str]:
            cards, scored = self.spread(number), self.over and self.score.winner == number
            news = (
                f", scores {self.score.points}" if scored else ", to move" * (number == self.to_move and not self.over)
            )
            return f"Seat {number}: {cards.deadwood} deadwood{news}", groups(cards, self.taken or self.drawn)

        return felt(
            [seat(1), (f"The pile, with {len(self.stock)} cards in the stock", faces(self.pile[-12:])), seat(0)]
        )
