"""The round's clock, Pause and the settings, in the pages, the API and the admin."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from league import links
from league.draw import rounds
from league.models import Event, Round
from league.results import disputes
from tests.league import nights

pytestmark = pytest.mark.django_db


@pytest.fixture
def desk(client, organiser):
    client.force_login(organiser)
    return client


@pytest.fixture
def timed(league):
    return rounds.open_next_round(nights.night(league, 2, round_minutes=30))


def minutes_left():
    return (Round.objects.get().ends_at - timezone.now()) / timedelta(minutes=1)


@pytest.mark.parametrize("address", ["/events/{event}/desk/", "/events/{event}/room/", "/matches/{match}/pad/"])
def test_a_rounds_time_is_counted_down(wait, timed, desk, address):
    wait(12)
    assert ">18:00<" in desk.get(address.format(event=timed.event_id, match=timed.fixtures.get().match_id)).text


def test_nothing_ends_by_itself_at_zero(wait, timed):
    wait(60)
    assert timed.fixtures.in_play().exists()


@pytest.mark.parametrize(("passed", "left"), [(10, 25), (40, 5)])
def test_five_more_minutes(wait, timed, desk, passed, left):
    wait(passed)
    desk.post(f"/events/{timed.event_id}/desk/", {"action": "extend", "round": timed.pk})
    assert minutes_left() == left


def test_the_api_extends_a_round(wait, timed, desk):
    desk.post(f"/api/v1/rounds/{timed.pk}/extend/", {"minutes": 2}, content_type="application/json")
    assert minutes_left() == 32


def test_the_admin_extends_a_round(wait, timed, admin_client):
    admin_client.post("/admin/league/round/", {"action": "extend", "_selected_action": timed.pk})
    assert minutes_left() == 35


def test_a_round_that_is_over_cannot_be_extended(timed, desk):
    nights.play_out(timed)
    answer = desk.post(f"/api/v1/rounds/{timed.pk}/extend/", {}, content_type="application/json")
    assert answer.json()["error"]["code"] == "no_clock"


def test_the_desk_pauses_and_offers_to_resume(started, desk):
    page = desk.post(f"/events/{started().pk}/desk/", {"action": "pause"}, follow=True).text
    assert Event.objects.get().paused
    assert 'value="resume"' in page


def test_the_api_pauses(started, desk):
    answer = desk.patch(f"/api/v1/events/{started().pk}/", {"paused": True}, content_type="application/json")
    assert answer.json()["paused"]


def test_the_admin_pauses(started, admin_client):
    admin_client.post("/admin/league/event/", {"action": "pause", "_selected_action": started().pk})
    assert Event.objects.get().paused


def test_the_api_says_when_the_next_round_is(announce, client):
    event = announce()
    step = client.get(f"/api/v1/events/{event.pk}/schedule/").json()["next"]
    assert (step["action"], step["round"]) == ("pair", 1)
    assert step["at"] == client.get(f"/api/v1/events/{event.pk}/").json()["starts_at"]


def test_the_prompt_comes_at_zero_on_a_screen_whose_clock_is_wrong(live_server, page, timed):
    page.clock.install(time=timezone.now() + timedelta(hours=3))
    page.goto(f"{live_server.url}/events/{timed.event_id}/room/")
    page.route("**/room/", lambda route: route.abort())
    expect(page.get_by_role("timer")).to_contain_text(re.compile("29:|28:|30:00"))
    expect(page.get_by_text("Time is up")).to_be_hidden()
    page.clock.fast_forward("30:00")
    expect(page.get_by_text("Time is up")).to_be_visible()


def own_page(client, league):
    ann = nights.named(league, "Ann")
    client.get(links.link_of(ann).get_absolute_url())
    return client.get(f"/players/{ann.pk}/next/").text


def test_a_member_who_has_checked_in_sees_the_countdown_to_round_one(client, league, announce):
    announce()
    assert re.search("Round 1 in <count-down.*>10:00<", own_page(client, league))


def test_a_member_sees_the_countdown_to_the_next_round(client, league, started):
    nights.play_out(rounds.latest(started(break_minutes=4)))
    assert re.search("Round 2 in <count-down.*>4:00<", own_page(client, league))


def test_a_member_sees_what_is_left_of_a_timed_round(client, league, wait, timed):
    assert re.search("Round 1: <count-down.*>30:00<", own_page(client, league))


def test_a_member_sees_that_a_dispute_holds_up_the_event(client, league, started):
    nights.play_out(round := rounds.latest(started()))
    disputes.dispute(table := round.fixtures.first(), table.home, "Wrong", by=None)
    assert "Waiting for a dispute to be settled" in own_page(client, league)
