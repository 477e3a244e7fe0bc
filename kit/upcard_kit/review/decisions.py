"""One decision, valued from what its player could see. Every figure is a chance of winning the game."""

from typing import Literal, NamedTuple

from upcard_kit.gin.moves import DISCARDS, TAKE, Move
from upcard_kit.gin.view import View
from upcard_kit.house.orca.options import Option, Turn

Kind = Literal["taking", "not taking", "discard", "knocking", "not knocking"]

CLOSE = 0.01
"""The evaluator cannot be trusted on a smaller gap than this."""
MISTAKE = 0.02
BLUNDER = 0.06


class Decision(NamedTuple):
    played: Move
    best: Move
    cost: float
    chance: float
    """The chance of winning after the move that was played."""

    @property
    def kind(self) -> Kind:
        played, best = self.played.do, self.best.do
        if played in ("take", "draw", "pass"):
            return "taking" if played == "take" else "not taking"
        return "discard" if played == best else "knocking" if played == "knock" else "not knocking"

    @property
    def verdict(self) -> Literal["", "mistake", "blunder"]:
        return "blunder" if self.cost >= BLUNDER else "mistake" if self.cost >= MISTAKE else ""


def options(turn: Turn, played: Move | None = None) -> list[Option]:
    """The choices worth weighing, with the one that was played, best first."""
    view = turn.view
    if got := view.taken or view.drawn:
        return turn.after(got, taken=view.taken is not None, also=played.card if played else None)
    assert view.top_discard
    taking = Option(turn.after(view.top_discard, taken=True)[0].worth, TAKE)
    return sorted([turn.declining(), taking], key=lambda option: -option.worth)


def close_calls(view: View) -> list[Move]:
    """The best move, and every other legal move that is too close to it to tell."""
    turn = Turn(view)
    # The evaluator skips poor-looking discards unless it is asked about them.
    asked = [DISCARDS[card.index] for card in view.hand if card is not view.taken] if view.phase == "discard" else []
    weighed = options(turn)
    worths = {option.move: option.worth for option in weighed}
    for move in asked:
        if move not in worths:
            worths = {option.move: option.worth for option in options(turn, move)} | worths
    ranked = sorted(worths, key=lambda move: (move != weighed[0].move, -worths[move]))
    return [move for move in ranked if (weighed[0].worth - worths[move]) * turn.stakes.unit < CLOSE]


def judge(view: View, played: Move) -> Decision:
    """Compare a move with the best one. It must not be a forced move: the draw after two passes, or big gin."""
    played = TAKE if played.do == "take" else Move(played.do, played.card)
    weighed = options(turn := Turn(view), played)
    worth = next(option.worth for option in weighed if option.move == played)
    chance, unit = turn.stakes.chance, turn.stakes.unit
    cost = max(weighed[0].worth - worth, 0) * unit
    return Decision(played, weighed[0].move, cost, min(max(chance + worth * unit, 0), 1))
