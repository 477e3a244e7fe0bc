"""A position written as text, so that one decision of a bot can be tested."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from random import Random
from time import process_time

from upcard_kit.bot import Bot, choose_move, create
from upcard_kit.gin.cards import DECK, FULL_DECK, Card, CardError, cards_in, mask_of, parse_cards, spell
from upcard_kit.gin.deal import deal_behind
from upcard_kit.gin.hand import DEAD_STOCK, MAX_TURNS, Hand, IllegalMove
from upcard_kit.gin.melds import melding_with
from upcard_kit.gin.moves import DRAW, PASS, Move, Play
from upcard_kit.gin.rules import PRESETS, SETTINGS, Rules, rules_of
from upcard_kit.gin.view import ME, OPPONENT, View, about_to_knock
from upcard_kit.melding import Cards
from upcard_kit.search import deal_unseen

FULL_STOCK = 31
CPU_SECONDS = 30


class ImpossiblePosition(ValueError):
    """No deal and no moves lead to what was described."""


def position(
    hand: Cards,
    *,
    drawn: Card | str | None = None,
    taken: Card | str | None = None,
    discarding: Card | str | None = None,
    pile: Cards | None = None,
    upcard: Card | str | None = None,
    history: str | Iterable[str | Move | Play] | None = None,
    stock_count: int | None = None,
    scores: Sequence[int] = (0, 0),
    rules: Rules | str = "classic",
) -> View:
    """The view of a player whose move it is. Whatever is not given is filled in.

    With 10 cards the decision is whether to take the top of `pile`, which comes last. With 11 it is the discard, and
    one of them was `drawn` or `taken`. Add `discarding` for the view that `knock` is given. `history` is both players'
    moves, as in "draw, discard KD, take KD, discard 2C".

    >>> view = position(hand="AS 2S 3S 7H 7D 7C JD QD KD 4C 9H", drawn="9H", pile="KS QC")
    >>> view.phase, view.top_discard, view.stock_count, view.opponent_discarded
    ('discard', QC, 29, [QC])
    """
    rules = rules_of(rules)
    try:
        cards, shown = parse_cards(hand), None if pile is None else parse_cards(pile)
    except CardError as error:
        raise ImpossiblePosition(str(error)) from None
    got = _card_got(cards, drawn, taken)
    if not isinstance(stock_count, int | None):
        raise ImpossiblePosition(f"stock_count is a whole number, not {stock_count!r:.40}.")
    two = isinstance(scores, Sequence) and len(scores) == 2
    if not (two and all(type(score) is int and 0 <= score < rules.target for score in scores)):
        raise ImpossiblePosition(f"Give two scores from 0 to {rules.target - 1}: the game ends at {rules.target}.")
    first = Card.parse(upcard) if upcard else None
    closing = [] if got is None else [Move("take", got)] if taken else [DRAW]
    if history is None:
        first, moves = _invent(mask_of(cards), shown, first, closing, stock_count, rules)
    else:
        moves = _read(history)
        moves += closing if not moves or moves[-1].do in ("discard", "pass") else []
        first = first or _upcard_of(moves, shown, mask_of(cards))
    played = _play(mask_of(cards), first, moves, None if taken else got, rules)
    view = played.view(ME, (scores[0], scores[1]), process_time() + CPU_SECONDS)
    described = {"pile": shown, "stock_count": stock_count, "taken": got if taken else None}
    described["drawn"] = got if drawn else None
    for name, found in zip(described, (view.discard_pile, view.stock_count, view.taken, view.drawn), strict=True):
        if described[name] is not None and described[name] != found:
            raise ImpossiblePosition(f"{name} is given as {described[name]}, but the rest makes it {found}.")
    if discarding is None:
        return view
    if (card := Card.parse(discarding)) not in played.knock_cards():
        raise ImpossiblePosition(f"Discarding {card} does not allow a knock.")
    return about_to_knock(view, card)


def ask(kind: type[Bot], view: View, seed: int = 0) -> Move:
    """The move of a new bot in this position. It is first shown a deal that leads there, in `start_hand`."""
    bot, hand = create(kind, seed), deal_unseen(view, Random(seed))
    bot.start_hand(Hand(hand.deal, view.rules, hand.dealer).view(ME, view.scores, view.deadline))
    return choose_move(bot, hand.view(ME, view.scores, view.deadline))


def as_test(view: View, moves: Sequence[Move], name: str) -> str:
    """A test to paste into a file of its own, with its imports."""
    return IMPORTS + as_function(view, moves, name)


def as_function(view: View, moves: Sequence[Move], name: str) -> str:
    """A pytest function that expects one of these moves of this view.

    A position belongs to an ordinary game, so a score past the target, as on a Hollywood sheet, is brought under it.
    """
    got = {"drawn": view.drawn, "taken": view.taken}
    texts = [f'"{"take" if move.do == "take" else move}"' for move in moves]
    return FUNCTION.format(
        name=name,
        hand=spell(view.hand_mask),
        got="".join(f' {how}="{card}",' for how, card in got.items() if card),
        upcard=view.upcard,
        history=", ".join(repr(Move(do, card)) for _, do, card in view.history),
        scores=tuple(min(score, view.rules.target - 1) for score in view.scores),
        rules=rules_as_code(view.rules),
        expected=f"in ({', '.join(texts)})" if texts[1:] else f"== {texts[0]}",
    )


IMPORTS = """\
from upcard_kit import Rules, ask, position
from mine import MyBot  # Your bot's file and class.


