"""The players that the referee can seat: a house bot or an author's class, in the referee's process, and a program."""

from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import process_time, thread_time
from typing import Protocol

from upcard_kit import shared_random
from upcard_kit.arena import protocol
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.process import BotProcess
from upcard_kit.arena.programs import Command, Program
from upcard_kit.bot import Bot, HandResult, choose_move, create, reseed, with_parameters
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import DRAW, Move, read_log
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import ME, OPPONENT
from upcard_kit.house import house_bot

Scores = tuple[int, int]
"""Both players' points, with this player's first."""


class Player(Protocol):
    """A seated bot. Once a method raises `BotFault`, only `take_log`, `cpu_used` and `close` are called."""

    log: bytearray
    """True when `take_log` has something to give."""

    def start_game(self, seed: int) -> None: ...
    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None: ...
    def move(self, hand: Hand) -> Move: ...
    def end_hand(self, hand: Hand, scores: Scores) -> None: ...
    def end_game(self) -> None: ...
    def take_log(self) -> str: ...
    def cpu_used(self) -> float: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Contestant:
    """A bot that can be started any number of times. `source` is a package's program, a command line, a class or a
    house bot's name."""

    source: Program | Command | type[Bot] | str
    sandboxed: bool = True
    parameters: Mapping[str, object] = field(default_factory=dict)
    folder: Path = Path()
    """The working directory of a command line, or of a class while it is instantiated, as in the sandbox."""

    def start(self, rules: Rules, limits: Limits, heartbeat: Callable[[], object]) -> Player:
        if isinstance(self.source, str):
            return HousePlayer(with_parameters(house_bot(self.source), self.parameters))
        if isinstance(self.source, type):
            with chdir(self.folder):
                return ClassPlayer(with_parameters(self.source, self.parameters), limits)
        if isinstance(self.source, Command):
            # A script sleeps while the processes that it starts think, so it may sleep as long as it may think.
            limits = replace(limits, wall_seconds=max(limits.wall_seconds, limits.cpu_seconds))
            program = Program(self.folder, "executable", self.source.argv[0], local=True)
            process = BotProcess(program, limits, self.sandboxed, heartbeat, command=self.source)
        else:
            process = BotProcess(self.source, limits, self.sandboxed, heartbeat)
        return ProgramPlayer(process, rules, self.parameters)


class HousePlayer:
    """A house bot in the referee's process. It needs no sandbox, and like any bot it sees only its view."""

    def __init__(self, kind: type[Bot]) -> None:
        self.log = bytearray()
        self._bot = create(kind)
        self._started = thread_time()

    def at_table(self, number: int) -> "HousePlayer":
        return HousePlayer(type(self._bot))

    def start_game(self, seed: int) -> None:
        reseed(self._bot, seed)

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        self._seat, self._scores = seat, scores

    def move(self, hand: Hand) -> Move:
        return choose_move(self._bot, hand.view(self._seat, self._scores))

    def end_hand(self, hand: Hand, scores: Scores) -> None:
        pass

    def end_game(self) -> None:
        pass

    def take_log(self) -> str:
        return ""

    def cpu_used(self) -> float:
        return thread_time() - self._started

    def close(self) -> None:
        pass


class ClassPlayer(HousePlayer):
    """An author's class, told all that the runner would tell it. Its clock runs but never forfeits, and what it
    raises is not caught, so that a debugger can be used."""

    def __init__(self, kind: type[Bot], limits: Limits) -> None:
        shared_random.load_numpy_generator()
        shared_random.seed(0)
        super().__init__(kind)
        self._allowed = limits.cpu_seconds

    def start_game(self, seed: int) -> None:
        super().start_game(seed)
        shared_random.seed(seed)
        self._left = self._allowed

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        super().start_hand(hand, seat, scores)
        self._bot.start_hand(hand.view(seat, scores, process_time() + self._left))

    def move(self, hand: Hand) -> Move:
        deadline = process_time() + self._left
        move = choose_move(self._bot, hand.view(self._seat, self._scores, deadline))
        self._left = deadline - process_time()
        return move

    def end_hand(self, hand: Hand, scores: Scores) -> None:
        seat, score = self._seat, hand.score
        who = {seat: ME, 1 - seat: OPPONENT, None: None}
        outcome = (score.outcome, who[hand.facts.knocker], who[score.winner], score.points)
        history = read_log(hand.log, first=OPPONENT if hand.dealer == seat else ME)
        self._bot.end_hand(HandResult(*outcome, hand.spread(seat), hand.spread(1 - seat), scores, history))


