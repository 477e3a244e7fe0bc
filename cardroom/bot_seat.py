"""An uploaded bot at a table, played by a worker in the sandbox.

The worker keeps the bot running between moves, unless other work waits or the person has gone quiet. Whoever has the
table next plays the game so far through a new process, so that the bot knows all that it knew. A bot that
then chooses other moves goes on without its memory. `cardroom.ratings` says what that game counts for.
"""

import time
from collections.abc import Iterator
from contextlib import closing, suppress

from django.conf import settings

from bots.jobs import package_cache
from bots.models import Contest
from cardroom import play
from cardroom.models import BotSeat, Table
from cardroom.play import BOT
from jobs import leases, queue
from jobs.attempts import attempt
from upcard_kit.arena.faults import BotFault, PackageError
from upcard_kit.arena.players import Player
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import BYTE, LOG_DRAW, LOG_KNOCK, Move
from upcard_kit.gin.packing import pack, replay_steps

LOOK_EVERY = 0.1
QUIET_SECONDS = 120
PROMPT_SECONDS = 30
"""If other people's work takes the worker before a person has thought for this long, the restart is not their doing."""
LONGEST_SITTING = 1800
LOG_KEPT = 100_000


class _Diverged(Exception):
    """Shown the same game again, the bot chose another move."""


def host(lease: leases.Lease[BotSeat]) -> None:
    with attempt(lease, table=lease.job.table_id):
        table = Table.objects.get(pk=lease.job.table_id)
        assert table.version is not None
        limits = Contest().within_quotas().limits
        lease.allow(LONGEST_SITTING + limits.longest_game)
        try:
            contestant = package_cache.contestant(table.version, lease.heartbeat)
        except PackageError:
            if table.version.file_id:  # It passed its trial, so it is this machine that cannot install it.
                raise
            _end(table, Table.Ending.CALLED_OFF)
            return
        for remembers in (True, False):
            with suppress(_Diverged), closing(contestant.start(table.rules, limits, lease.heartbeat)) as player:
                _BotProcess(lease, player, remembers).play(table)
                break
            BotSeat.objects.filter(pk=lease.job.pk).update(forgot=True)
        lease.hand_back()


