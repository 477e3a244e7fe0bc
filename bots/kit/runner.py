"""A Python bot's side of the protocol: it follows the hand from the referee's messages and asks the bot."""

from __future__ import annotations

import json
import os
import random
import sys
from collections.abc import Callable
from functools import lru_cache
from time import process_time
from typing import Any

from bots.kit.bot import Bot, BotError, HandResult, choose_move, create, reseed
from bots.kit.loading import load
from games.gin.cards import DECK, Card, cards_in
from games.gin.moves import LOG_BIG_GIN, LOG_DRAW, LOG_KNOCK, LOG_PASS, LOG_TAKE, LOGGED, Move, read_log
from games.gin.rules import Rules
from games.gin.scoring import Outcome
from games.gin.showdown import LayOff, Spread
from games.gin.view import ME, OPPONENT, Phase, View

_CARDS = {card.text: card for card in DECK}
_CODES = {(move.do, move.card and move.card.text): code for code, move in enumerate(LOGGED)}
_SEATS = {"you": ME, "opponent": OPPONENT, None: None}

Message = dict[str, Any]


class Seat:
    """What the bot knows. Each method takes the message of its name, and returns the reply if one is due."""

    def __init__(self, kind: type[Bot]) -> None:
        random.seed(0)
        self.bot = create(kind)
        self.log = bytearray()

    def hello(self, message: Message) -> bytes:
        self.rules = Rules.from_dict(message["rules"])
        return _line({"protocol": 1, "results": type(self.bot).end_hand is not Bot.end_hand})

    def game(self, message: Message) -> None:
        reseed(self.bot, message["seed"])
        # So that a duel repeats exactly even if the bot uses the shared generators.
        random.seed(message["seed"])
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(message["seed"] % 2**32)

    def deal(self, message: Message) -> None:
        self.hand = sum([_CARDS[text].bit for text in message["hand"]])
        self.upcard = _CARDS[message["upcard"]]
        self.is_dealer, self.knock_limit = message["dealer"], message["knock_limit"]
        self.scores = (message["scores"][0], message["scores"][1])
        self.deadline = process_time() + message["time_left"]
        self.pile, self.stock = [self.upcard], 31
        self.log.clear()
        self.bot.start_hand(self._view("offer" if self.rules.opening == "offer" else "draw"))

    def opponent(self, message: Message) -> None:
        self._note(_CODES[message["do"], message.get("card")])

    def offer(self, message: Message) -> bytes:
        move = choose_move(self.bot, self._view("offer"))
        if move.do == "pass":
            self.log.append(LOG_PASS)
        return _reply(move)

    def draw(self, message: Message) -> bytes:
        return _reply(choose_move(self.bot, self._view("draw")))

    def discard(self, message: Message) -> bytes:
        card = _CARDS[message["card"]]
        self.hand |= card.bit
        if message["source"] == "stock":
            self._note(LOG_DRAW)
            move = choose_move(self.bot, self._view("discard", drawn=card))
        else:
            self._note(LOG_TAKE + card.index)
            move = choose_move(self.bot, self._view("discard", taken=card))
        if move.card:
            self.hand ^= move.card.bit
            self._note(move.card.index + (LOG_KNOCK if move.do == "knock" else 0))
        else:
            self._note(LOG_BIG_GIN)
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
                read_log(self.log, first=OPPONENT if self.is_dealer else ME),
            )
        )

    def sync(self, message: Message) -> bytes:
        return b"{}\n"

    def _note(self, code: int) -> None:
        self.log.append(code)
        if code < LOG_TAKE:
            self.pile.append(DECK[code % 52])
        elif code < LOG_DRAW:
            self.pile.pop()
        elif code == LOG_DRAW:
            self.stock -= 1

    def _view(self, phase: Phase, taken: Card | None = None, drawn: Card | None = None) -> View:
        return View(
            phase,
            self.hand,
            self.pile[-1] if self.pile else None,
            taken,
            drawn,
            self.stock,
            bytes(self.log),
            self.is_dealer,
            self.upcard,
            self.knock_limit,
            self.rules,
            self.scores,
            self.deadline,
        )


def _spread(fields: Message) -> Spread:
    return Spread(
        tuple(tuple(_CARDS[text] for text in meld) for meld in fields["melds"]),
        tuple(LayOff(_CARDS[each["card"]], each["meld"]) for each in fields["lay_offs"]),
        tuple(_CARDS[text] for text in fields["deadwood_cards"]),
        fields["deadwood"],
    )


def _line(fields: Message) -> bytes:
    return json.dumps(fields).encode() + b"\n"


@lru_cache(maxsize=256)
def _reply(move: Move) -> bytes:
    fields: Message = {"do": move.do}
    if move.card:
        fields["card"] = move.card.text
    if move.melds:
        fields["melds"] = [[card.text for card in cards_in(meld)] for meld in move.melds]
    return _line(fields)


def main(entry: str) -> int:
    # The protocol moves to descriptors of its own, where neither print() nor input() can reach it.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        seat = Seat(load(entry))

        @lru_cache(maxsize=512)  # Nearly all messages are one of a few hundred that name a single card.
        def read(line: bytes) -> tuple[Callable[[Message], bytes | None], Message]:
            message = json.loads(line.decode())
            return getattr(seat, message["type"]), message

        for line in questions:
            handle, message = read(line)
            if reply := handle(message):
                sys.stderr.flush()
                os.write(answers, reply)
    except BotError as error:
        print(f"BotError: {error}", flush=True)
        return 1
    except Exception as error:
        _print_traceback(error)
        return 1
    return 0


def _print_traceback(error: Exception) -> None:
    """From the author's first frame on: ours would only bury it."""
    import traceback

    frames, ours = error.__traceback__, os.path.dirname(__file__)  # noqa: PTH120
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.stderr.flush()
