"""Read a match file for a replay, a review or an export. `transcripts` writes one, and checks it against its seed."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from upcard_kit.arena.transcripts import HEADING, Mismatch, stated_length, stated_rules
from upcard_kit.gin import judging
from upcard_kit.gin.game import MAX_HANDS
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.packing import pack, replay_steps
from upcard_kit.gin.rules import Rules


class PlayedHand(NamedTuple):
    game: int
    number: int
    scores: tuple[int, int]
    """Each seat's points before this hand."""
    moves: bytes


class PlayedGame(NamedTuple):
    number: int
    hands: list[PlayedHand]
    winner: int | None
    """A seat. None if the game was drawn or cut short, or its match is void."""


@dataclass
class PlayedMatch:
    names: list[str]
    rules: Rules
    hollywood: bool = False
    hand_limit: int | None = None
    games: int = 0
    """How many its heading promises."""
    void: bool = False
    hands: list[PlayedHand] = field(default_factory=list)

    def steps(self, hand: PlayedHand) -> Iterator[Hand]:
        return replay_steps(hand.moves, self.rules)


def read(lines: Iterable[tuple[int, object]], games: range) -> PlayedMatch:
    """Read the hands of these games from numbered lines. Raises `Mismatch`, which names the line."""
    match = begin(lines := iter(lines))
    match.hands = [hand for _, _, hand in _walk(match, lines, games) if hand]
    if not match.hands:
        raise Mismatch("There is no hand to show: the file has no such game.")
    return match


def begin(lines: Iterator[tuple[int, object]]) -> PlayedMatch:
    """Read the heading, and leave the other lines."""
    number, line = next(lines, (1, Mismatch("The file is empty.")))
    with _reading(number, line):
        if (rules := stated_rules(line)) is None or not isinstance(line, Mapping):
            raise Mismatch("This is not a match file: its first line is not a heading.")
        names, games = line.get("bots"), line.get("games")
        names = names if isinstance(names, list) and len(names) == 2 else ["Seat 0", "Seat 1"]
        names = [str(name)[:200].encode(errors="replace").decode() for name in names]
        promised = games if type(games) is int else 0
        return PlayedMatch(names, rules, *stated_length(line), promised, line.get("void") is True)


def whole_games(match: PlayedMatch, lines: Iterator[tuple[int, object]]) -> Iterator[PlayedGame]:
    """Yield the games after the heading, holding one at a time. Raises `Mismatch` if any is missing."""
    hands: list[PlayedHand] = []
    count = 0
    for number, line, hand in _walk(match, lines, range(1, 2**63)):
        with _reading(number, line):
            if line["game"] != count + 1:
                raise Mismatch(f"Game {count + 1} should come next.")
            if hand:
                hands.append(hand)
                continue
            if not isinstance(line.get("hands"), list) or len(line["hands"]) != len(hands):
                raise Mismatch(f"The hands listed for game {count + 1} are not those that were played.")
            if (winner := line.get("winner")) is not None and (type(winner) is not int or winner not in (0, 1)):
                raise Mismatch("A game's winner is 0, 1 or null.")
        yield PlayedGame(count := count + 1, hands, None if match.void else winner)
        hands = []
    if hands or count < match.games:
        raise Mismatch(f"The file is cut off: it has {count:,} whole games of {max(match.games, count + 1):,}.")


def _walk(
    match: PlayedMatch, lines: Iterator[tuple[int, object]], games: range
) -> Iterator[tuple[int, Mapping[str, Any], PlayedHand | None]]:
    """Yield each numbered line of these games, with its hand if it is one."""
    last, points = None, [0, 0]
    for number, line in lines:
        played = None
        with _reading(number, line):
            if isinstance(line, Mapping) and HEADING in line:
                raise Mismatch("A second match begins here. Keep each match in a file of its own.")
            if not isinstance(line, Mapping) or type(line.get("game")) is not int:
                raise Mismatch("It does not say which game it is of.")
            if line["game"] >= games.stop:
                return
            if line["game"] not in games:
                continue
            if "moves" in line:
                place, points = (last.number + 1, points) if last and last.game == line["game"] else (1, [0, 0])
                if line.get("hand", place) != place:  # Every later hand would be shown at the wrong score.
                    raise Mismatch(f"Hand {place} of game {line['game']} should come next.")
                reached = max(points) >= match.rules.target and not (match.hollywood or match.hand_limit)
                if reached or place > MAX_HANDS:
                    raise Mismatch(f"Hand {place} comes after the end of game {line['game']}.")
                hand = judging.play_through(line, match.rules)
                score = hand.score
                hand.dealer = int(line.get("dealer") != 0)  # A line counts seats from the first to move.
                last = played = PlayedHand(line["game"], place, (points[0], points[1]), pack(hand))
                points[hand.dealer if score.winner else 1 - hand.dealer] += score.points
        yield number, line, played


@contextmanager
def _reading(number: int, line: object) -> Iterator[None]:
    try:
        if isinstance(line, Exception):
            raise line
        yield
    except (Mismatch, *judging.INPUT_ERRORS) as error:
        raise Mismatch(f"Line {number}: {error}") from None