class _BotProcess:
    """One process of the bot. Unless it `remembers`, it is dealt its present cards as though the hand began there."""

    def __init__(self, lease: leases.Lease[BotSeat], player: Player, remembers: bool) -> None:
        self.lease, self.player, self.remembers = lease, player, remembers
        self.number, self.points, self.made = 1, [0, 0], -1
        """The hand that the bot is in, the points before it, and how many of its moves it has been through."""
        self.hidden, self.instead = 0, b""
        """How many of that hand's moves it is not told, and what it is told in their place."""
        self.printed: list[tuple[int, int, str]] = []

    def play(self, table: Table) -> None:
        try:
            self.player.start_game(table.deal_seed.for_bot(1, BOT))
            if not self.remembers:
                self._join_late(table)
            self._catch_up(table)
            self._note_delay(False)
            if table.answered.get(str(BOT)):
                self.player.take_log()  # It has printed all that before.
                self.printed = []
            while not table.over:
                if table.turn == BOT:
                    self._take_turn(table)
                elif not self._wait(table):
                    return
                self._catch_up(table := play.reread(table))
            self.player.end_game()
        except BotFault as fault:
            self.player.close()
            reason = f"Hand {self.number}: {fault.reason}"
            BotSeat.objects.filter(pk=self.lease.job.pk, lease=self.lease.job.lease).update(fault=reason[:5000])
            _end(table, Table.Ending.FAULT, 1 - BOT)
        self._keep_log()

    def _take_turn(self, table: Table) -> None:
        """A draw is stored with its discard, so that a bot is never found in the middle of a turn."""
        hand, moves = table.game.hand.copy(), []
        while hand.to_move == BOT and not hand.over:
            moves.append(move := self.player.move(self._as_told(hand)))
            self._note_log()
            try:
                hand.play(move)
            except IllegalMove as error:
                raise BotFault(f'Your bot played "{move}", which is illegal. {error}') from None
            self.made += 1
        table.answered[str(BOT)] = f"{table.moment} {moves[-1]}"
        try:
            play.play(table, moves)
        except play.Stale:
            raise leases.LeaseLost from None  # The person has resigned, or another worker has moved for it.
        self._keep_log()

    def _wait(self, table: Table) -> bool:
        """For the person's move. False when the worker is better used elsewhere."""
        began = asked = time.monotonic()
        while Table.objects.filter(pk=table.pk, moment=table.moment).exists():
            self.lease.heartbeat()
            if (now := time.monotonic()) - began > QUIET_SECONDS or self.lease.seconds > LONGEST_SITTING:
                self._note_delay(True)
                return False
            if self.lease.seconds > settings.UPCARD_BLOCK_SECONDS and (asked == began or now - asked > 1):
                asked = now
                if queue.waiting():
                    person = table.sitters[0].user_id
                    self._note_delay(now - began > PROMPT_SECONDS or bool(person and queue.waiting(account=person)))
                    return False
            time.sleep(LOOK_EVERY)
        return True

    def _note_delay(self, kept_waiting: bool) -> None:
        """Once the bot has lost its memory, the cause of that restart stands."""
        BotSeat.objects.filter(pk=self.lease.job.pk, forgot=False).update(kept_waiting=kept_waiting)

    def _catch_up(self, table: Table) -> None:
        """Take the bot through whatever has been played that it has not seen."""
        for packed in self._hands(table):
            steps = [hand.copy() for hand in replay_steps(packed, table.rules)]
            if self.made < 0:
                self.player.start_hand(steps[0], BOT, self._scores)
                self.made = 0
            for before, after in zip(steps[self.made :], steps[self.made + 1 :], strict=False):
                if before.to_move == BOT:
                    self._repeat(before, after)
                self.made += 1
            if (last := steps[-1]).over:
                self.points[last.score.winner or 0] += last.score.points
                self.player.end_hand(self._as_told(last), self._scores)
                self._note_log()
                self.number, self.made, self.hidden, self.instead = self.number + 1, -1, 0, b""

    def _repeat(self, before: Hand, after: Hand) -> None:
        _, do, card = after.history[-1]
        again: Move = self.player.move(before)
        if again.do != do or (do in ("discard", "knock") and again.card is not card):
            raise _Diverged

    def _hands(self, table: Table) -> Iterator[bytes]:
        ended = len(table.game.hands)
        if self.number <= ended:
            yield from map(
                bytes, table.hands.filter(number__range=(self.number, ended)).values_list("moves", flat=True)
            )
        if not table.game.hand.over:
            yield pack(table.game.hand)

    def _join_late(self, table: Table) -> None:
        game, log = table.game, table.game.hand.log
        self.number, self.points = len(game.hands) + 1, list(game.points)
        if any(seat == BOT for seat, _, _ in game.hand.history):
            self.made = self.hidden = len(log)
            self.instead = BYTE[LOG_DRAW] + log[-1:] if log[-1] < LOG_KNOCK else b""
            self.player.start_hand(self._as_told(game.hand), BOT, self._scores)

    def _as_told(self, hand: Hand) -> Hand:
        if not self.hidden:
            return hand
        told = hand.copy()
        told.log, told.dealer = self.instead + hand.log[self.hidden :], BOT if self.instead else hand.dealer
        return told

    @property
    def _scores(self) -> tuple[int, int]:
        return self.points[BOT], self.points[1 - BOT]

    def _note_log(self) -> None:
        if self.player.log:
            self.printed.append((self.number, self.made, self.player.take_log()))

    def _keep_log(self) -> None:
        self._note_log()
        job = self.lease.job
        if self.printed and sum(len(text) for _, _, text in job.log) < LOG_KEPT:
            job.log += self.printed
            BotSeat.objects.filter(pk=job.pk, lease=job.lease).update(log=job.log)
        self.printed = []


def _end(table: Table, ending: str, winner: int | None = None) -> None:
    while not (table := play.reread(table)).over:
        with suppress(play.Stale):
            play.end(table, ending, winner)
