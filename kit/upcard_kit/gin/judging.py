"""Answers to questions about cards: a hand's deadwood, a showdown, a hand move by move, or a game."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from upcard_kit.gin import notation
from upcard_kit.gin.cards import Card, CardError, mask_of, spell
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.game import MAX_HANDS
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.melds import points
from upcard_kit.gin.notation import NotationError
from upcard_kit.gin.partnership import net
from upcard_kit.gin.rules import Rules, RulesError
from upcard_kit.gin.scoring import HandFacts, ImpossibleHand, score_game, score_hand
from upcard_kit.gin.showdown import MeldError, settle, spread

INPUT_ERRORS = (CardError, IllegalMove, ImpossibleHand, MeldError, NotationError, RulesError)
"""The exceptions that bad input raises. Their messages are written for whoever gave it."""

Fields = Mapping[str, Any]


def judge(question: object, rules: Rules) -> dict[str, Any]:
    if isinstance(question, Mapping):
        for key, answer in _SHAPES.items():
            if key in question:
                return answer(question, rules)
    raise NotationError('Expected an object that has "cards", "knocker_melds", "moves" or "hands".')


def _field(question: Fields, name: str) -> Any:
    if question.get(name) is None:
        raise NotationError(f'"{name}" is missing.')
    return question[name]


def _cards(question: Fields, name: str, least: int, most: int) -> list[Card]:
    cards = notation.read_cards(_field(question, name), name)
    if not least <= len(cards) <= most:
        expected = least if least == most else f"{least} to {most}"
        raise NotationError(f'"{name}" must hold {expected} cards, not {len(cards)}.')
    return cards


def _list(question: Fields, name: str) -> list[Any]:
    items = _field(question, name)
    if not isinstance(items, list) or len(items) > MAX_HANDS:
        raise NotationError(f'"{name}" must be a list of at most {MAX_HANDS:,}.')
    return items


def _deadwood(question: Fields, rules: Rules) -> dict[str, Any]:
    best = notation.write_spread(spread(mask_of(_cards(question, "cards", 0, 11))))
    return {name: best[name] for name in ("deadwood", "melds", "deadwood_cards")}


def _showdown(question: Fields, rules: Rules) -> dict[str, Any]:
    melds = notation.read_melds(question["knocker_melds"], "knocker_melds")
    loose = mask_of(_cards(question, "knocker_deadwood_cards", 0, 11))
    defender = mask_of(_cards(question, "defender", 10, 10))
    knocker = 0
    for cards in (*melds, loose):
        if twice := cards & (knocker | defender):
            raise CardError(f"{spell(twice)} is there twice, but a deck has only one.")
        knocker |= cards
    big_gin = knocker.bit_count() == 11 and not (melds and points(loose))
    if knocker.bit_count() != 10 and not big_gin:
        raise NotationError(f"The knocker must have 10 cards, or 11 for big gin, not {knocker.bit_count()}.")
    shown = settle(knocker, defender, melds)
    upcard = Card.parse(question["upcard"]) if question.get("upcard") else None
    score = score_hand(HandFacts(0, shown.knocker_deadwood, shown.defender_deadwood, big_gin, upcard), rules)
    defence = notation.write_spread(spread(defender, lay_offs=shown.lay_offs))
    return {
        "knocker_deadwood": shown.knocker_deadwood,
        "defender_deadwood": shown.defender_deadwood,
        "outcome": score.outcome.value,
        "winner": "defender" if score.winner else "knocker",
        "points": score.points,
        "knocker_melds": notation.write_melds(shown.knocker_melds),
        "defender_melds": defence["melds"],
        "lay_offs": defence["lay_offs"],
    }


def play_through(question: Fields, rules: Rules) -> Hand:
    """The finished hand that a deal and its moves make. Seat 0 moves first."""
    cards = [*_cards(question, "first_hand", 10, 10), *_cards(question, "second_hand", 10, 10)]
    cards += [Card.parse(_field(question, "upcard")), *_cards(question, "stock", 31, 31)]
    hand = Hand(Deal.from_cards(cards), rules)
    for number, fields in enumerate(_list(question, "moves"), start=1):
        try:
            move = notation.read_move(fields)
            if not hand.over and fields.get("seat", hand.to_move) != hand.to_move:
                raise IllegalMove(f"It is seat {hand.to_move}'s turn.")
            hand.play(move)
            if move.do in ("take", "draw") and move.card not in (None, got := hand.taken or hand.drawn):
                raise IllegalMove(f"The card to {move.do} was {got}, not {move.card}.")
        except INPUT_ERRORS as error:
            raise type(error)(f"Move {number}: {error}") from None
    if not hand.over:
        raise IllegalMove("The moves stop before the hand is over.")
    return hand


def _hand(question: Fields, rules: Rules) -> dict[str, Any]:
    hand = play_through(question, rules)
    score, facts = hand.score, hand.facts
    return {
        "outcome": score.outcome.value,
        "winner": score.winner,
        "points": score.points,
        "knocker": facts.knocker,
        "knocker_deadwood": facts.knocker_deadwood,
        "defender_deadwood": facts.defender_deadwood,
    }


def _game(question: Fields, rules: Rules) -> dict[str, Any]:
    scoring = question.get("scoring") or "single"
    if scoring not in ("single", "hollywood", "partnership"):
        raise NotationError('"scoring" must be "single", "hollywood" or "partnership".')
    read, what = (_netted, "Deal") if scoring == "partnership" else (_scorable, "Hand")
    hands = []
    for number, fields in enumerate(_list(question, "hands"), start=1):
        try:
            hands.append(read(fields, rules))
        except INPUT_ERRORS as error:
            raise type(error)(f"{what} {number}: {error}") from None
    forfeited_by = question.get("forfeited_by")
    if forfeited_by is not None and (type(forfeited_by) is not int or forfeited_by not in (0, 1)):
        raise NotationError('"forfeited_by" must be seat 0 or 1.')
    if (limit := question.get("hand_limit")) is not None and (type(limit) is not int or limit < 1):
        raise NotationError('"hand_limit" must be a number of hands, from 1.')
    scorer = score_hollywood if scoring == "hollywood" else partial(score_game, hand_limit=limit)
    game = scorer(hands, rules, stopped=question.get("stopped") is True, forfeited_by=forfeited_by)
    if (last := len(game.lines)) < len(hands):
        raise ImpossibleHand(f"{what} {last + 1}: the game had ended with {what.lower()} {last}.")
    columns = [{"totals": list(score.totals), "winner": score.winner} for _, score in game.columns]
    return {
        **({"games": columns} if columns else {"totals": list(game.totals)}),
        "winner": game.winner,
        "hands": [
            {"outcome": score.outcome.value, "winner": score.winner, "points": score.points}
            for score, _, _ in game.lines
        ],
    }


def _scorable(fields: object, rules: Rules) -> HandFacts:
    score_hand(facts := notation.read_facts(fields), rules)
    return facts


def _netted(deal: object, rules: Rules) -> HandFacts:
    if not isinstance(deal, list) or len(deal) != 2:
        raise NotationError("A deal of a partnership is a list of two hands, one for each table.")
    return net([notation.read_facts(fields) for fields in deal], rules)


_SHAPES = {"moves": _hand, "hands": _game, "knocker_melds": _showdown, "cards": _deadwood}
