"""Moves, melds and hands as the JSON that bots, `upcard judge` and match files share."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any, get_args

from upcard_kit.gin.cards import Card, cards_in, mask_of, parse_cards
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import Action, Move
from upcard_kit.gin.scoring import HandFacts
from upcard_kit.gin.showdown import Spread

ACTIONS = get_args(Action)


class NotationError(ValueError):
    """The JSON has the wrong shape. Breaking the rules of the game is a different error."""


def read_cards(value: object, name: str) -> list[Card]:
    if not isinstance(value, list | str):
        raise NotationError(f'"{name}" must be a list of cards, not {reprlib.repr(value)}.')
    return parse_cards(value)


def read_melds(value: object, name: str) -> tuple[int, ...]:
    if not isinstance(value, list) or len(value) > 3:
        raise NotationError(f'"{name}" must be a list of at most three melds, each a list of cards.')
    return tuple(mask_of(read_cards(meld, name)) for meld in value)


def read_move(fields: object) -> Move:
    if not isinstance(fields, Mapping) or fields.get("do") not in ACTIONS:
        raise NotationError(f'A move is an object whose "do" is one of {", ".join(ACTIONS)}.')
    do, card, melds = fields["do"], fields.get("card"), fields.get("melds")
    if card is None and do in ("discard", "knock"):
        raise NotationError(f'"{do}" needs a "card".')
    declared = read_melds(melds, "melds") if melds is not None and do in ("knock", "big_gin") else ()
    return Move(do, None if card is None else Card.parse(card), declared)


def read_facts(fields: object) -> HandFacts:
    """A hand's facts from named values. Match files, `judge`, the pad, the admin and the API all come this way."""
    if not isinstance(fields, Mapping):
        raise NotationError(f"A hand must be an object, not {reprlib.repr(fields)}.")
    for switch in ("cancelled", "big_gin"):
        if not isinstance(fields.get(switch, False), bool | None):
            raise NotationError(f'"{switch}" must be true or false.')
    if unknown := fields.keys() - {*HandFacts._fields, "cancelled"}:
        raise NotationError(
            f"A hand has no field {reprlib.repr(min(unknown))}. It takes {', '.join(HandFacts._fields)} and cancelled."
        )
    facts = HandFacts._make(map(fields.get, HandFacts._fields))._replace(
        big_gin=bool(fields.get("big_gin")),
        upcard=Card.parse(fields["upcard"]) if fields.get("upcard") else None,
    )
    if fields.get("cancelled"):
        if facts != HandFacts(upcard=facts.upcard):
            raise NotationError("A cancelled hand has no knocker, deadwood, winner or points. Give one or the other.")
    elif facts.knocker is None and facts.winner is None:
        raise NotationError("Say who knocked, or who scored, or that the hand was cancelled.")
    return facts._replace(knocker_deadwood=0) if facts.big_gin and facts.knocker_deadwood is None else facts


def write_facts(facts: HandFacts) -> dict[str, object]:
    fields = {name: value for name, value in facts._asdict().items() if value is not None and value is not False}
    if facts.upcard:
        fields["upcard"] = facts.upcard.text
    return fields | ({"cancelled": True} if facts.knocker is None and facts.winner is None else {})


def write_melds(melds: tuple[int, ...]) -> list[list[str]]:
    return [[card.text for card in cards_in(meld)] for meld in melds]


def write_spread(spread: Spread) -> dict[str, object]:
    return {
        "melds": [[card.text for card in meld] for meld in spread.melds],
        "lay_offs": [{"card": card.text, "meld": meld} for card, meld in spread.lay_offs],
        "deadwood_cards": [card.text for card in spread.deadwood_cards],
        "deadwood": spread.deadwood,
    }


def write_hand(hand: Hand) -> dict[str, Any]:
    """The deal and every move, with the cards drawn. Here seat 0 is whoever moved first."""
    deal, stock = hand.deal, iter(hand.deal.stock)
    moves: list[dict[str, object]] = []
    for seat, do, card in hand.history:
        card = next(stock) if do == "draw" else card
        moves.append({"seat": int(seat == hand.dealer), "do": do, **({"card": card.text} if card else {})})
    if hand.declared:
        moves[-1]["melds"] = write_melds(hand.declared)
    return {
        "first_hand": [card.text for card in deal.first_hand],
        "second_hand": [card.text for card in deal.second_hand],
        "upcard": deal.upcard.text,
        "stock": [card.text for card in deal.stock],
        "moves": moves,
    }
