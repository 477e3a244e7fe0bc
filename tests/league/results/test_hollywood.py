import pytest
from django.core.exceptions import ValidationError

from games import scoresheet
from league import events
from league.results import corrections, writes
from league.standings.careers import career
from tests.league.confirming import go_on
from tests.league.factories import make_fixture
from upcard_kit.gin.scoring import HandFacts

EXAMPLE = [(0, 30), (1, 20), (0, 40), (0, 35), (1, 45), (0, 28), (1, 60), (1, 42)]


@pytest.fixture
def fixture(event, players):
    events.change_event(event, length_kind="hollywood")
    return make_fixture(event, *players[:2])


def enter(fixture, won):
    return [writes.record_hand(fixture, HandFacts(winner=seat, points=points), by=None).hand for seat, points in won]


def result(fixture):
    return fixture.match.over, fixture.match.winner, fixture.match.score, fixture.match.points


def test_the_worked_example_is_one_sheet_that_a_correction_can_turn(fixture, client):
    hands = enter(fixture, EXAMPLE[:4])
    assert result(fixture) == (False, None, (1, 0), (215, 20))
    hands += enter(fixture, EXAMPLE[4:])
    assert result(fixture) == (True, 0, (2, 1), (271, 167))
    [sheet] = scoresheet.sheets(fixture.match)
    assert [line and line.totals for line in sheet.rows_in_columns[4][2]] == [None, (75, 45), None]
    assert client.get(fixture.get_absolute_url()).text.count('class="ringed"') == 3
    writes.correct_hand(fixture, hands[5], HandFacts(winner=0, points=8), by=None)
    assert result(fixture) == (True, 1, (1, 2), (231, 227))


def test_a_forfeit_gives_away_only_the_open_games_and_can_be_taken_back(fixture):
    enter(fixture, EXAMPLE[:4])
    writes.forfeit(fixture, 0, by=None)
    assert result(fixture) == (True, 1, (1, 2), (105, 220))
    writes.resume(fixture, by=None)
    assert result(fixture) == (False, None, (1, 0), (215, 20))


def test_three_final_scores_make_the_same_match(fixture):
    for totals in [(105, 20), (103, 45), (63, 102)]:
        assert not fixture.match.over
        writes.record_totals(fixture, totals, by=None)
    assert result(fixture) == (True, 0, (2, 1), (271, 167))


def test_a_correction_says_what_it_does_to_each_game(fixture):
    hands = enter(fixture, EXAMPLE)
    change = HandFacts(winner=0, points=8)
    assert corrections.preview(fixture, lambda: writes.correct_hand(fixture, hands[5], change, by=None))[:3] == [
        "Game 2 goes from 103–45 to 83–105.",
        "Game 3 goes from 63–102 to 43–102.",
        "The match was won by Ann. It is now won by Bob.",
    ]


def test_final_scores_replace_the_hands_until_they_are_taken_back(fixture, admin_client):
    enter(fixture, EXAMPLE[:4])
    address = f"/matches/{fixture.match_id}/corrections/totals/"
    assert admin_client.get(address).context["form"].initial["2-0"] == 75
    card = {"1-0": 105, "1-1": 20, "2-0": 75, "2-1": 100, "3-0": 35, "3-1": 110}
    go_on(admin_client.post(address, card), **card)
    fixture.refresh_from_db()
    assert result(fixture) == (True, 1, (1, 2), (215, 230))
    assert "Game 3 goes from 35–110 to 35–0." in corrections.apply(
        fixture, lambda: writes.resume(fixture, game=1, by=None)
    )
    assert result(fixture) == (False, None, (1, 0), (215, 20))


def test_no_hand_follows_a_final_score(fixture):
    writes.record_totals(fixture, (105, 20), by=None)
    with pytest.raises(ValidationError, match="takes no hands"):
        enter(fixture, EXAMPLE[:1])


def test_a_paper_card_is_saved_whole_and_once(fixture, admin_client):
    def send(*scores, **more):
        boxes = {f"{fixture.pk}-{box}": score for box, score in enumerate(scores)}
        return admin_client.post(f"/events/{fixture.event_id}/desk/results/", {"table": fixture.pk, **boxes, **more})

    assert "Game 3" in admin_client.get(f"/events/{fixture.event_id}/desk/print/scorecards/").text
    assert "final score in game 3: This field is required" in send(105, 20, 103, 45).text
    assert "Game 3: Nobody has reached 100" in send(105, 20, 103, 45, 63, 12).text
    assert not fixture.match.games.exists()
    assert [send(105, 20, 103, 45, 63, 102).status_code for _ in range(2)] == [302, 302]
    assert "meanwhile ended 105–20, 103–45, 63–102" in send(105, 20, 103, 45, 63, 120).text
    fixture.refresh_from_db()
    assert result(fixture) == (True, 0, (2, 1), (271, 167))


def test_the_api_gives_the_columns_and_a_career_counts_each_hand_once(fixture, client, players):
    enter(fixture, EXAMPLE)
    [game] = client.get(f"/api/v1/matches/{fixture.match_id}/games/").json()["results"]
    assert game["columns"][2] == {"points": [63, 102], "over": True, "winner": 1, "hands": [4, 6, 7, 8]}
    own = career(players[0], fixture.event.fixtures.all())
    assert (own.record.won, own.record.points_for, own.hands, own.hand_points) == (1, 271, 8, 133)


def test_the_forms_ask_no_count_and_the_rules_page_explains(admin_client):
    club = {"name": "Stars", "preset": "classic", "length_count": ""}
    assert "Say how many" in admin_client.post("/start/", club | {"length_kind": "best_of"}).text
    admin_client.post("/start/", club | {"length_kind": "hollywood"})
    assert "Three games are scored at once" in admin_client.get("/leagues/stars/rules/").text
