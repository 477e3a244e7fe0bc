import random
from functools import partial

import pytest

from league.results import corrections, writes
from league.standings import tables
from tests.league.factories import make_event, make_players, play


@pytest.mark.parametrize("tiebreaks", [["head_to_head", "point_difference"], ["buchholz"]])
def test_a_correction_names_exactly_those_whom_the_whole_table_moves(league, tiebreaks):
    luck, event = random.Random(1), make_event(league, tiebreaks=tiebreaks)
    players = make_players(league, *"ABCDEF")
    fixtures = [play(event, *luck.sample(players, 2)) for _ in range(7)]
    said = []
    for fixture in fixtures:
        before = {row.player: row.rank for row in tables.event_table(event)}
        notes = corrections.apply(fixture, partial(writes.record_totals, fixture, (30, 100), game=1, by=None))
        moved = [row for row in tables.event_table(event) if row.rank != before[row.player]]
        expected = [f"{row.player} moves from place {before[row.player]} to {row.rank}." for row in moved]
        assert [note for note in notes if "place" in note] == expected
        said += expected
    assert len(said) > 7
