"""An event's life: its states, its time on the league's clock, its announcements and its weekly copies."""

from datetime import UTC, date, datetime, time, timedelta
from unittest import mock

import icalendar
import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from backups import conversions
from cardroom import seating
from league import events, leagues, members, repeats, signups
from league.draw import entries, manual_pairings, rounds
from league.models import Event, League, Notice
from league.results import writes
from league.schedule import runner
from league.standings import tables
from tests.league.confirming import go_on
from tests.league.factories import points
from tests.support.browser import sign_in
from upcard import environment

EVENING_IN_NEW_YORK = datetime(2031, 3, 5, 1, 30, tzinfo=UTC)
"""Tuesday 4 March, at 20:30. The clocks go forward on the Sunday after."""


@pytest.fixture
def new_york(league):
    leagues.change_league(league, time_zone="America/New_York")
    return league


@pytest.fixture
def that_evening():
    with mock.patch("django.utils.timezone.now", return_value=EVENING_IN_NEW_YORK):
        yield


@pytest.fixture
def night(new_york, players):
    return events.create_event(new_york, "Night, 4 March", starts_at=EVENING_IN_NEW_YORK, place="The hall")


@pytest.fixture
def api(client, organiser):
    client.force_login(organiser)
    return lambda method, path, **body: getattr(client, method)(f"/api/v1/{path}/", body, "application/json")


def pair(event, players):
    entries.change_field(event, arriving=players)
    return rounds.open_next_round(event)


def subjects(player):
    return [notice.subject for notice in player.notices.order_by("pk")]


def test_pairing_puts_an_upcoming_event_under_way(night, players):
    assert night.state == "upcoming"
    pair(night, players)
    assert Event.objects.get().state == "under_way"


def test_unpairing_an_event_that_lies_ahead_makes_it_upcoming_again(night, players):
    manual_pairings.unpair_round(pair(night, players))
    assert Event.objects.get().state == "upcoming"


def test_a_paired_event_cannot_be_made_upcoming(night, players):
    pair(night, players)
    with pytest.raises(ValidationError, match="has been paired"):
        events.move_event(night, "upcoming")


def test_open_play_is_under_way_from_its_day(league):
    assert events.create_event(league, "Now", format="open").state == "under_way"
    later = events.create_event(league, "Later", format="open", starts_at=timezone.now() + timedelta(hours=1))
    runner.run_league(league.pk)
    assert Event.objects.get(pk=later.pk).state == "upcoming"
    with mock.patch("django.utils.timezone.now", return_value=later.starts_at):
        runner.run_league(league.pk)
    assert Event.objects.get(pk=later.pk).state == "under_way"


def test_cancelling_at_the_desk_asks_and_then_unpairs_and_tells(night, players, client, organiser):
    pair(night, players)
    client.force_login(organiser)
    go_on(client.post(f"/events/{night.pk}/desk/", {"action": "cancel"}))
    assert Event.objects.get().state == "cancelled"
    assert not night.fixtures.exists()
    assert not tables.counted_events(night.season).exists()
    assert subjects(players[0])[-1] == "Night, 4 March is cancelled"


def test_an_event_with_a_score_cannot_be_cancelled(night, players):
    writes.record_totals(pair(night, players).fixtures.first(), (100, 50), by=None)
    with pytest.raises(ValidationError, match="cannot be cancelled"):
        events.move_event(night, "cancelled")


def test_a_cancelled_event_takes_no_make_up_match(night, players):
    events.move_event(night, "cancelled")
    with pytest.raises(ValidationError, match="is cancelled"):
        manual_pairings.add_match(night, *players[:2])


def test_a_reopened_event_has_its_signups(night, players):
    signups.sign_up(night, players[0])
    events.move_event(night, "cancelled")
    events.reopen_event(night)
    assert night.state == "upcoming"
    assert night.signups.count() == 1
    assert "is on again" in subjects(players[0])[-1]


def test_closing_the_season_cancels_what_lies_ahead(night):
    leagues.roll_over(night.league, "Next")
    assert Event.objects.get().state == "cancelled"


@pytest.mark.parametrize(("finished", "state"), [(True, "finished"), (False, "under_way")])
def test_an_older_league_file_gives_a_state(finished, state):
    conversions.ROW_STEPS["league.event"](row := {"finished": finished})
    assert row == {"state": state}


def test_an_event_ahead_is_announced_on_the_leagues_clock(night, players):
    assert subjects(players[0]) == ["Night, 4 March: Tuesday 4 March 2031, 20:30 EST"]


def test_an_event_made_on_the_night_is_not_announced(league, players):
    events.create_event(league, "Tonight")
    assert not Notice.objects.exists()


def test_a_hidden_event_is_announced_when_it_is_revealed(new_york, players):
    surprise = events.create_event(new_york, "Surprise", starts_at=EVENING_IN_NEW_YORK, hidden=True)
    assert subjects(players[0]) == []
    events.change_event(surprise, hidden=False)
    assert len(subjects(players[0])) == 1


