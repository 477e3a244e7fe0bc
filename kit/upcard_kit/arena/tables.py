"""Play several games at once between bots that allow it. All the questions that wait for one bot go in one exchange.

A game that has begun is always played out or forfeited. Were it ever dropped, to be played again, a bot
could stall to be rid of a bad start. So the referee seats only as many as the last games show to be safe.
"""

from collections.abc import Generator, Sequence
from time import monotonic

from upcard_kit.arena import protocol
from upcard_kit.arena.briefings import Briefing
from upcard_kit.arena.faults import BotFault
from upcard_kit.arena.players import ClassPlayer, ProgramPlayer
from upcard_kit.arena.referee import GameRecord, Referee, illegal
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import DRAW
from upcard_kit.gin.packing import pack

SAFE_SHARE = 0.5
"""The share of one game's clock that a whole sitting should need. Its pooled clock is up to eight times that."""
ELSEWHERE = "Your bot faulted in game"

Question = tuple[int, bytes]
"""A seat, and the lines to send to its program."""


class GameInPlay:
    """One of the games that are played at once. `steps` runs it until it needs a program's answer."""

    def __init__(self, referee: Referee, place: int, number: int) -> None:
        self.place, self._referee = place, referee
        self.game = referee.new_game(number)
        self.record = GameRecord(number, self.game.first_dealer, self.game.hands)
        self.seats = [referee.players[seat].at_table(place) for seat in (0, 1)]  # type: ignore[attr-defined]
        self.steps = self._play()

    def _play(self) -> Generator[Question, bytes, None]:
        game, seats = self.game, self.seats
        questions = [player.question if isinstance(player, Briefing) else None for player in seats]
        read, play = protocol.read_answer, game.play
        for seat, player in enumerate(seats):
            player.start_game(game.seed.for_bot(game.number, seat))
        while not game.over:
            self._referee.heartbeat()
            hand = game.deal() if game.hands else game.hand
            for seat, player in enumerate(seats):
                player.start_hand(hand, seat, game.points_of(seat))
            while hand.phase != "over":
                seat = hand.to_move
                if not (ask := questions[seat]):
                    move = seats[seat].move(hand)
                elif question := ask(hand):
                    move = read((yield seat, question))
                else:
                    move = DRAW
                try:
                    play(move)
                except IllegalMove as error:
                    raise BotFault(illegal(hand, move, error)) from None
            self.record.moves.append(pack(hand))
            yield from self._end_hand(hand)
        self.record.stopped = game.stopped

    def _end_hand(self, hand: Hand) -> Generator[Question, bytes, None]:
        for seat, player in enumerate(self.seats):
            player.end_hand(hand, self.game.points_of(seat))
            # What it prints about this hand belongs beside this hand.
            if isinstance(player, Briefing) and (self.game.over or (player.wants_results and self.record.logs[seat])):
                protocol.read_reply((yield seat, player.sync()))


class MultiTableReferee(Referee):
    """A referee that can play several games at once. The first game of a bot's process is always played alone."""

    _seconds_a_game = 1.0
    _last_seated = 1

    def capacity(self, seconds: float) -> int:
        """How many games to play next, if they should be over in so many seconds."""
        players = self.players.values()
        programs = [player for player in players if isinstance(player, ProgramPlayer)]
        if len(players) < 2 or not programs or any(isinstance(player, ClassPlayer) for player in players):
            return 1
        share = max(program.process.share_used() for program in programs) / self._last_seated
        allowed = min(program.tables for program in programs)
        return int(max(1, min(allowed, SAFE_SHARE / max(share, 1e-9), seconds / self._seconds_a_game)))

    def play_games(self, numbers: Sequence[int]) -> list[GameRecord]:
        """Play these games and return them as they ended. Forfeits come last, led by the game that had the fault."""
        began = monotonic()
        games = self._play_together(numbers) if len(numbers) > 1 else [self.play_game(numbers[0])]
        self._seconds_a_game, self._last_seated = (monotonic() - began) / len(games), len(games)
        return games

    def _play_together(self, numbers: Sequence[int]) -> list[GameRecord]:
        processes = {seat: player.process for seat, player in self.players.items() if isinstance(player, ProgramPlayer)}
        for process in processes.values():
            process.start_clock(len(numbers))
        tables = [GameInPlay(self, place, number) for place, number in enumerate(numbers)]
        waiting: tuple[dict[GameInPlay, bytes], ...] = ({}, {})
        ended: list[GameRecord] = []
        for table in tables:
            seat, question = next(table.steps)
            waiting[seat][table] = question
        while waiting[0] or waiting[1]:
            # Asking whoever has more to answer brings the tables into step, and keeps the exchanges full.
            asking = int(len(waiting[1]) > len(waiting[0]))
            process, asked, culprit = processes[asking], waiting[asking].copy(), None
            waiting[asking].clear()
            try:
                answers = process.ask_many(b"".join(asked.values()) + protocol.OVER, len(asked))
                self._keep_logs(tables, asking)
                for culprit, answer in zip(asked, answers, strict=True):
                    try:
                        seat, question = culprit.steps.send(answer)
                        waiting[seat][culprit] = question
                    except StopIteration:
                        process.check_clock()
                        ended.append(culprit.record)
            except BotFault as fault:
                process.close()
                self._keep_logs(tables, asking)
                del self.players[asking]
                in_play = [table for table in tables if table.record not in ended]
                if not culprit and (place := process.logs.last_table) is not None and tables[place] in asked:
                    culprit = tables[place]
                return ended + _forfeit(in_play, asking, fault.reason, culprit)
        return ended

    def _keep_logs(self, tables: list[GameInPlay], seat: int) -> None:
        player = self.players[seat]
        assert isinstance(player, ProgramPlayer)
        for place, text in player.process.logs.take_tables():
            tables[place].record.keep_log(seat, tables[place].game.hand, text)


def _forfeit(tables: list[GameInPlay], seat: int, reason: str, culprit: GameInPlay | None) -> list[GameRecord]:
    for table in tables:
        if table is culprit or len(tables) == 1:
            told = reason
        elif culprit:
            told = f"{ELSEWHERE} {culprit.record.number}, which forfeits every game in play. {reason}"
        else:
            told = f"{reason} A fault forfeits every game in play."
        table.record.forfeited(seat, table.game.hand, told)
    return [table.record for table in sorted(tables, key=lambda table: table is not culprit)]
