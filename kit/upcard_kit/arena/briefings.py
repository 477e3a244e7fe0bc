"""Build a program's messages for one table. News goes with the next question, so a decision is one write."""

from abc import ABC, abstractmethod

from upcard_kit import packed_views
from upcard_kit.arena import protocol
from upcard_kit.arena.process import BotProcess
from upcard_kit.gin.hand import Hand

Scores = tuple[int, int]
"""Both players' points, with this player's first."""


class Briefing(ABC):
    """`table` is None while the program plays one game alone."""

    def __init__(self, process: BotProcess, greeting: protocol.Greeting, table: int | None) -> None:
        self.wants_results, self._wants_view = greeting.results, greeting.view
        self._process = process
        self._table = packed_views.ALONE if table is None else table
        self._news = self._heading = b"" if table is None else protocol.TABLE[table]

    def start_game(self, seed: int) -> None:
        self._news += protocol.message("game", seed=seed)

    @abstractmethod
    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None: ...

    @abstractmethod
    def question(self, hand: Hand) -> bytes | None:
        """Return the pending news and the next question, or None if the bot has no choice but to draw."""

    @abstractmethod
    def end_hand(self, hand: Hand, scores: Scores) -> None: ...

    @abstractmethod
    def sync(self) -> bytes:
        """Return the pending news, and a question that only shows that the bot has read it."""


class JsonBriefing(Briefing):
    """Speaks the documented protocol."""

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        self._seat, self._scores, self._told = seat, scores, 0
        self._news += protocol.deal(hand, seat, scores, self._process.cpu_left())

    def question(self, hand: Hand) -> bytes | None:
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


class PackedBriefing(Briefing):
    """Speaks to the kit's own runner. Deals and questions are packed, and name their table, so they need no heading."""

    def start_hand(self, hand: Hand, seat: int, scores: Scores) -> None:
        self._seat = seat
        self._news += packed_views.write_deal(self._table, hand, seat, scores, self._process.cpu_left())

    def question(self, hand: Hand) -> bytes | None:
        if hand.phase == "stock":
            return None
        news, self._news = self._news, b""
        return news + packed_views.write_question(self._table, hand)

    def end_hand(self, hand: Hand, scores: Scores) -> None:
        if self.wants_results:
            self._news += self._heading + protocol.result(hand, self._seat, scores, log=hand.log.hex())

    def sync(self) -> bytes:
        news, self._news = self._news, b""
        return news + self._heading + protocol.SYNC
