"""Pack a reviewed game into about 2 kB, which can be read back without running the evaluator.

Format 1: the version; then for each hand a `_HAND`, its moves as `gin.packing` has them, and a `_STEP` for each move.
"""

from collections.abc import Iterable, Iterator
from io import BytesIO
from struct import Struct

from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.gin.moves import LOGGED, TAKE, Move
from upcard_kit.gin.packing import replay, replay_steps
from upcard_kit.gin.rules import Rules
from upcard_kit.review.decisions import Decision
from upcard_kit.review.hands import HandReview, Step

FORMAT_VERSION = 1

_HAND = Struct("<IHIIeeH")
"""Its game and number, both scores, both deals' luck, and the length of its moves."""
_STEP = Struct("<Bfeee")
"""The best move's place in `_BEST`, the cost, the mover's chance, the luck, and seat 0's chance."""
_BEST = (*LOGGED, TAKE, None)


def pack(reviews: Iterable[HandReview]) -> bytes:
    parts = [FORMAT_VERSION.to_bytes()]
    for hand, dealt, steps in reviews:
        parts += [_HAND.pack(hand.game, hand.number, *hand.scores, *dealt, len(hand.moves)), hand.moves]
        for step in steps:
            _, best, cost, chance = step.decision or (None, None, 0, 0)
            parts.append(_STEP.pack(_BEST.index(best), cost, chance, step.luck, step.chance))
    return b"".join(parts)


def unpack(data: bytes, rules: Rules) -> list[HandReview]:
    stream, reviews = BytesIO(data), []
    if (version := stream.read(1)[0]) != FORMAT_VERSION:
        raise ValueError(f"This review is in format {version}. Upgrade Upcard to read it.")
    while heading := stream.read(_HAND.size):
        game, number, score_0, score_1, luck_0, luck_1, length = _HAND.unpack(heading)
        hand = PlayedHand(game, number, (score_0, score_1), stream.read(length))
        reviews.append(HandReview(hand, (luck_0, luck_1), list(_steps(stream, hand, rules))))
    return reviews


def _steps(stream: BytesIO, played: PlayedHand, rules: Rules) -> Iterator[Step]:
    plays = zip(replay(played.moves, rules).history, replay_steps(played.moves, rules), strict=False)
    for number, ((seat, do, card), hand) in enumerate(plays, 1):
        code, cost, own_chance, luck, chance = _STEP.unpack(stream.read(_STEP.size))
        best, made = _BEST[code], TAKE if do == "take" else Move(do, card)
        view = hand.view(seat, (played.scores[seat], played.scores[1 - seat]))
        yield Step(number, seat, view, Decision(made, best, cost, own_chance) if best else None, luck, chance)
