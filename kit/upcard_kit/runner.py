"""A Python bot's side of the protocol: it keeps a `Seat` and an instance of the bot for each table.

Its greeting asks for deals and questions as `packed_views`. All other messages, and its replies, are JSON.
"""

from __future__ import annotations

import json
import os
import sys
from binascii import a2b_base64
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from upcard_kit import shared_random
from upcard_kit.bot import Bot, BotError, choose_move, create, has_big_gin, reseed, with_parameters
from upcard_kit.gin.moves import BIG_GIN, Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import View
from upcard_kit.loader import load
from upcard_kit.packed_views import ALONE, DEAL, read_deal, read_question
from upcard_kit.seat import Message, Seat, reply

_JSON = ord("{")
_parse = lru_cache(maxsize=128)(json.loads)
"""Most messages are `over`, `sync` or one table's heading."""


class Runner:
    def __init__(self, entry: str, answers: int) -> None:
        self._generators = shared_random.TableStates(entry)
        self._kind, self._answers = load(entry), answers
        self._seats: dict[int, Seat] = {}
        self._table = self._logging_for = 0
        self._many = self._batches = False
        """Whether this exchange is for several tables; whether their views can go to one call of a policy."""
        self._replies: list[bytes] = []
        self._batch: list[tuple[int, int, View]] = []
        """Each view's place in the replies, and its table."""

    def serve(self, lines: Iterable[bytes]) -> None:
        replies = self._replies
        for line in lines:
            if line[0] == _JSON:
                message = _parse(line)
                if handle := _HANDLERS.get(message["type"]):  # A bot is to ignore news that it does not know.
                    handle(self, message)
                continue
            record = a2b_base64(line)
            kind, table = record[0], record[1]
            seat = self._seat if table == ALONE else self._turn_to(table)
            if kind == DEAL:
                seat.start_hand(read_deal(record, self._rules))
                continue
            view = read_question(record, seat.terms)
            if table == ALONE:
                self._send(reply(choose_move(seat.bot, view)))
            elif self._batches:
                self._batch.append((len(replies), table, view))
                replies.append(b"")
            else:
                replies.append(reply(choose_move(seat.bot, view)))

    def hello(self, message: Message) -> None:
        self._kind = kind = with_parameters(self._kind, message.get("parameters", {}))
        self._rules = Rules.from_dict(message["rules"])
        self._seat = self._new_seat()
        greeting: Message = {"protocol": 1, "view": "packed", "results": kind.end_hand is not Bot.end_hand}
        if type(tables := getattr(kind, "tables", None)) is int and tables > 1:
            greeting["tables"] = tables
            self._batches = _is_only_a_policy(kind)
            self._label_the_log()
        self._send(json.dumps(greeting).encode() + b"\n")

    def game(self, message: Message) -> None:
        self._generators.start_game(self._table, message["seed"])
        reseed(self._seat.bot, message["seed"])

    def result(self, message: Message) -> None:
        self._seat.end_hand(message)

    def sync(self, message: Message) -> None:
        (self._replies.append if self._many else self._send)(b"{}\n")

    def table(self, message: Message) -> None:
        self._turn_to(message["number"])

    def over(self, message: Message) -> None:
        if self._batch:
            for (place, _, _), move in zip(self._batch, self._moves(), strict=True):
                self._replies[place] = reply(move)
            self._batch.clear()
        self._send(b"".join(self._replies))
        self._replies.clear()
        self._many, self._table, self._seat, self._logging_for = False, 0, self._seats[0], -1
        if not self._batches:
            self._generators.switch_to(0)

    def _turn_to(self, table: int) -> Seat:
        self._many, self._table = True, table
        if not self._batches:
            self._generators.switch_to(table)
        self._seat = seat = self._seats.get(table) or self._new_seat()
        return seat

    def _new_seat(self) -> Seat:
        self._generators.switch_to(self._table)
        shared_random.seed(0)
        self._seats[self._table] = seat = Seat(create(self._kind))
        return seat

    def _moves(self) -> list[Move]:
        """Ask the policy for the whole batch. If it uses random numbers, ask again table by table, now and later."""
        views = [view for _, _, view in self._batch]
        bot: Any = self._seat.bot
        before = shared_random.snapshot(bot.random)
        moves: list[Move] = bot.moves(views)
        if shared_random.snapshot(bot.random) == before:
            if self._rules.big_gin_bonus is None:
                return moves
            return [BIG_GIN if has_big_gin(view) else move for view, move in zip(views, moves, strict=True)]
        reseed(bot, bot.seed)  # No generator had been used in these games before this batch.
        self._generators.rewind()
        self._batches, moves = False, []
        for _, table, view in self._batch:
            moves.append(choose_move(self._turn_to(table).bot, view))
        return moves

    def _send(self, replies: bytes) -> None:
        sys.stderr.flush()
        os.write(self._answers, replies)

    def _label_the_log(self) -> None:
        """Mark each table's output in the log. This wraps `write`, as the bot's loggers may hold the stream."""
        log, write = sys.stderr, sys.stderr.write

        def labelled(text: str) -> int:
            if self._many and self._logging_for != self._table:
                log.flush()
                os.write(2, b"\x1e%d\n" % self._table)
                self._logging_for = self._table
            return write(text)

        self._logging_for = -1
        log.write = labelled  # type: ignore[method-assign]


_HANDLERS: dict[str, Callable[[Runner, Message], None]] = {
    kind: getattr(Runner, kind) for kind in ("hello", "game", "result", "sync", "table", "over")
}


def _is_only_a_policy(kind: type[Bot]) -> bool:
    """Whether the bot can be batched: a `PolicyBot` that overrides no method of `Bot` that might keep state."""
    # `PolicyBot` is found by its module's name, because importing it would load NumPy for every bot.
    policy_bot = next((base for base in kind.__mro__ if base.__module__ == "upcard_kit.policy"), None)
    if policy_bot is None:
        return False
    methods = [name for name in vars(Bot) if not name.startswith("_")]
    return all(getattr(kind, name) is getattr(policy_bot, name) for name in methods)


def main(entry: str, prelude: str = "") -> int:
    # The protocol moves to descriptors of its own, where neither print() nor input() can reach it.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        exec(prelude, {"entry": entry})
        Runner(entry, answers).serve(questions)
    except BotError as error:
        print(f"BotError: {error}", flush=True)
        return 1
    except Exception as error:
        _print_traceback(error)
        return 1
    return 0


def _print_traceback(error: Exception) -> None:
    """Print a traceback that starts at the author's first frame, without the runner's own."""
    import traceback

    frames, ours = error.__traceback__, os.path.dirname(__file__)  # noqa: PTH120
    while frames and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.stderr.flush()
