"""Everyone plays everyone, once or twice."""

from league.draw import lineup
from league.draw.algorithms import round_robin
from league.draw.formats import planned
from league.draw.formats.base import Format, Slots
from league.models import Event, Round


class RoundRobin(Format):
    most_players = 128
    schedules_ahead = True

    def __init__(self, legs: int) -> None:
        self.legs = legs

    def match_count(self, players: int, event: Event | None = None) -> int:
        return self.legs * players * (players - 1) // 2

    def why_no_more(self, event: Event, last: Round | None) -> str:
        if reason := planned.too_few(event):
            return reason
        if last and not event.rounds.filter(status=Round.Status.SCHEDULED).exists():
            return "Everyone has been paired with everyone."
        return planned.last_planned(last, event.planned_rounds)

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        return [*round_robin.schedule(lineup.field(event), self.legs, lineup.history(event))]
