from datetime import date

from games.models import Match
from league.results import writes
from league.standings import ratings
from tests.league.factories import (
    CANCELLED,
    knock,
    make_event,
    make_fixture,
    make_league,
    make_players,
    play,
    points,
)
from tests.league.public.test_standings_pages import text


def test_the_score_sheet_shows_the_arithmetic_and_the_next_dealer(client, fixture):
    writes.set_first_dealer(fixture, 0, by=None)
    for facts in (knock(0, 4, 22), CANCELLED, knock(0, 8, 6)):
        writes.record_hand(fixture, facts, by=None)
    shown = text(client.get(fixture.get_absolute_url()))
    assert "1. Ann knocks 22 − 4 = 18 18 +18 2. Cancelled 3. Bob undercuts 25 + 8 − 6 = 27 27 +27" in shown
    assert "Ann deals next" in shown


def test_the_score_sheet_lists_the_bonuses(client, db):
    league = make_league(preset="modern")
    fixture = make_fixture(make_event(league), *make_players(league, "Ann", "Bob"))
    for scored in (60, 55):
        writes.record_hand(fixture, points(0, scored), by=None)
    shown = text(client.get(fixture.get_absolute_url()))
    assert "Game bonus +100 2 boxes × 25 +50 Shutout: hand points doubled +115 Final 380" in shown


def test_a_players_page_has_rates_form_opponents_and_a_chart(client, league, fixture, event, players):
    for facts in (knock(0, 0, 15), knock(1, 5, 5), knock(1, 2, 12), knock(0, 1, 36)):
        writes.record_hand(fixture, facts, by=None)
    Match.objects.update(played_on=date(2026, 1, 6))
    play(event, players[2], players[0])
    ratings.refresh(league)
    response = client.get(players[0].get_absolute_url())
    shown = text(response)
    assert "Won–lost 1–1 Hands 4 Points a hand 25.0 Gins 25% of hands Undercuts 25% of hands" in shown
    assert "Form W L" in shown
    assert "Bob 1–0–0 +90 Cy 0–0–1 −50" in shown
    assert "<polyline" in response.text
