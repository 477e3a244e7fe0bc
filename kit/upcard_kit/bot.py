"""The class that a bot extends, and how its answers become moves."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple, TypeVar

from upcard_kit.gin.cards import Card, CardError, mask_of, parse_cards
from upcard_kit.gin.melds import least_deadwood
from upcard_kit.gin.moves import BIG_GIN, DISCARDS, DRAW, PASS, TAKE, Move, Play
from upcard_kit.gin.scoring import Outcome
from upcard_kit.gin.showdown import Spread
from upcard_kit.gin.view import View, about_to_knock


class BotError(Exception):
    """A bot is written in a way that cannot work. The message says what to change."""


class HandResult(NamedTuple):
    """How a hand ended. As in a view, you are seat 0 and your opponent is seat 1."""

    outcome: Outcome
    knocker: int | None
    winner: int | None
    points: int
    mine: Spread
    opponent: Spread
    scores: tuple[int, int]
    """The hand points of the game, with this hand's."""
    history: list[Play]


class Bot:
    """Extend this with `take_discard` and `discard`; the other methods are optional.

    One instance plays many games in a row, so it may learn. Big gin is declared for you.
    """

    tables: int
    """Set it on the class to play up to so many games at once, which is faster. Each has an instance of its own."""
    seed: int
    """Your own seed, new for each game. It has nothing to do with the deals."""
    random: Random
    """Seeded from `seed`. Make your random choices with it and a duel can be repeated exactly."""

    def take_discard(self, view: View) -> bool:
        """Take the face-up card? If not, draw from the stock (or pass the opening offer)."""
        raise NotImplementedError

    def discard(self, view: View) -> Card | str:
        """Which of your 11 cards to discard: any but `view.taken`."""
        raise NotImplementedError

    def knock(self, view: View) -> bool:
        """Knock? Asked only when the ten cards left, `view.hand`, allow it."""
        return True

    def declare_melds(self, view: View) -> Iterable[Iterable[Card | str]] | None:
        """The melds to knock with, from `view.hand`. None picks those that leave the least deadwood."""
        return None

    def start_hand(self, view: View) -> None:
        """Called when the cards are dealt, before either player moves."""

    def end_hand(self, result: HandResult) -> None:
        """Called after the showdown, or when the hand is cancelled, with both players' cards."""


AnyBot = TypeVar("AnyBot", bound=Bot)


def create(kind: type[AnyBot], seed: int = 0) -> AnyBot:
    """Make a bot. Its `__init__` can use `seed` and `random`, and need not call `super()`."""
    bot = kind.__new__(kind)
    reseed(bot, seed)
    bot.__init__()  # type: ignore[misc]
    return bot


def with_parameters(kind: type[AnyBot], parameters: Mapping[str, object]) -> type[AnyBot]:
    """Return a subclass of a bot with other values for some attributes of its class."""
    own = [name for name in dir(kind) if not (name.startswith("_") or callable(getattr(kind, name)))]
    if unknown := sorted(parameters.keys() - own):
        has = f"It has {', '.join(own)}." if own else f"Give its class an attribute, as in `{unknown[0]} = 1`."
        raise BotError(f"{kind.__name__} has no parameter {unknown[0]}. {has}")
    for name, value in parameters.items():
        if isinstance(value, str) and isinstance(usual := getattr(kind, name), int | float):
            wanted = "true or false" if isinstance(usual, bool) else "a number"
            raise BotError(f"{kind.__name__}'s parameter {name} is {wanted}, not {reprlib.repr(value)}.")
    return type(kind.__name__, (kind,), dict(parameters)) if parameters else kind


def reseed(bot: Bot, seed: int) -> None:
    bot.seed, bot.random = seed, Random(seed)


def choose_move(bot: Bot, view: View) -> Move:
    """Call the bot's methods and make a move of their answers. Whether the move is legal is for the `Hand` to say."""
    phase = view.phase
    if phase != "discard":
        answer = phase != "stock" and bot.take_discard(view)
        if answer is True or (answer is not False and _truth(answer, "take_discard")):
            return TAKE
        return PASS if phase == "offer" else DRAW
    hand = view.hand_mask
    if view.rules.big_gin_bonus is not None and has_big_gin(view):
        return BIG_GIN
    card = bot.discard(view)
    if not isinstance(card, Card):
        card = _card(card)
    if least_deadwood(hand ^ card.bit) > view.knock_limit or card is view.taken or not hand & card.bit:
        return DISCARDS[card.index]
    return _knock_or_not(bot, about_to_knock(view, card), card)


def has_big_gin(view: View) -> bool:
    return view.phase == "discard" and view.rules.big_gin_bonus is not None and least_deadwood(view.hand_mask) == 0


def _knock_or_not(bot: Bot, view: View, card: Card) -> Move:
    if not _truth(bot.knock(view), "knock"):
        return DISCARDS[card.index]
    return Move("knock", card, _melds(bot.declare_melds(view)))


def _wrong_answer(method: str, answer: object, expected: str) -> BotError:
    hint = " Is a `return` missing?" if answer is None else ""
    return BotError(f"{method}() returned {reprlib.repr(answer)}, but it must return {expected}.{hint}")


def _truth(answer: object, method: str) -> bool:
    # Not only bool: a comparison of NumPy numbers has a type of its own.
    if answer is None or isinstance(answer, str | Card):
        raise _wrong_answer(method, answer, "True or False")
    return bool(answer)


def _card(answer: object) -> Card:
    try:
        return Card.parse(answer)
    except CardError:
        raise _wrong_answer("discard", answer, "one card from view.hand") from None


def _melds(answer: Iterable[Iterable[Card | str]] | None) -> tuple[int, ...]:
    try:
        return tuple(mask_of(parse_cards(meld)) for meld in answer or ())
    except (CardError, TypeError):
        raise _wrong_answer("declare_melds", answer, "a list of melds, each a list of different cards") from None