def test_members_hear_of_a_new_place_but_not_of_new_points(night, players):
    events.change_event(night, win_points=3)
    events.change_event(night, place="The pub")
    assert len(subjects(players[0])) == 2
    assert "Where: The pub" in players[0].notices.first().text


def test_a_night_in_new_york_is_dated_by_its_own_clock(that_evening, new_york, players):
    assert events.create_event(new_york, "Tonight").date == date(2031, 3, 4)
    fixture = manual_pairings.add_match(events.create_event(new_york, "Open", format="open"), *players[:2])
    writes.record_totals(fixture, (100, 50), by=None)
    assert fixture.match.played_on == date(2031, 3, 4)


def test_a_new_time_zone_moves_nothing_that_is_stored(night):
    leagues.change_league(night.league, time_zone="Asia/Tokyo")
    assert Event.objects.values_list("date", "starts_at").get() == (date(2031, 3, 4), EVENING_IN_NEW_YORK)


def test_a_new_date_keeps_the_local_hour(night):
    events.change_event(night, date=date(2031, 7, 1))
    assert night.when == "Tuesday 1 July 2031, 20:30 EDT"


def test_an_hour_that_the_clocks_skip_is_refused(night):
    with pytest.raises(ValidationError, match="there is no 02:30"):
        events.change_event(night, date=date(2031, 3, 9), start_time=time(2, 30))


@pytest.mark.parametrize(("machine", "zone"), [("Europe/Paris", "Europe/Paris"), (None, "UTC"), ("Nowhere", "UTC")])
def test_the_sites_zone_is_the_machines(monkeypatch, machine, zone):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: machine)
    assert environment.time_zone("UPCARD_NOT_SET") == zone


@pytest.mark.slow
def test_a_new_club_takes_its_browsers_zone(live_server, new_page, organiser):
    sign_in(page := new_page(timezone_id="America/Chicago"), live_server.url, organiser)
    page.goto(f"{live_server.url}/start/")
    page.get_by_label("The club's name").fill("Chicago")
    page.get_by_role("button", name="Start the club").click()
    page.wait_for_url("**/desk/")
    assert League.objects.get().time_zone == "America/Chicago"


def test_a_weekly_repeat_keeps_the_hour_the_settings_and_the_online_terms(night, client, organiser):
    events.change_event(night, capacity=8, house_rules={"target": 150})
    seating.set_terms(night, {"move_seconds": 45, "required": True})
    client.force_login(organiser)
    client.post(f"/events/{night.pk}/desk/repeat/", {"until": "2031-03-18"})
    last = Event.objects.first()
    assert Event.objects.count() == 3
    assert last.name == "Night, 18 March"
    assert last.when == "Tuesday 18 March 2031, 20:30 EDT"
    assert (last.capacity, last.place, last.rules.target) == (8, "The hall", 150)
    assert (last.online.move_seconds, last.online.required) == (45, True)


def test_a_repeat_is_one_notice_and_makes_each_week_once(night, players):
    repeats.repeat_weekly(night, date(2031, 3, 25))
    assert subjects(players[0])[1:] == ["Night, 11 March: every Tuesday from 11 March until 25 March 2031"]
    assert [copy.date for copy in repeats.repeat_weekly(night, date(2031, 4, 1))] == [date(2031, 4, 1)]


@pytest.mark.parametrize(("until", "cause"), [(date(2031, 3, 10), "No Tuesday is left"), (date.max, "60 weeks")])
def test_a_repeat_that_is_too_short_or_too_long_is_refused(night, until, cause):
    with pytest.raises(ValidationError, match=cause):
        repeats.repeat_weekly(night, until)


def test_the_first_page_leads_with_now_and_then_next(night, players, client):
    events.create_event(night.league, "Much later", date=date(2032, 1, 1))
    pair(events.create_event(night.league, "Tonight"), players)
    text = client.get(night.league.get_absolute_url()).text
    assert text.index("Tonight") < text.index("Next: ") < text.index("Night, 4 March") < text.index("Much later")


def test_notes_have_working_links_and_stay_text(night, client):
    events.change_event(night, notes="<b>Map</b>: https://example.org/map")
    text = client.get(night.get_absolute_url()).text
    assert '&lt;b&gt;Map&lt;/b&gt;: <a href="https://example.org/map"' in text


def calendar(client, league):
    return icalendar.Calendar.from_ical(client.get(f"/leagues/{league.slug}/calendar.ics").content)


def test_the_calendar_has_the_time_the_place_and_a_cancellation(night, client):
    events.move_event(night, "cancelled")
    [entry] = calendar(client, night.league).events
    assert (entry.start, entry["location"], entry["status"]) == (EVENING_IN_NEW_YORK, "The hall", "CANCELLED")


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_an_empty_calendar_has_the_one_component_that_makes_it_valid(league, client, zone):
    leagues.change_league(league, time_zone=zone)
    [component] = calendar(client, league).subcomponents
    assert component.name == "VTIMEZONE"
    assert component.subcomponents


