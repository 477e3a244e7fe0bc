"""An online event that runs itself, and the players who do not come."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cardroom import clocks, seating
from jobs.models import Heartbeat, Outage
from league import links
from league.draw import entries, manual_pairings, rounds
from league.models import Event, Notice
from league.results import writes
from league.schedule import controls
from tests.league.factories import points
from tests.league.nights import named, table_of, win

pytestmark = pytest.mark.django_db


@pytest.fixture
def online(announce, wait):
    """Start an online event, by default of Ann against Bob."""

    def online(size=2, required=True, clock=None, **settings):
        event = announce(size, **{"planned_rounds": 3} | settings)
        seating.set_terms(event, {**(clock or clocks.live()), "required": required})
        wait(10)
        return event

    return online


def anns_table(event):
    return table_of(event.rounds.first(), "Ann")


def sit(event, name):
    fixture = table_of(rounds.latest(event), name)
    return seating.sit_at_match(fixture, fixture.seat_of(named(event.league, name)))


def withdrawn(event):
    return sorted(event.entries.filter(withdrawn=True).values_list("player__name", flat=True))


def test_a_no_show_forfeits_is_withdrawn_and_is_told(online, wait):
    sit(event := online(no_show_minutes=3), "Ann")
    wait(2.9)
    assert withdrawn(event) == []
    wait(0.1)
    assert withdrawn(event) == ["Bob"]
    assert anns_table(event).winner.name == "Ann"
    assert Notice.objects.get(kind="time_loss").player.name == "Bob"


def test_if_neither_comes_both_lose(online, wait):
    event = online()
    wait(10)
    assert withdrawn(event) == ["Ann", "Bob"]
    assert anns_table(event).double_forfeit
    assert Event.objects.get().finished


def test_of_two_who_sat_down_apart_the_one_who_left_first_forfeits(online, wait):
    sit(event := online(), "Bob")
    wait(5)
    sit(event, "Ann")
    wait(5)
    assert withdrawn(event) == ["Bob"]


def test_a_game_that_both_have_left_does_not_hold_up_the_event(online, wait):
    event = online()
    wait(5)
    sit(event, "Ann")
    sit(event, "Bob")
    wait(9)
    assert withdrawn(event) == []
    wait(1)
    assert withdrawn(event) == ["Ann", "Bob"]


def test_a_knockout_goes_on_past_an_empty_table(online, wait):
    event = online(4, format="knockout", planned_rounds=None)
    win(anns_table(event), "Ann")
    wait(10)
    wait(5)
    assert Event.objects.get().finished
    assert rounds.latest(event).fixtures.get().home.name == "Ann"


def test_nobody_forfeits_for_an_outage(online, wait):
    sit(event := online(), "Ann")
    down = timezone.now() + timedelta(minutes=4)
    Heartbeat.objects.create(at=down, next_by=down)
    wait(60)
    assert withdrawn(event) == []
    Heartbeat.objects.all().delete()
    Outage.objects.create(began_at=down, ended_at=timezone.now())
    wait(5.9)
    assert withdrawn(event) == []
    wait(0.1)
    assert withdrawn(event) == ["Bob"]


def test_after_a_pause_there_is_the_whole_time_again(online, wait):
    sit(event := online(), "Ann")
    wait(9)
    controls.pause(event)
    wait(30)
    controls.pause(event, paused=False)
    wait(9)
    assert withdrawn(event) == []
    wait(1)
    assert withdrawn(event) == ["Bob"]


def test_players_who_are_moved_to_another_table_have_the_whole_time(league, online, wait):
    event = online(4)
    wait(9)
    [other] = event.fixtures.exclude(pk=anns_table(event).pk)
    manual_pairings.swap(rounds.latest(event), named(league, "Ann"), other.home)
    wait(9)
    assert withdrawn(event) == []


def test_a_forfeit_that_the_organiser_takes_back_is_not_repeated_at_once(league, online, wait):
    event = online(6)
    for table in event.fixtures.exclude(pk=anns_table(event).pk):
        win(table, table.home.name)
    sit(event, "Ann")
    wait(10)
    writes.resume(table := anns_table(event), by=None)
    entries.change_field(event, arriving=table.players)
    wait(9)
    assert withdrawn(event) == []


def test_on_a_clock_of_days_there_is_a_moves_time_to_sit_down(online, wait):
    sit(event := online(clock=clocks.slow(2)), "Ann")
    wait(47 * 60)
    assert withdrawn(event) == []
    wait(60)
    assert withdrawn(event) == ["Bob"]


def test_where_real_cards_are_allowed_the_time_runs_from_when_one_sits_down(online, wait):
    event = online(required=False)
    wait(30)
    sit(event, "Ann")
    wait(9)
    assert withdrawn(event) == []
    wait(1)
    assert withdrawn(event) == ["Bob"]


def test_a_match_on_a_pad_has_no_no_shows(online, wait):
    sit(event := online(required=False), "Ann")
    writes.record_hand(anns_table(event), points(0, 20), by=None)
    wait(60)
    assert withdrawn(event) == []


def test_the_opponent_sees_the_countdown_and_then_their_win(league, online, wait):
    event, ann = online(), Client()
    ann.get(links.link_of(named(league, "Ann")).get_absolute_url())
    table = ann.post(reverse("cardroom:sit", args=[anns_table(event).match_id])).url
    wait(3)
    page = ann.get(table).text
    assert "Bob has <count-down" in page
    assert ">7:00<" in page
    wait(7)
    assert "Ann wins" in ann.get(table).text


def test_the_desk_and_the_api_show_who_has_sat_down(league, organiser, client, online):
    sit(event := online(), "Ann")
    client.force_login(organiser)
    assert "Ann has sat down" in client.get(f"/events/{event.pk}/desk/").text
    [table] = client.get(f"/api/v1/events/{event.pk}/schedule/").json()["tables"]
    assert table["seated"] == [named(league, "Ann").pk]
    assert table["awaited"] == [named(league, "Bob").pk]


def test_a_members_own_page_counts_down_to_the_forfeit(league, client, online):
    sit(online(), "Ann")
    assert "Bob has <count-down" in client.get(links.link_of(named(league, "Ann")).get_absolute_url(), follow=True).text
