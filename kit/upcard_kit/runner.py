"""A Python bot's side of the protocol: it follows the hand from the referee's messages and asks the bot."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from time import process_time
from typing import Any

from upcard_kit import first_release
from upcard_kit.bot import Bot, BotError, HandResult, choose_move, create, reseed, reseed_shared, with_parameters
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
from upcard_kit.gin.view import ME, OPPONENT, Layout, Phase
from upcard_kit.loading import load

_CARDS = {card.text: card for card in DECK}
_CODES = {(move.do, move.card and move.card.text): code for code, move in enumerate(LOGGED)}
_SEATS = {"you": ME, "opponent": OPPONENT, None: None}
_BLANKS = [DECK[0]] * 31
"""A stock of which only the size is known."""
_TYPES = ("hello", "game", "deal", "opponent", "offer", "draw", "discard", "result", "sync")

Message = dict[str, Any]


class Seat:
    """What the bot knows. Each method takes the message of its name, and returns the reply if one is due."""

    def __init__(self, kind: type[Bot]) -> None:
        self.kind = kind

    def hello(self, message: Message) -> bytes:
        reseed_shared(0)
        self.bot = create(with_parameters(self.kind, message.get("parameters", {})))
        self.rules = Rules.from_dict(message["rules"])
        return _line({"protocol": 1, "results": type(self.bot).end_hand is not Bot.end_hand})

    def game(self, message: Message) -> None:
        reseed(self.bot, message["seed"])
        reseed_shared(message["seed"])

    def deal(self, message: Message) -> None:
        held = [sum([_CARDS[text].bit for text in message["hand"]]), 0]
        dealer = ME if message["dealer"] else OPPONENT
        self.cards = Layout(self.rules, dealer, held, _CARDS[message["upcard"]], _BLANKS[:])
        self.scores = (message["scores"][0], message["scores"][1])
        self.deadline = process_time() + message["time_left"]
        self.bot.start_hand(self.cards.view(ME, self.scores, self.deadline))

    def opponent(self, message: Message) -> None:
        cards, code = self.cards, _CODES[message["do"], message.get("card")]
        cards.log += BYTE[code]
        if code < LOG_TAKE:
            cards.pile.append(DECK[code % 52])
        elif code < LOG_DRAW:
            cards.pile.pop()
        elif code == LOG_DRAW:
            cards.stock.pop()

    def offer(self, message: Message) -> bytes:
        if self._choose("offer") is TAKE:
            return _TAKE
        self.cards.log += BYTE[LOG_PASS]
        return _PASS

    def draw(self, message: Message) -> bytes:
        return _TAKE if self._choose("draw") is TAKE else _DRAW

    def discard(self, message: Message) -> bytes:
        cards, got = self.cards, _CARDS[message["card"]]
        cards.held[ME] |= got.bit
        if message["source"] == "stock":
            cards.log += BYTE[LOG_DRAW]
            cards.stock.pop()
            move = self._choose("discard", None, got)
        else:
            cards.log += BYTE[LOG_TAKE + cards.pile.pop().index]
            move = self._choose("discard", got)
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

    def sync(self, message: Message) -> bytes:
        return b"{}\n"

    def _choose(self, phase: Phase, taken: Card | None = None, drawn: Card | None = None) -> Move:
        cards = self.cards
        cards.to_move, cards.phase, cards.taken, cards.drawn = ME, phase, taken, drawn
        return choose_move(self.bot, cards.view(ME, self.scores, self.deadline))


def _spread(fields: Message) -> Spread:
    return Spread(
        tuple(tuple(_CARDS[text] for text in meld) for meld in fields["melds"]),
        tuple(LayOff(_CARDS[each["card"]], each["meld"]) for each in fields["lay_offs"]),
        tuple(_CARDS[text] for text in fields["deadwood_cards"]),
        fields["deadwood"],
    )


def _line(fields: Message) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _reply(move: Move) -> bytes:
    fields: Message = {"do": move.do}
    if move.card:
        fields["card"] = move.card.text
    if move.melds:
        fields["melds"] = [[card.text for card in cards_in(meld)] for meld in move.melds]
    return _line(fields)


_TAKE, _DRAW, _PASS, *_DISCARDS = map(_reply, (TAKE, DRAW, PASS, *DISCARDS))


def main(entry: str) -> int:
    # The protocol moves to descriptors of its own, where neither print() nor input() can reach it.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        first_release.answer_to_old_names()
        seat = Seat(load(entry))

        @lru_cache(maxsize=512)  # Nearly all messages are one of a few hundred that name a single card.
        def read(line: bytes) -> tuple[Callable[[Message], bytes | None], Message]:
            message = json.loads(line.decode())
            # A later referee may send news of other types, which a bot is to ignore.
            return getattr(seat, message["type"]) if message["type"] in _TYPES else lambda news: None, message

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
