"""The formats that are ranked by points."""

from tests.league.machine.registry import add_format, invariant

add_format("swiss", lambda club: {"planned_rounds": club.one_of([None, 2, 3])})
add_format("round_robin")
add_format("double_round_robin")
add_format("open")


@invariant
def a_schedule_seats_only_those_who_are_here(now):
    here = {(entry.event_id, entry.player_id) for entry in now.entries if not entry.withdrawn}
    for fixture in now.fixtures.values():
        if fixture.round and fixture.round.status == "scheduled":
            assert {(fixture.event_id, player) for player in (fixture.home_id, fixture.away_id) if player} <= here