class Briefing:
    """Builds a program's messages for one table. News goes with the next question, so a decision is one write."""

    def __init__(self, process: BotProcess, greeting: protocol.Greeting, heading: bytes = b"") -> None:
        self.wants_results, self._wants_view = greeting.results, greeting.view
        self._process = process
        self._news = self._heading = heading

    def start_game(self, seed: int) -> None:
        self._news += protocol.message("game", seed=seed)

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        self._seat, self._scores, self._told = seat, scores, 0
        self._news += protocol.deal(hand, seat, scores, self._process.cpu_left())

    def question(self, hand: Hand) -> bytes | None:
        """Return the pending news and the next question, or None if the bot has no choice but to draw."""
        news = self._news
        for code in hand.log[self._told :]:
            news += protocol.OPPONENT[code]
        self._told = len(hand.log) + 1  # It knows its own move.
        if hand.drawn:
            question = protocol.DREW[hand.drawn.index]
        elif hand.taken:
            question = protocol.TOOK[hand.taken.index]
        elif hand.phase == "stock":
            self._news = news
            return None
        else:
            question = (protocol.DRAW if hand.phase == "draw" else protocol.OFFER)[hand.pile[-1].index]
        if self._wants_view:
            question = protocol.with_view(question, hand, self._scores, self._process.cpu_left())
        self._news = self._heading
        return news + question

    def end_hand(self, hand: Hand, scores: Scores) -> None:
        if self.wants_results:
            self._news += b"".join([protocol.OPPONENT[code] for code in hand.log[self._told :]])
            self._news += protocol.result(hand, self._seat, scores)

    def sync(self) -> bytes:
        news, self._news = self._news, self._heading
        return news + protocol.SYNC


class ProgramPlayer:
    """A bot in a process of its own, which is spoken to by the protocol."""

    def __init__(self, process: BotProcess, rules: Rules, parameters: Mapping[str, object]) -> None:
        self.process, self.log = process, process.log
        self.cpu_used, self.close = process.cpu_used, process.close
        self.tables = 1
        """How many games it will play at once."""
        self._greeted = self._logs = False
        self._parameters, self._greeting = parameters, protocol.Greeting()
        process.send(protocol.hello(rules, parameters))

    def at_table(self, number: int) -> Briefing:
        return Briefing(self.process, self._greeting, protocol.TABLE[number])

    def start_game(self, seed: int) -> None:
        if not self._greeted:
            self._greeting = protocol.read_greeting(self.process.receive(), self._parameters)
            self._briefing, self.tables = Briefing(self.process, self._greeting), self._greeting.tables
            self._greeted = True
        self.process.start_clock()
        self._briefing.start_game(seed)

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        self._briefing.start_hand(hand, seat, scores)

    def move(self, hand: Hand) -> Move:
        question = self._briefing.question(hand)
        return protocol.read_answer(self.process.ask(question)) if question else DRAW

    def end_hand(self, hand: Hand, scores: Scores) -> None:
        self._briefing.end_hand(hand, scores)
        if self._briefing.wants_results and self._logs:  # What it prints about this hand belongs beside this hand.
            self._sync()

    def end_game(self) -> None:
        self._sync()
        self.process.check_clock()

    def take_log(self) -> str:
        self._logs = True
        return self.process.take_log()

    def _sync(self) -> None:
        protocol.read_reply(self.process.ask(self._briefing.sync()))
