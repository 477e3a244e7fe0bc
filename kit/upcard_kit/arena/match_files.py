"""Read a match file for a replay or a review. `transcripts` writes one, and checks it against its seed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from upcard_kit.arena.transcripts import Mismatch, stated_length, stated_rules
from upcard_kit.gin import judging
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.packing import pack, replay, replay_steps
from upcard_kit.gin.rules import Rules


class PlayedHand(NamedTuple):
    game: int
    number: int
    scores: tuple[int, int]
    """Each seat's points before this hand."""
    moves: bytes


@dataclass
class PlayedMatch:
    names: list[str]
    rules: Rules
    hollywood: bool = False
    hand_limit: int | None = None
    hands: list[PlayedHand] = field(default_factory=list)

    def steps(self, hand: PlayedHand) -> Iterator[Hand]:
        return replay_steps(hand.moves, self.rules)


def read(lines: Iterable[tuple[int, object]], games: range) -> PlayedMatch:
    """Read the hands of these games from numbered lines. Raises `Mismatch`, which names the line."""
    match, points = None, [0, 0]
    for number, line in lines:
        try:
            if isinstance(line, Exception):
                raise line
            if match is None:
                match = _begin(line)
            elif not isinstance(line, Mapping) or type(line.get("game")) is not int:
                raise Mismatch("It does not say which game it is of.")
            elif line["game"] >= games.stop:
                break
            elif "moves" in line and line["game"] in games:
                carries_on = match.hands and match.hands[-1].game == line["game"]
                place, points = (match.hands[-1].number + 1, points) if carries_on else (1, [0, 0])
                if line.get("hand", place) != place:  # Every later hand would be shown at the wrong score.
                    raise Mismatch(f"Hand {place} of game {line['game']} should come next.")
                if max(points) >= match.rules.target and not (match.hollywood or match.hand_limit):
                    raise Mismatch(f"Hand {place} comes after the end of game {line['game']}.")
                hand = judging.play_through(line, match.rules)
                hand.dealer = int(line.get("dealer") != 0)  # A line counts seats from the first to move.
                match.hands.append(PlayedHand(line["game"], place, (points[0], points[1]), pack(hand)))
                score = replay(match.hands[-1].moves, match.rules).score
                points[score.winner or 0] += score.points
        except (Mismatch, *judging.INPUT_ERRORS) as error:
            raise Mismatch(f"Line {number}: {error}") from None
    if match is None or not match.hands:
        raise Mismatch("There is no hand to show: the file is empty, or has no such game.")
    return match


def _begin(line: object) -> PlayedMatch:
    if (rules := stated_rules(line)) is None or not isinstance(line, Mapping):
        raise Mismatch("This is not a match file: its first line is not a heading.")
    names = line.get("bots")
    named = isinstance(names, list) and len(names) == 2
    names = [str(name)[:200] for name in names] if named and names else ["Seat 0", "Seat 1"]
    return PlayedMatch(names, rules, *stated_length(line))
