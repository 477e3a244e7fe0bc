"""The players that the referee can seat: a house bot or an author's class, in the referee's process, and a program."""

from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import process_time, thread_time
from typing import Protocol

from upcard_kit import shared_random
from upcard_kit.arena import protocol
from upcard_kit.arena.briefings import Briefing, JsonBriefing, PackedBriefing, Scores
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.process import BotProcess
from upcard_kit.arena.programs import Command, Program
from upcard_kit.bot import Bot, HandResult, choose_move, create, reseed, with_parameters
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import DRAW, Move, read_log
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import ME, OPPONENT
from upcard_kit.house import house_bot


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

    def at_table(self, number: int | None) -> Briefing:
        kind = PackedBriefing if self._greeting.packed else JsonBriefing
        return kind(self.process, self._greeting, number)

    def start_game(self, seed: int) -> None:
        if not self._greeted:
            self._greeting = protocol.read_greeting(self.process.receive(), self._parameters)
            self._briefing, self.tables = self.at_table(None), self._greeting.tables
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