def test_the_desks_form_takes_the_time_on_the_leagues_clock(new_york, client, organiser):
    client.force_login(organiser)
    form = {"name": "Night", "format": "swiss", "date": "2031-03-04", "start_time": "20:30", "length_kind": "games"}
    form |= {"length_count": 1, "win_points": 2, "draw_points": 1}
    desk = client.post(f"/leagues/{new_york.slug}/manage/new-event/", form)["Location"]
    assert Event.objects.get().starts_at == EVENING_IN_NEW_YORK
    assert 'value="20:30"' in client.get(f"{desk}settings/").text


def test_the_admin_adds_a_run_of_weeks(new_york, admin_client):
    form = {"league": new_york.pk, "name": "Night", "format": "swiss", "date": "2031-03-04", "start_time": "20:30"}
    admin_client.post("/admin/league/event/add/", form | {"repeat_until": "2031-03-11"})
    assert [event.when[-9:] for event in Event.objects.soonest_first()] == ["20:30 EST", "20:30 EDT"]


@pytest.mark.parametrize("start", ["2031-03-05T01:30:00Z", "2031-03-04T20:30"])
def test_the_api_dates_an_event_by_its_start(new_york, api, start):
    made = api("post", "events", league=new_york.pk, name="Night", starts_at=start).json()
    assert (made["date"], made["starts_at"]) == ("2031-03-04", "2031-03-04T20:30:00-05:00")
    assert (made["state"], made["finished"]) == ("upcoming", False)
    assert api("post", "events", league=new_york.pk, name="Night", starts_at=start).status_code == 200


@pytest.mark.parametrize(
    "body",
    [{"starts_at": "0001-01-01T00:00:00Z"}, {"starts_at": "9999-12-31T23:59"}, {"state": "over"}, {"capacity": 0}],
)
def test_the_api_refuses_a_bad_value(night, api, body):
    assert api("patch", f"events/{night.pk}", **body).status_code == 400


def test_the_api_refuses_a_date_and_a_start_on_different_days(night, api):
    answer = api("patch", f"events/{night.pk}", date="2031-04-01", starts_at="2031-04-08T19:00")
    assert "the start falls on 2031-04-08" in answer.json()["error"]["message"]


def test_the_api_refuses_an_unknown_time_zone(league, api):
    assert "no time zone called" in api("patch", f"leagues/{league.slug}", time_zone="../Mars").text


@pytest.mark.parametrize(
    ("change", "state", "finished"),
    [
        ({"finished": True}, "finished", True),
        ({"state": "cancelled"}, "cancelled", True),
        ({"state": "under_way"}, "under_way", False),
        ({"date": "2031-04-01"}, "upcoming", False),
    ],
)
def test_the_api_takes_an_event_back_with_one_field_changed(night, api, change, state, finished):
    answer = api("patch", f"events/{night.pk}", **api("get", f"events/{night.pk}").json() | change).json()
    assert (answer["state"], answer["finished"]) == (state, finished)


def test_the_api_repeats_an_event(night, api):
    assert len(api("post", f"events/{night.pk}/repeat", until="2031-03-18").json()["events"]) == 2


@pytest.mark.parametrize(("ticked", "online"), [({"later_weeks": "on"}, 3), ({}, 1)])
def test_online_terms_can_follow_to_the_weeks_that_are_already_made(client, organiser, night, ticked, online):
    repeats.repeat_weekly(night, date(2031, 3, 18))
    events.create_event(night.league, "Another night", date=date(2031, 3, 25))
    client.force_login(organiser)
    address = f"/events/{night.pk}/online/"
    assert "Do the same for its 2 later weeks" in client.get(address).text
    client.post(address, {"mode": "required", "clock": "slow", "days": 2, **ticked})
    assert Event.objects.filter(online__required=True).count() == online


def test_a_start_in_the_skipped_hour_is_announced_as_the_pages_show_it(night, players):
    events.change_event(night, starts_at=datetime(2031, 3, 9, 2, 30, tzinfo=night.league.zone))
    assert subjects(players[0])[-1].endswith("03:30 EDT")


def test_a_scores_history_and_sent_messages_go_by_the_leagues_clock(client, organiser, night, players, time_machine):
    time_machine.move_to(datetime(2031, 3, 5, 2, 47, tzinfo=UTC), tick=False)
    fixture = manual_pairings.add_match(night, *players[:2])
    writes.record_hand(fixture, points(0, 10), by=organiser)
    members.message(night.league, "Hello", "All", by=organiser)
    client.force_login(organiser)
    assert "4 Mar 2031, 21:47" in client.get(f"/matches/{fixture.match_id}/corrections/").text
    assert ">4 Mar<" in client.get(f"/leagues/{night.league.slug}/manage/message/").text
