"""Tune house:shark from nothing, by playing: `python -m tuning.shark [ROUNDS]`. A round takes about 20 s.

Each round plays hands against itself and four other styles, from random scores. The opponent's cards fit the
two logistic models of `beliefs`. The network learns by temporal differences what a position does to the
chance of winning the game.
"""

import json
import math
import random
import sys
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from upcard_kit import DECK, Bot, Card, Hand, Move, View, create, deadwood
from upcard_kit.bot import choose_move
from upcard_kit.gin.deal import DEALS, Deal
from upcard_kit.gin.melds import can_meld
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house.networks import Floats, Network
from upcard_kit.house.patient import Patient
from upcard_kit.house.shark import Shark
from upcard_kit.house.shark.beliefs import CLUES, read
from upcard_kit.house.shark.judgement import DRAW, KNOCK, PLAY_ON, WEIGHTS, Judgement
from upcard_kit.house.shark.prospects import FEATURES, Prospects
from upcard_kit.house.simple import Simple

HANDS_A_ROUND = 1500
ROUNDS_KEPT = 60
TRACE = 0.6
UNIT = 20
"""The network's outputs are in about this many points."""
rng = random.Random(1)


class Timely(Simple):
    """Knocks early in a hand, and later only with very little."""

    def knock(self, view: View) -> bool:
        return deadwood(view.hand) <= 14 - view.turn or deadwood(view.hand) == 0


class Hasty(Shark):
    """Plays the cards as the shark does, but knocks as soon as it may."""

    def __init__(self) -> None:
        """Skip loading the shipped weights: `play_round` sets the judgement that is being tuned."""

    def knock(self, view: View) -> bool:
        return True


@dataclass
class Step:
    """One discard. `knock_worth` is NaN if it allowed no knock, and `ending` unless it was the last."""

    features: list[float]
    before_draw: list[float] | None
    greedy: bool
    knocked: bool
    knock_worth: float
    ending: float = math.nan


@dataclass
class Lessons:
    steps: list[Step] = field(default_factory=list)
    holds: list[tuple[Floats, list[bool]]] = field(default_factory=list)
    wants: list[tuple[Floats, list[bool]]] = field(default_factory=list)


class Learner(Shark):
    """A shark that sometimes tries another move, and takes notes. Only the notes see the hidden cards."""

    hand: Hand
    lessons: Lessons

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def take_discard(self, view: View) -> bool:
        return super().take_discard(view) != (rng.random() < 0.02)

    def discard(self, view: View) -> Card:
        reading = read(view, self.judgement.holds, self.judgement.wants)
        prospects = Prospects(view, reading)
        ranked = sorted(self.choices(prospects, view.hand_mask, view.taken), reverse=True)
        best = self.chosen = ranked[0]
        if deadwood_left := deadwood([card for card in view.hand if card != best.card]):
            if best.knock and rng.random() < 0.2:
                self.chosen = next(choice for choice in ranked if not choice.knock)
            elif rng.random() < 0.08:
                self.chosen = rng.choice(ranked[:5])
        knock_worth = math.nan
        if self.chosen.card in self.hand.knock_cards():
            knocked = self.hand.copy()
            knocked.play(Move("knock", self.chosen.card))
            knock_worth = worth_of(knocked, self.hand.to_move, view.scores)
        before = prospects.of(view.hand_mask ^ view.drawn.bit, None) if view.drawn else None
        step = Step(self.chosen.features, before, self.chosen is best, self.chosen.knock, knock_worth)
        step.ending = math.nan if deadwood_left else knock_worth
        self.steps.append(step)
        if rng.random() < 0.15:
            theirs = self.hand.held[1 - self.hand.to_move]
            unseen, mine = [card.index for card in view.unseen], [card.index for card in view.hand]
            self.lessons.holds.append((reading.clues[unseen], [bool(theirs >> index & 1) for index in unseen]))
            self.lessons.wants.append((reading.want_clues[mine], [can_meld(DECK[index], theirs) for index in mine]))
        return self.chosen.card


def winning_chance(mine: float, theirs: float) -> float:
    if max(mine, theirs) >= 100:
        return float(mine > theirs)
    return 1 / (1 + math.exp(-0.26 * (mine - theirs) / math.sqrt(125 - (mine + theirs) / 2)))


def worth_of(hand: Hand, seat: int, scores: tuple[int, int]) -> float:
    """What a finished hand did to the chance of winning, on the scale of points at that score."""
    (mine, theirs), score = scores, hand.score
    after = (mine + score.points, theirs) if score.winner == seat else (mine, theirs + score.points)
    swing = winning_chance(mine + UNIT, theirs) - winning_chance(mine, theirs + UNIT)
    return 2 * (winning_chance(*after) - winning_chance(mine, theirs)) / max(swing, 0.15)


def play_round(judgement: Judgement) -> Lessons:
    lessons = Lessons()
    for _ in range(HANDS_A_ROUND):
        hand = Hand(Deal.from_number(rng.randrange(DEALS)), PRESETS["eaai"], dealer=rng.randrange(2))
        style = rng.choice([Simple, Simple, Patient, Timely, Hasty, Learner, Learner])
        bots: list[Bot] = [create(Learner), create(style, rng.randrange(10**9))]
        for bot in bots:
            vars(bot).update(judgement=judgement, hand=hand, lessons=lessons)
        a, b = (max(0, rng.randrange(-25, 100)) for _ in bots)
        scores = [(a, b), (b, a)]
        while not hand.over:
            hand.play(choose_move(bots[hand.to_move], hand.view(hand.to_move, scores[hand.to_move])))
        for seat, bot in enumerate(bots):
            if isinstance(bot, Learner) and bot.steps:
                bot.steps[-1].ending = worth_of(hand, seat, scores[seat])
                lessons.steps += bot.steps
    return lessons


