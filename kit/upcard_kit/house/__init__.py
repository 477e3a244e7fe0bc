"""The bots that ship with Upcard. Each decides from its view alone, so it can join a hand at any move."""

from __future__ import annotations

import reprlib
from importlib import import_module
from typing import NamedTuple

from upcard_kit.bot import Bot, choose_move, create
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import Move


class HouseBot(NamedTuple):
    path: str
    description: str
    seconds_a_game: float = 0.001
    """About how much CPU time it uses, for estimates."""


HOUSE_BOTS = {
    "random": HouseBot("random_bot.Random", "Plays at random. Anyone can beat it."),
    "simple": HouseBot("simple.Simple", "Cuts its deadwood and knocks as soon as it may."),
    "patient": HouseBot("patient.Patient", "Cuts its deadwood and waits for gin."),
    "shark": HouseBot("shark.Shark", "Tracks the cards, reads your melds and knocks by the score.", 0.06),
    "orca": HouseBot("orca.Orca", "Reads the rules too, and plays for the game.", 0.18),
}


class UnknownHouseBot(LookupError):
    pass


def house_bot(name: str) -> type[Bot]:
    if name not in HOUSE_BOTS:
        raise UnknownHouseBot(
            f"There is no house bot called {reprlib.repr(name)}. The house bots are {', '.join(HOUSE_BOTS)}."
        )
    module, _, class_name = HOUSE_BOTS[name].path.rpartition(".")
    kind: type[Bot] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return kind


def next_move(name: str, hand: Hand, scores: tuple[int, int] = (0, 0), seed: int = 0) -> Move:
    """What a house bot plays for the seat whose turn it is. `scores` is by seat."""
    seat = hand.to_move
    bot = create(house_bot(name), seed + len(hand.log))
    return choose_move(bot, hand.view(seat, (scores[seat], scores[1 - seat])))