"""
FUNCTION = """\
def test_{name}():
    view = position(
        hand="{hand}",{got}
        upcard="{upcard}",
        history="{history}",
        scores={scores},
        rules={rules},
    )
    assert str(ask(MyBot, view)) {expected}
"""


def rules_as_code(rules: Rules) -> str:
    changed = ", ".join(
        f"{name}={getattr(rules, name)!r}" for name in SETTINGS if getattr(rules, name) != getattr(Rules(), name)
    )
    return next((f'"{name}"' for name, preset in PRESETS.items() if preset == rules), f"Rules({changed})")


def _card_got(cards: list[Card], drawn: Card | str | None, taken: Card | str | None) -> Card | None:
    if len(cards) not in (10, 11):
        raise ImpossiblePosition(f"A hand has 10 cards, or 11 before the discard, not {len(cards)}.")
    if drawn and taken:
        raise ImpossiblePosition("A turn has one card drawn or one taken, not both.")
    if not (drawn or taken):
        return cards[-1] if len(cards) == 11 else None
    if (card := Card.parse(drawn or taken)) not in cards or len(cards) != 11:
        raise ImpossiblePosition(f"The hand must have 11 cards, and {card} among them.")
    return card


def _read(history: str | Iterable[str | Move | Play]) -> list[Move]:
    moves = []
    for each in re.split(r"[,;\n]", history) if isinstance(history, str) else history:
        do, *card = (each.split() or [""]) if isinstance(each, str) else (each.do, *filter(None, [each.card]))
        if do and (str(do).lower(), len(card)) not in {("pass", 0), ("draw", 0), ("take", 1), ("discard", 1)}:
            raise ImpossiblePosition(
                f'{str(each).strip()[:40]!r} is not "pass", "draw", "take CARD" or "discard CARD".'
            )
        moves += [Move(str(do).lower(), *map(Card.parse, card))] if do else []  # type: ignore[arg-type]
        if len(moves) > 2 * MAX_TURNS + 2:
            raise ImpossiblePosition(f"A hand is cancelled after {MAX_TURNS} turns.")
    return moves


def _spare(used: int, hand: int) -> list[Card]:
    """Return the unused cards with which to fill in a position, starting with high ones that do not meld."""
    return sorted(cards_in(FULL_DECK & ~used), key=lambda card: (bool(melding_with(hand) & card.bit), -card.rank))


def _upcard_of(moves: list[Move], pile: list[Card] | None, hand: int) -> Card:
    opening = next((move for move in moves if move.do != "pass"), DRAW)
    named = mask_of({move.card for move in moves if move.card})
    return (opening.card if opening.do == "take" else None) or (pile or _spare(hand | named, hand))[0]


def _invent(
    hand: int, pile: list[Card] | None, upcard: Card | None, closing: list[Move], stock: int | None, rules: Rules
) -> tuple[Card, list[Move]]:
    """An upcard and moves that leave this pile: every card after the first was discarded after a draw."""
    taken = [move.card for move in closing if move.card]
    if pile is None:
        turns = 0 if stock is None else FULL_STOCK - stock - (closing == [DRAW])
        if not 0 <= turns < FULL_STOCK - DEAD_STOCK:
            raise ImpossiblePosition(f"The stock cannot have {stock} cards now.")
        given = [upcard] if upcard and upcard not in taken else []
        pile = [*given, *_spare(hand | mask_of(given), hand)[: max(turns + 1 - len(taken) - len(given), 0)][::-1]]
    if not (dealt := [*pile, *taken]) or upcard not in (None, dealt[0]):
        raise ImpossiblePosition("The pile starts with the upcard. If that was taken, give the history too.")
    moves = [move for card in dealt[1:] for move in (DRAW, Move("discard", card))] + closing
    return dealt[0], [PASS, PASS, *moves] if rules.opening == "offer" and moves[:1] == [DRAW] else moves


def _play(hand: int, upcard: Card, moves: list[Move], drawn: Card | None, rules: Rules) -> Hand:
    """Find a deal from which the moves leave seat 0 to move with this hand, and play them on the real engine."""
    seat = sum(move.do in ("discard", "pass") for move in moves) % 2
    dealer, pile, known, plays = 1 - seat, [upcard], [0, 0], []
    for number, (do, card, _) in enumerate(moves, start=1):
        plays.append(Play(seat, do, card))
        if card and do == "take":
            if pile[-1:] != [card]:
                raise ImpossiblePosition(f"Move {number} takes {card}, which is not on top of the pile.")
            known[seat] |= pile.pop().bit
        elif card:
            if card in pile or known[1 - seat] & card.bit or (known[seat] & ~card.bit).bit_count() > 10:
                raise ImpossiblePosition(f"Move {number} discards {card}, which that player cannot hold.")
            known[seat] &= ~card.bit
            pile.append(card)
        seat = 1 - seat if do in ("discard", "pass") else seat
    if twice := hand & (mask_of(pile) | known[OPPONENT]):
        raise ImpossiblePosition(f"{spell(twice)} cannot be in your hand and also in the pile or your opponent's.")
    if lost := known[ME] & ~hand:
        raise ImpossiblePosition(f"You took {spell(lost)} and did not discard it, so it must be in your hand.")
    if not re.fullmatch("p{0,2}(?:[dt]x)*[dt]?", "".join("x" if do == "discard" else do[0] for do, _, _ in moves)):
        raise ImpossiblePosition("After any opening passes, each turn is a draw or a take, and then a discard.")
    if hand.bit_count() == 10 and moves and moves[-1].do in ("draw", "take"):
        raise ImpossiblePosition("The history ends with your draw, so the hand must have 11 cards.")
    if moves.count(DRAW) > FULL_STOCK - DEAD_STOCK:
        raise ImpossiblePosition("The hand would have been cancelled by now, with two cards left in the stock.")
    if moves[-1:] != [DRAW]:
        drawn = None
    elif drawn and drawn.bit & known[ME]:
        raise ImpossiblePosition(f"You took {drawn} earlier, so it is not the card just drawn.")

    hidden = [card for card in DECK if not card.bit & (hand | mask_of(pile) | known[OPPONENT])]
    theirs = 10 - known[OPPONENT].bit_count()
    held = (hand, known[OPPONENT] | mask_of(hidden[:theirs]))
    played = Hand(deal_behind(plays, dealer, held, upcard, hidden[theirs:], drawn), rules, dealer)
    for number, move in enumerate(moves, start=1):
        try:
            played.play(move)
        except IllegalMove as error:
            raise ImpossiblePosition(f"Move {number}: {error}") from None
    if played.over:
        raise ImpossiblePosition("The hand has been cancelled by then, so there is no move to make.")
    return played
