import pytest

from games import deriving
from league import events
from league.scoring import results
from tests.league.factories import make_fixture
from upcard_kit.gin.scoring import HandFacts

EXAMPLE = [(0, 30), (1, 20), (0, 40), (0, 35), (1, 45), (0, 28), (1, 60), (1, 42)]


@pytest.fixture
def fixture(event, players):
    events.change_event(event, length_kind="hollywood")
    return make_fixture(event, *players[:2])


def enter(fixture, won):
    return [results.record_hand(fixture, HandFacts(winner=seat, points=points), by=None).hand for seat, points in won]


def result(fixture):
    return fixture.match.over, fixture.match.winner, fixture.match.score, fixture.match.points


def test_the_worked_example_is_one_sheet_that_a_correction_can_turn(fixture, client):
    hands = enter(fixture, EXAMPLE[:4])
    assert result(fixture) == (False, None, (1, 0), (215, 20))
    hands += enter(fixture, EXAMPLE[4:])
    assert result(fixture) == (True, 0, (2, 1), (271, 167))
    [sheet] = deriving.sheets(fixture.match)
    assert [line and line.totals for line in sheet.rows_in_columns[4][2]] == [None, (75, 45), None]
    assert client.get(fixture.get_absolute_url()).text.count('class="ringed"') == 3
    results.correct_hand(fixture, hands[5], HandFacts(winner=0, points=8), by=None)
    assert result(fixture) == (True, 1, (1, 2), (231, 227))


def test_a_forfeit_gives_away_only_the_open_games_and_can_be_taken_back(fixture):
    enter(fixture, EXAMPLE[:4])
    results.forfeit(fixture, 0, by=None)
    assert result(fixture) == (True, 1, (1, 2), (105, 220))
    results.resume(fixture, by=None)
    assert result(fixture) == (False, None, (1, 0), (215, 20))


def test_three_final_scores_make_the_same_match(fixture):
    for totals in [(105, 20), (103, 45), (63, 102)]:
        assert not fixture.match.over
        results.record_totals(fixture, totals, by=None)
    assert result(fixture) == (True, 0, (2, 1), (271, 167))
