import pytest

from games.models import Hand
from league import events
from league.draw import rounds
from league.results import endings, writes
from tests.league.factories import points
from tests.league.nights import night, seating, table_of, win


@pytest.fixture(params=["knockout", "double_knockout"])
def second_round(league, request):
    """Ann v Bob has a hand, and a correction has reopened the match that sent Ann there."""
    event = night(league, 4, request.param)
    first = rounds.open_next_round(event)
    for name in ("Ann", "Bob"):
        win(table_of(first, name), name)
    second = rounds.open_next_round(event)
    writes.record_hand(table_of(second, "Ann"), points(0, 30), by=None)
    writes.resume(table_of(first, "Ann"), game=1, by=None)
    return second


def test_finishing_a_bracket_keeps_the_hands_of_the_matches_that_it_voids(second_round):
    events.finish_event(second_round.event, unfinished=endings.Unfinished.VOID)
    final = table_of(second_round, "Ann")
    assert final.match.void
    assert Hand.objects.get(game__match=final.match).points == 30


def test_reopening_the_event_seats_the_void_table_again(second_round):
    events.finish_event(second_round.event, unfinished=endings.Unfinished.VOID)
    events.reopen_event(second_round.event)
    assert seating(second_round)[0] == ("Bob",)
