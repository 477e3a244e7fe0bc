"""What a Python bot knows of one game, followed from the referee's messages."""

from __future__ import annotations

import json
from time import process_time
from typing import Any

from upcard_kit.bot import Bot, HandResult
from upcard_kit.gin.cards import DECK, Card, cards_in
from upcard_kit.gin.moves import (
    BYTE,
    DISCARDS,
    DRAW,
    LOG_BIG_GIN,
    LOG_DRAW,
    LOG_KNOCK,
    LOG_PASS,
    LOG_TAKE,
    LOGGED,
    PASS,
    TAKE,
    Move,
    read_log,
)
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import Outcome
from upcard_kit.gin.showdown import LayOff, Spread
from upcard_kit.gin.view import ME, OPPONENT, Layout, View

_CARDS = {card.text: card for card in DECK}
_CODES = {(move.do, move.card and move.card.text): code for code, move in enumerate(LOGGED)}
_SEATS = {"you": ME, "opponent": OPPONENT, None: None}
_BLANKS = [DECK[0]] * 31
"""A stock of which only the size is known."""

Message = dict[str, Any]


class Seat:
    """Tracks one table. Each method but `answer` takes a message's `payload`, and a question returns a view."""

    def __init__(self, bot: Bot, rules: Rules) -> None:
        self.bot, self.rules = bot, rules

    def deal(self, message: Message) -> None:
        held = [sum([_CARDS[text].bit for text in message["hand"]]), 0]
        dealer = ME if message["dealer"] else OPPONENT
        self.cards = Layout(self.rules, dealer, held, _CARDS[message["upcard"]], _BLANKS[:])
        self.scores = (message["scores"][0], message["scores"][1])
        self.deadline = process_time() + message["time_left"]
        self.bot.start_hand(self.cards.view(ME, self.scores, self.deadline))
        self.cards.to_move = ME  # It is viewed only on our turn from here on.

    def opponent(self, code: int) -> None:
        cards = self.cards
        cards.log += BYTE[code]
        if code < LOG_TAKE:
            cards.pile.append(DECK[code % 52])
        elif code < LOG_DRAW:
            cards.pile.pop()
        elif code == LOG_DRAW:
            cards.stock.pop()

    def offer(self, message: Message) -> View:
        cards = self.cards
        cards.phase, cards.taken, cards.drawn = "offer", None, None
        return cards.view(ME, self.scores, self.deadline)

    def draw(self, message: Message) -> View:
        cards = self.cards
        cards.phase, cards.taken, cards.drawn = "draw", None, None
        return cards.view(ME, self.scores, self.deadline)

    def discard(self, got: tuple[Card | None, Card]) -> View:
        cards, (drawn, card) = self.cards, got
        cards.held[ME] |= card.bit
        if drawn:
            cards.log += BYTE[LOG_DRAW]
            cards.stock.pop()
        else:
            cards.log += BYTE[LOG_TAKE + cards.pile.pop().index]
        cards.phase, cards.taken, cards.drawn = "discard", None if drawn else card, drawn
        return cards.view(ME, self.scores, self.deadline)

    def answer(self, move: Move) -> bytes:
        cards = self.cards
        if move is DRAW:
            return _DRAW
        if move is TAKE:
            return _TAKE
        if move is PASS:
            cards.log += BYTE[LOG_PASS]
            return _PASS
        if (card := move.card) and move.do == "discard":
            cards.held[ME] ^= card.bit
            cards.pile.append(card)
            cards.log += BYTE[card.index]
            return _DISCARDS[card.index]
        cards.log += BYTE[LOG_KNOCK + card.index if card else LOG_BIG_GIN]
        return _reply(move)

    def result(self, message: Message) -> None:
        self.bot.end_hand(
            HandResult(
                Outcome(message["outcome"]),
                _SEATS[message["knocker"]],
                _SEATS[message["winner"]],
                message["points"],
                _spread(message["you"]),
                _spread(message["opponent"]),
                (message["scores"][0], message["scores"][1]),
                read_log(self.cards.log, first=1 - self.cards.dealer),
            )
        )


def payload(message: Message) -> object:
    """Return what a message's method takes. The commonest are parsed here, so that the runner can cache them."""
    match message["type"]:
        case "opponent":
            return _CODES[message["do"], message.get("card")]
        case "discard":
            card = _CARDS[message["card"]]
            return card if message["source"] == "stock" else None, card
        case "table":
            return message["number"]
    return message


def _spread(fields: Message) -> Spread:
    return Spread(
        tuple(tuple(_CARDS[text] for text in meld) for meld in fields["melds"]),
        tuple(LayOff(_CARDS[each["card"]], each["meld"]) for each in fields["lay_offs"]),
        tuple(_CARDS[text] for text in fields["deadwood_cards"]),
        fields["deadwood"],
    )


def _reply(move: Move) -> bytes:
    fields: Message = {"do": move.do}
    if move.card:
        fields["card"] = move.card.text
    if move.melds:
        fields["melds"] = [[card.text for card in cards_in(meld)] for meld in move.melds]
    return json.dumps(fields).encode() + b"\n"


_TAKE, _DRAW, _PASS, *_DISCARDS = map(_reply, (TAKE, DRAW, PASS, *DISCARDS))
