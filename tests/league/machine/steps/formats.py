"""The formats that a new event can have."""

from unittest.mock import ANY

from tests.league.machine import recount
from tests.league.machine.invariants import assert_unchanged, stored
from tests.league.machine.registry import holds, plays


def in_any_order(books, event):
    """A bracket or a ladder is not ranked by points."""
    return {player: row._replace(rank=ANY) for player, row in recount.event_table(books, event).items()}


plays("swiss", lambda club: {"planned_rounds": club.one_of([None, 2, 3])})
plays("round_robin")
plays("double_round_robin")
plays("knockout", table=in_any_order)
plays("double_knockout", table=in_any_order)
plays("open")
plays("challenge_ladder", table=in_any_order)


@holds
def a_bracket_seats_whom_its_results_call_for(now):
    for event in now.events.values():
        if not event.system.free_seating:
            before = stored()
            event.system.follow_results(event)
            assert_unchanged(before, f"Mending the bracket of {event}")


@holds
def a_schedule_seats_only_those_who_are_here(now):
    here = {(entry.event_id, entry.player_id) for entry in now.entries if not entry.withdrawn}
    for fixture in now.fixtures.values():
        if fixture.round and fixture.round.status == "scheduled":
            assert {(fixture.event_id, player) for player in (fixture.home_id, fixture.away_id) if player} <= here
