"""Add up a duel's blocks, and report the result as text or JSON."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.statistics import SequentialTest, Tally
from upcard_kit.arena.tables import ELSEWHERE
from upcard_kit.gin.scoring import score_hand

MOST_FAULTS = 1000
FAULTS_SHOWN = 3
WAYS = ("knock", "gin", "undercut")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@dataclass
class Report:
    names: list[str]
    terms: Terms
    test: SequentialTest | None
    tally: Tally = field(default_factory=Tally)
    outcomes: Counter[str] = field(default_factory=Counter)
    won: Counter[tuple[int | None, str]] = field(default_factory=Counter)
    """Hands, by who scored and how."""
    faults: list[dict[str, Any]] = field(default_factory=list)
    forfeits: Counter[int] = field(default_factory=Counter)
    unplayed: Counter[int] = field(default_factory=Counter)
    """For each seat, the forfeits that came before any move."""
    printing: set[int] = field(default_factory=set)
    interrupted: bool = False
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.tally = replace(self.tally, sequential=self.test is not None)

    def add(self, block: PlayedBlock) -> None:
        self.tally += block.tally
        for game in block.games:
            for facts in game.hands:
                score = score_hand(facts, self.terms.rules)
                self.outcomes[score.outcome.value] += 1
                self.won[score.winner, score.outcome.value] += 1
            self.printing.update(seat for seat in (0, 1) if game.logs[seat])
            if forfeit := game.forfeit:
                self.forfeits[forfeit.seat] += 1
                self.unplayed[forfeit.seat] += (forfeit.hand, forfeit.move) == (1, 0)
                if len(self.faults) < MOST_FAULTS and f": {ELSEWHERE.lower()}" not in forfeit.reason[:50]:
                    log = "".join(text for _, _, text in game.logs[forfeit.seat])[-2000:]
                    self.faults.append({"bot": forfeit.seat, "reason": forfeit.reason, "game": game.number, "log": log})

    def logs(self, block: PlayedBlock) -> str:
        return "".join(
            f"[{self.names[seat]}, game {game.number}, hand {hand}] {line}\n"
            for game in block.games
            for seat in (0, 1)
            for hand, _, text in game.logs[seat]
            for line in text.splitlines()
        )

    def so_far(self) -> str:
        return f"{self.tally.wins:,} to {self.tally.losses:,}"

    def to_dict(self) -> dict[str, Any]:
        tally, points, corrected = self.tally, self.tally.points_a_hand, self.tally.corrected_win_rate
        return {
            "bots": self.names,
            "games": tally.games,
            "wins": [tally.wins, tally.losses],
            "draws": tally.draws,
            "hands": tally.hands,
            "outcomes": {name: self.outcomes[name] for name in ("knock", "gin", "undercut", "cancelled")},
            "won_by": {name: [self.won[0, name], self.won[1, name]] for name in WAYS},
            "faults": self.faults,
            "forfeits": [self.forfeits[0], self.forfeits[1]],
            "win_rate": tally.win_rate._asdict(),
            "corrected_win_rate": corrected and corrected._asdict(),
            "points_a_hand": points and points._asdict(),
            "verdict": self.test and self.test.verdict(tally).value,
            "seed": self.terms.seed.text,
            "independent_deals": self.terms.seed.independent,
            "seconds": round(time.monotonic() - self.started, 3),
        }

    def to_text(self) -> str:
        tally, (a, b) = self.tally, self.names
        rate, seconds = tally.win_rate, time.monotonic() - self.started
        lines = ["Stopped early. These are the blocks that had finished."] if self.interrupted else []
        drawn = f", with {tally.draws:,} drawn" if tally.draws else ""
        lines += [
            f"{a} won {counted(tally.wins, 'game')} and {b} {tally.losses:,}{drawn}.",
            "",
            f"  Win rate       {rate.value:6.1%}   95% interval {rate.low:.1%} to {rate.high:.1%}",
        ]
        if fair := tally.corrected_win_rate:
            lines.append(f"  Less the luck  {fair.value:6.1%}   95% interval {fair.low:.1%} to {fair.high:.1%}")
        if points := tally.points_a_hand:
            shares = ", ".join(f"{count / tally.hands:.1%} {name}" for name, count in self.outcomes.most_common())
            lines += [
                f"  Points a hand  {points.value:+6.2f}   95% interval {points.low:+.2f} to {points.high:+.2f}",
                f"  Hands          {tally.hands:6,}   {shares}",
            ]
            for seat, name in enumerate(self.names):
                ways = ", ".join(f"{self.won[seat, way]:,} by {way}" for way in WAYS)
                lines.append(f"    won by {name}: {ways}")
        dealt = ", with --independent-deals" if self.terms.seed.independent else ""
        lines += [f"  Seconds        {seconds:6.1f}", f"  Seed           {self.terms.seed.text}{dealt}", ""]
        return "\n".join([*lines, *self._faults(), self._verdict()])

    def _faults(self) -> list[str]:
        lines = []
        for seat in (0, 1):
            if own := [fault for fault in self.faults if fault["bot"] == seat]:
                lines.append(f"{self.names[seat]} forfeited {counted(self.forfeits[seat], 'game')}.")
                shown = {fault["reason"].partition(": ")[2]: fault for fault in reversed(own)}
                first = sorted(shown.values(), key=lambda fault: fault["game"])[:FAULTS_SHOWN]
                lines += [f"  Game {fault['game']}. {fault['reason']}" for fault in first]
                lines += [*(f"  | {line}" for line in own[0]["log"].splitlines()[-20:]), ""]
            elif seat in self.printing:
                lines.append(f"{self.names[seat]} printed as it played. --log shows what.")
        return lines

    def _verdict(self) -> str:
        a, b = self.names
        if self.forfeits and self.forfeits.total() == self.tally.games:
            if not (self.forfeits[0] and self.forfeits[1]):
                return f"{b if self.forfeits[1] else a} forfeited every game. Mend its faults, then try again."
            return "Every game was forfeited. Mend the faults, then try again."
        if self.test:
            return self.test.explain(self.tally, a, b)
        if self.tally.significant:
            return f"{a} is {'better' if self.tally.ahead else 'worse'} than {b}."
        return "That is too close to call. --sprt plays until the answer is clear."
