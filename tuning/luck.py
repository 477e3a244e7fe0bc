"""Train the network that measures luck: `python -m tuning.luck`, in about half an hour.

It sees both hands after a draw, and learns by temporal differences how the hand will end for the one who drew. Its
games are between the house bots and two plain players with other habits, under every preset.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tuning.learner import Array, Learner, batches, fresh_layers
from upcard_kit import PRESETS, Card, Rules, View
from upcard_kit.arena.blocks import PlayedBlock, play_block
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.cards import cards_in, mask_of
from upcard_kit.gin.melds import least_deadwood, melding_with
from upcard_kit.gin.scoring import score_hand
from upcard_kit.gin.seeds import Seed
from upcard_kit.house.networks import trained
from upcard_kit.house.shapes import loose_cards, near
from upcard_kit.house.simple import Simple
from upcard_kit.luck.games import learn, timelines_of
from upcard_kit.luck.habits import Habits
from upcard_kit.luck.hands import WEIGHTS, measure_luck, rows


class Timely(Simple):
    """Knocks early in a hand, and later waits for gin."""

    def knock(self, view: View) -> bool:
        return least_deadwood(view.hand_mask) <= max(0, 13 - view.turn)


class Hopeful(Timely):
    """Keeps its pairs for a while, as thoughtful players do, and keeps what its opponent seems to want."""

    def discard(self, view: View) -> Card:
        loose = loose_cards(view.hand_mask) & ~(view.taken.bit if view.taken else 0)
        wanted = melding_with(mask_of(view.opponent_holds))
        lonely = [
            card for card in cards_in(loose & ~wanted) if card.value > 4 and not near(card.bit) & loose & ~card.bit
        ]
        if lonely and view.turn < 16 and loose.bit_count() > 3:
            return max(lonely, key=lambda card: card.rank)
        return super().discard(view)


PAIRINGS = [
    *[("simple", "simple", 150), ("simple", "patient", 150), ("patient", "patient", 150)],
    *[(Timely, Timely, 200), (Timely, "simple", 100), (Timely, "patient", 100)],
    *[("shark", "simple", 120), ("shark", "patient", 40), ("shark", "shark", 60), ("orca", "shark", 100)],
    *[(Hopeful, "simple", 200), (Hopeful, Hopeful, 200), ("simple", "shark", 200)],
]
"""Two players, and how many games they play under each set of rules."""
RULES = [PRESETS["eaai"], Rules(), *PRESETS.values(), Rules(gin_bonus=0, undercut_bonus=0), PRESETS["eaai"]]
HIDDEN, TRACE = (96, 32), 0.5


def play() -> Iterator[tuple[Rules, PlayedBlock]]:
    for pairing, (a, b, games) in enumerate(PAIRINGS):
        for place, rules in enumerate(RULES):
            terms = Terms((Contestant(a), Contestant(b)), rules, Seed.from_text(f"luck {pairing} {place}"))
            yield rules, play_block(terms, range(1, games + 1))


class Lessons(NamedTuple):
    """Each has an entry for every position, in the order of play. Worth is seat 0's."""

    shown: Array
    sign: Array
    """-1 where seat 1 drew."""
    to_come: Array
    """How many draws the hand had left."""
    result: Array
    luck: Array


def lessons_of(rules: Rules, block: PlayedBlock, with_luck: bool) -> Iterator[Lessons]:
    habits = Habits()
    for pair in zip(block.games[::2], block.games[1::2], strict=True):
        timelines, found = [timeline for game in pair for timeline in timelines_of(game, rules, habits)], []
        scores = [score_hand(facts, rules) for game in pair for facts in game.hands]
        lucks = (
            [hand.draws for hand in measure_luck(timelines)]
            if with_luck
            else [[(0, 0)] * len(c.turns[1:]) for c in timelines]
        )
        for at, (timeline, score, draws) in enumerate(zip(timelines, scores, lucks, strict=True)):
            [change] = timeline.changes(np.array([-score.points if score.winner else score.points]))
            for number, (turn, (_, luck)) in enumerate(zip(timeline.turns, [(0, 0), *draws], strict=True)):
                found.append((at, *turn, len(draws) - number, change / timeline.unit, luck / timeline.unit))
        timeline, seat, held, theirs, stock, came, to_come, result, luck = map(np.array, zip(*found, strict=True))
        shown, sign = rows(timelines, timeline, seat, np.stack([held | came, theirs, stock])), 1 - 2 * seat
        yield Lessons(shown, sign, to_come, result.clip(-5, 5), luck * sign)
        learn(habits, pair, timelines, rules)


def train(played: list[tuple[Rules, PlayedBlock]], passes: int, with_luck: bool) -> None:
    """Train and save the network. `with_luck` subtracts the luck of later draws, for far less noisy targets."""
    parts = [part for rules, block in played for part in lessons_of(rules, block, with_luck)]
    lessons, rng = Lessons(*map(np.concatenate, zip(*parts, strict=True))), np.random.default_rng(0)
    shown = np.ascontiguousarray(lessons.shown)
    learner = Learner(trained("luck", WEIGHTS).layers if with_luck else fresh_layers((shown.shape[1], *HIDDEN, 1), rng))
    for done in range(passes):
        worth = np.concatenate([learner.network(part)[:, 0] for part in np.array_split(shown, 500)]) * lessons.sign
        targets, trace = lessons.result.copy(), TRACE if done else 1
        for left in range(1, lessons.to_come.max() + 1):
            later = np.flatnonzero(lessons.to_come == left) + 1
            targets[later - 1] = trace * targets[later] + (1 - trace) * worth[later] - lessons.luck[later]
        targets = (targets * lessons.sign).astype("f4")[:, None]
        for batch in batches(len(shown), 1024, rng):
            learner.step(shown[batch], lambda said, t=targets[batch]: said - t, 3e-3 * (1.05 - (done + 1) / passes))
            learner.settle(0.01)
    np.savez_compressed(WEIGHTS, **{f"luck{at}": layer.astype("f2") for at, layer in enumerate(learner.average)})
    trained.cache_clear()


if __name__ == "__main__":
    games = list(play())
    train(games, 8, with_luck=False)
    train(games, 8, with_luck=True)
    train(games, 24, with_luck=True)