def refit(weights: Floats, examples: list[tuple[Floats, list[bool]]], share: float) -> Floats:
    """Move a logistic model `share` of the way to the best fit of these examples."""
    clues, truth = np.concatenate([c for c, _ in examples]), np.concatenate([t for _, t in examples])
    fit = np.zeros(len(weights))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-clues @ fit))
        curvature = clues.T @ (clues * (chance * (1 - chance))[:, None]) + np.eye(len(fit))
        fit += np.linalg.solve(curvature, clues.T @ (truth - chance) - fit)
    return weights + share * (fit - weights)


Columns = dict[str, NDArray[np.float32]]


def columns_of(steps: list[Step]) -> Columns:
    columns = {name: [getattr(step, name) for step in steps] for name in vars(steps[0])}
    columns["before_draw"] = [step.before_draw or [math.nan] * FEATURES for step in steps]
    return {name: np.array(values, dtype=np.float32) for name, values in columns.items()}


def targets(judgement: Judgement, table: Columns) -> tuple[Floats, Floats]:
    """Rows of features, and what each output should be for them: NaN where that is not known."""
    guess = judgement.network(table["features"].astype(float))
    ending, knocked, may_knock = table["ending"], table["knocked"] > 0, ~np.isnan(table["knock_worth"])
    best = np.where(may_knock, guess[:, [PLAY_ON, KNOCK]].max(axis=1), guess[:, PLAY_ON])
    traced = best
    for _ in range(10):
        onward = np.where(np.isnan(ending), np.roll(traced, -1), ending)
        traced = np.where(knocked | (table["greedy"] == 0), best, (1 - TRACE) * best + TRACE * onward)
        traced = np.where(knocked & (table["features"][:, 0] == 0), guess[:, KNOCK], traced)
    drew = ~np.isnan(table["before_draw"][:, 0]) & (table["greedy"] > 0)
    wanted = np.full((len(best) + drew.sum(), 3), math.nan)
    wanted[: len(best), PLAY_ON] = np.where(knocked, math.nan, onward)
    wanted[: len(best), KNOCK] = table["knock_worth"]
    wanted[len(best) :, DRAW] = np.where(table["features"][:, 0] == 0, guess[:, KNOCK], best)[drew]
    return np.concatenate([table["features"], table["before_draw"][drew]]).astype(float), wanted


class Adam:
    def __init__(self, judgement: Judgement) -> None:
        self.judgement = judgement
        self.means, self.squares = ([np.zeros_like(layer) for layer in judgement.network.layers] for _ in range(2))

    def train(self, rows: Floats, wanted: Floats, rate: float, batches: int) -> None:
        layers = self.judgement.network.layers
        for batch in np.random.default_rng(rng.randrange(10**9)).integers(len(rows), size=(batches, 512)):
            flow = self.judgement.network.activations(rows[batch])
            error = np.nan_to_num(flow[-1] - wanted[batch]) / len(batch)
            for index in reversed(range(len(layers))):
                slope = np.vstack([flow[index].T @ error, error.sum(axis=0)]) + 1e-5 * layers[index]
                error = error @ layers[index][:-1].T * (flow[index] > 0)
                self.means[index] += 0.1 * (slope - self.means[index])
                self.squares[index] += 0.01 * (slope**2 - self.squares[index])
                layers[index] -= rate * self.means[index] / (np.sqrt(self.squares[index]) + 1e-8)


def main(rounds: int) -> None:
    noise = np.random.default_rng(1)
    shapes = [(FEATURES, 48), (48, 24), (24, 3)]
    layers = [noise.normal(0, inputs**-0.5, (inputs + 1, outputs)) for inputs, outputs in shapes]
    judgement = Judgement(np.zeros(CLUES), np.zeros(CLUES + 1), Network(layers))
    adam, kept = Adam(judgement), deque[Columns](maxlen=ROUNDS_KEPT)
    # It begins knowing only that less deadwood is better.
    rows = noise.random((5000, FEATURES))
    adam.train(rows, np.array([0, 0.1, 0.15]) - rows[:, :1], 1e-3, 1000)
    for number in range(1, rounds + 1):
        lessons = play_round(judgement)
        judgement.holds = refit(judgement.holds, lessons.holds, max(1 / number, 0.05))
        judgement.wants = refit(judgement.wants, lessons.wants, max(1 / number, 0.05))
        kept.append(columns_of(lessons.steps))
        recent = list(kept)[-(number // 2 + 1) :]
        table = {name: np.concatenate([each[name] for each in recent]) for name in kept[0]}
        adam.train(*targets(judgement, table), rate=1e-3 * (1.03 - number / rounds), batches=min(150 * number, 2500))
        weights = {name: getattr(judgement, name).round(4).tolist() for name in ("holds", "wants")}
        WEIGHTS.write_text(json.dumps(weights | {"layers": [layer.round(4).tolist() for layer in layers]}) + "\n")
        print(f"Round {number} of {rounds}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150)
