"""Formats that are played down a bracket. Another kind of bracket is another `plan`."""

from django.core.exceptions import ValidationError
from django.db.models import F

from league.draw import lineup
from league.draw.algorithms import knockout
from league.draw.brackets import Bracket
from league.draw.formats import planned
from league.draw.formats.base import Format, Slots
from league.models import Event, Round


class Knockout(Format):
    free_seating = False
    has_table = False
    heading = "Bracket"
    template = "league/formats/bracket.html"
    no_opponent = "walkover"

    def plan(self, players: int) -> knockout.Plan:
        return knockout.plan(players)

    def bracket(self, event: Event) -> Bracket:
        return Bracket(event, self.plan)

    def match_count(self, players: int, planned_rounds: int | None = None) -> int:
        return max(players - 1, 0)

    def why_no_more(self, event: Event, last: Round | None) -> str:
        if last is None:
            return planned.too_few(event)
        bracket = self.bracket(event)
        if last.number >= bracket.depth:
            return "The final has been paired."
        return "Nobody is left in the bracket." if bracket.is_deserted(last.number + 1) else ""

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        if last:
            return [self.bracket(event).pairings(last.number + 1)]
        by_strength = event.entries.filter(withdrawn=False).order_by(
            F("seed").asc(nulls_last=True), F("player__rating__value").desc(nulls_last=True), "?"
        )
        seeds = list(by_strength.values_list("player", flat=True))
        lineup.store_seeds(event, seeds)
        return [knockout.first_round(seeds)]

    def follow_results(self, event: Event) -> list[str]:
        if not event.rounds.filter(number__gt=1).exists():
            return []
        return self.bracket(event).mend()

    def check_swap(self, round: Round, tables: int) -> None:
        if round.number > 1 or tables < 2:
            raise ValidationError("In a knockout, only two players of the first round can change places.")
