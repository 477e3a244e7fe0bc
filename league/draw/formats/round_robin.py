"""Everyone plays everyone, once or twice."""

from league.draw import byes, pairs, sections
from league.draw.algorithms import round_robin
from league.draw.algorithms.pairing import Slots
from league.draw.formats.base import Format, last_planned, too_few
from league.models import Event, Round


class RoundRobin(Format):
    def __init__(self, legs: int) -> None:
        self.legs = legs

    def match_count(self, players: int, event: Event | None = None) -> int:
        return sum(self.legs * size * (size - 1) // 2 for size in sections.even_sizes(players, event))

    def why_no_more(self, event: Event, last: Round | None) -> str:
        if reason := too_few(event):
            return reason
        if last and not event.rounds.filter(status=Round.Status.SCHEDULED).exists():
            return "Everyone has been paired with everyone."
        return last_planned(last, event.planned_rounds)

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        # Pairs that are drawn afresh have not met, so only their people's records say whose turn it is to sit out.
        attendance = byes.attendance(event, pairs.present(event)) if event.shares_results else {}
        line = sorted(set(attendance.values()))
        rested = {pair: line.index(own) for pair, own in attendance.items()}
        return [*sections.side_by_side(event, lambda own, played: round_robin.schedule(own, self.legs, played, rested))]
