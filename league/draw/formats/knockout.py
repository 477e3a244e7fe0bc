"""Single and double knockouts. Another kind of bracket needs only another `plan`."""

from functools import partial

from django.core.exceptions import ValidationError
from django.db.models import F

from league import tallies
from league.draw import advancement, bracket_places, fixtures, lineup
from league.draw.algorithms import knockout, seeding
from league.draw.algorithms.pairing import Slots
from league.draw.brackets import Bracket
from league.draw.formats.base import Format, too_few
from league.models import Event, Round
from league.tiebreaks import Arrangement


class Knockout(Format):
    def plan(self, event: Event, players: int) -> knockout.Plan:
        return knockout.plan(players, third_place=event.third_place)

    def bracket(self, event: Event) -> Bracket:
        return Bracket(event, partial(self.plan, event))

    def match_count(self, players: int, event: Event | None = None) -> int:
        return max(players - 1, 0) + bool(event and event.third_place and players >= 4)

    def arrangement(self, event: Event) -> Arrangement:
        if event.ranked_by_points:
            return Arrangement()
        rank = bracket_places.places_by_last_seat if event.ranked_by_last_seat else bracket_places.places
        return Arrangement(places=rank(self.bracket(event)))

    def why_no_more(self, event: Event, last: Round | None) -> str:
        if last is None:
            return too_few(event)
        bracket = self.bracket(event)
        if not bracket.last or last.number >= bracket.last.round:
            return "The final has been paired."
        return "Nobody is left in the bracket." if bracket.is_deserted() else ""

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        if last:
            return [self.bracket(event).pairings(last.number + 1)]
        by_strength = lineup.present(event).order_by(
            F("seed").asc(nulls_last=True), F("player__rating__value").desc(nulls_last=True), "?"
        )
        came_from = dict(by_strength.values_list("player", "section"))
        seeds = seeding.keep_apart(list(came_from), came_from)
        lineup.store_seeds(event, seeds)
        return [knockout.first_round(seeds)]

    def on_results_changed(self, event: Event) -> list[str]:
        if not event.rounds.filter(number__gt=1).exists():
            return []
        return advancement.advance(self.bracket(event))

    def on_settings_changed(self, event: Event) -> None:
        bracket = self.bracket(event)
        if unplanned := [tie.fixture for spot, tie in bracket.ties.items() if spot not in bracket.plan]:
            fixtures.check_unplayed(event.fixtures.filter(pk__in=unplanned).for_display())
            fixtures.clear(event.fixtures.filter(pk__in=unplanned))
            event.rounds.filter(number__gt=bracket.depth).delete()
            tallies.recompute(event)
        self.on_results_changed(event)

    def check_swap(self, round: Round, tables: int) -> None:
        if round.event.rounds.filter(number__gt=1).exists() or tables < 2:
            raise ValidationError(
                "In a knockout, two players can change places only while the first round is the last paired."
            )


class DoubleKnockout(Knockout):
    def plan(self, event: Event, players: int) -> knockout.Plan:
        return knockout.double_plan(players, replay=event.replay_final)

    def match_count(self, players: int, event: Event | None = None) -> int:
        """Count the matches without the final's replay, which may not be needed."""
        return max(2 * players - 2, 0)
