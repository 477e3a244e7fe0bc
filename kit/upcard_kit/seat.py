"""A Python bot at one table: what it is told of each hand's start and end, and its moves as replies."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from upcard_kit import packed_views
from upcard_kit.bot import Bot, HandResult
from upcard_kit.gin.cards import DECK, cards_in
from upcard_kit.gin.moves import Move, read_log
from upcard_kit.gin.scoring import Outcome
from upcard_kit.gin.showdown import LayOff, Spread
from upcard_kit.gin.view import ME, OPPONENT, View

_CARDS = {card.text: card for card in DECK}
_SEATS = {"you": ME, "opponent": OPPONENT, None: None}

Message = dict[str, Any]


class Seat:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot

    def start_hand(self, view: View) -> None:
        self.terms, self._first = packed_views.terms_of(view), OPPONENT if view.is_dealer else ME
        self.bot.start_hand(view)

    def end_hand(self, result: Message) -> None:
        self.bot.end_hand(
            HandResult(
                Outcome(result["outcome"]),
                _SEATS[result["knocker"]],
                _SEATS[result["winner"]],
                result["points"],
                _spread(result["you"]),
                _spread(result["opponent"]),
                (result["scores"][0], result["scores"][1]),
                read_log(bytes.fromhex(result["log"]), self._first),
            )
        )


def _spread(fields: Message) -> Spread:
    return Spread(
        tuple(tuple(_CARDS[text] for text in meld) for meld in fields["melds"]),
        tuple(LayOff(_CARDS[each["card"]], each["meld"]) for each in fields["lay_offs"]),
        tuple(_CARDS[text] for text in fields["deadwood_cards"]),
        fields["deadwood"],
    )


@lru_cache(maxsize=512)  # Only knocks with declared melds are ever new.
def reply(move: Move) -> bytes:
    """Return a move as a line of the protocol."""
    fields: Message = {"do": move.do}
    if move.card:
        fields["card"] = move.card.text
    if move.melds:
        fields["melds"] = [[card.text for card in cards_in(meld)] for meld in move.melds]
    return json.dumps(fields).encode() + b"\n"
