import pytest

from games.models import Hand
from league.draw import rounds
from league.results import writes
from sheets import export
from tests.league.factories import points
from tests.league.nights import night
from tests.league.stages import through_a_sheet


@pytest.mark.parametrize("sheet", [(export.MATCHES, export.matches), (export.HANDS, export.hands)])
@pytest.mark.parametrize("keeps_a_hand", [True, False])
def test_a_match_whose_first_game_was_reopened_comes_back_undecided(league, sheet, keeps_a_hand):
    event = night(league, 2, "round_robin", length_kind="best_of", length_count=3)
    fixture = rounds.open_next_round(event).fixtures.for_display().get()
    for seat in (0, 1, 1):
        writes.record_hand(fixture, points(seat, 100), by=None)
    first = Hand.objects.get(game__number=1)
    if keeps_a_hand:
        writes.correct_hand(fixture, first, points(0, 25), by=None)
    else:
        writes.delete_hand(fixture, first, by=None)

    match = through_a_sheet(event, *sheet).fixtures.get().match
    assert not match.over
    assert list(match.games.values_list("number", "winner")) == [(1, None), (2, 1), (3, 1)]
