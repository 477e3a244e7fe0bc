"""Play games between two bots. Bot A has seat 0 in every game, whichever cards it is dealt."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from upcard_kit.arena.faults import BotFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant, Player
from upcard_kit.gin.cards import spell
from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import Move
from upcard_kit.gin.packing import pack
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import GameScore, HandFacts, score_game
from upcard_kit.gin.seeds import Seed


@dataclass(frozen=True)
class Terms:
    """All that a match's result depends on."""

    contestants: tuple[Contestant, Contestant]
    rules: Rules
    seed: Seed
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Forfeit:
    seat: int
    reason: str
    hand: int = 1
    move: int = 0
    """How many moves of that hand had been made."""
    moves: bytes | None = None
    """The packed moves of that hand so far, if it was in play."""


@dataclass
class GameRecord:
    number: int
    first_dealer: int
    hands: list[HandFacts] = field(default_factory=list)
    moves: list[bytes] = field(default_factory=list)
    stopped: bool = False
    forfeit: Forfeit | None = None
    logs: tuple[list[tuple[int, int, str]], ...] = field(default_factory=lambda: ([], []))
    """For each seat: the hand's number, how many moves had been made, and what the bot printed."""

    def score(self, rules: Rules) -> GameScore:
        forfeited_by = self.forfeit.seat if self.forfeit else None
        return score_game(self.hands, rules, stopped=self.stopped, forfeited_by=forfeited_by)

    def keep_log(self, seat: int, hand: Hand | None, text: str) -> None:
        self.logs[seat].append((*self._place(hand), text))

    def forfeited(self, seat: int, hand: Hand | None, reason: str) -> None:
        number, move = self._place(hand)
        if hand is None:
            where = "At the start"
        else:
            where = f"After hand {number}" if hand.over else f"Hand {number}, turn {hand.turns + 1}"
        unfinished = pack(hand) if hand and not hand.over else None
        self.stopped = False
        self.forfeit = Forfeit(seat, f"{where}: {reason[0].lower()}{reason[1:]}", number, move, unfinished)

    def _place(self, hand: Hand | None) -> tuple[int, int]:
        """The number of the hand on the table, and how many of its moves have been made."""
        return (len(self.hands) + (not hand.over), len(hand.log)) if hand else (1, 0)


class Referee:
    """Keeps two bots running from game to game, and starts one afresh after it has faulted.

    `heartbeat` is called at least once a hand and once a second. It may raise, to abandon play.
    """

    def __init__(self, terms: Terms, heartbeat: Callable[[], object] = lambda: None) -> None:
        self.terms, self.heartbeat = terms, heartbeat
        self.players: dict[int, Player] = {}
        self._asking = 0
        self._hand: Hand | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        while self.players:
            self.players.popitem()[1].close()

    def new_game(self, number: int) -> Game:
        return Game(self.terms.rules, self.terms.seed, number)

    def play_game(self, number: int, enough: Callable[[GameRecord], bool] | None = None) -> GameRecord:
        """Play to the end, or until `enough` says so after a hand."""
        terms, self._hand = self.terms, None
        game = GameRecord(number, terms.seed.first_dealer(number))
        for seat, contestant in enumerate(terms.contestants):
            if seat not in self.players:
                self.players[seat] = contestant.start(terms.rules, terms.limits, self.heartbeat)
        # In the dealer's order, so that two bots that both fail to start share the forfeits.
        order = (game.first_dealer, 1 - game.first_dealer)
        try:
            for self._asking in order:
                self.players[self._asking].start_game(terms.seed.for_bot(number, self._asking))
                self._keep_log(game)
            self._play_hands(game, enough)
            for self._asking in order:
                self.players[self._asking].end_game()
                self._keep_log(game)
        except BotFault as fault:
            self._forfeit(game, fault.reason)
        return game

    def _play_hands(self, record: GameRecord, enough: Callable[[GameRecord], bool] | None) -> None:
        game, players = self.new_game(record.number), self.players
        record.hands = game.hands
        while not game.over:
            self.heartbeat()
            self._hand = hand = game.deal() if game.hands else game.hand
            for seat in (0, 1):
                players[seat].start_hand(hand, seat, game.points_of(seat))
            self._play_moves(record, game)
            record.moves.append(pack(hand))
            for self._asking in (0, 1):
                players[self._asking].end_hand(hand, game.points_of(self._asking))
                self._keep_log(record)
            if enough and not game.over and enough(record):
                game.stop()
        record.stopped = game.stopped

    def _play_moves(self, record: GameRecord, game: Game) -> None:
        first, second, hand = self.players[0], self.players[1], game.hand
        movers, logs, play = (first.move, second.move), (first.log, second.log), game.play
        while hand.phase != "over":
            self._asking = seat = hand.to_move
            move = movers[seat](hand)
            if logs[seat]:
                self._keep_log(record)
            try:
                play(move)
            except IllegalMove as error:
                raise BotFault(illegal(hand, move, error)) from None

    def _keep_log(self, game: GameRecord) -> None:
        if (player := self.players[self._asking]).log:
            game.keep_log(self._asking, self._hand, player.take_log())

    def _forfeit(self, game: GameRecord, reason: str) -> None:
        self.players[self._asking].close()
        self._keep_log(game)
        del self.players[self._asking]
        game.forfeited(self._asking, self._hand, reason)


def illegal(hand: Hand, move: Move, error: IllegalMove) -> str:
    return f'Your bot played "{move}", which is illegal. {error} Its hand was {spell(hand.held[hand.to_move])}.'
