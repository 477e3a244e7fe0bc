from datetime import date, timedelta

import pytest
from django.urls import reverse

from league import events, leagues
from league.models import Event, League, Notice
from league.models.formats import FORMAT_SPECS
from league.views.desk.rules_form import QUESTIONS
from tests.league.nights import night


@pytest.fixture
def browser(client, organiser):
    client.force_login(organiser)
    return client


def send(browser, address, **changes):
    """Send the page's form as it is shown, but for these changes."""
    values = {field.name: field.value() for field in browser.get(address).context["form"]} | changes
    sent = {name: value for name, value in values.items() if value is not None and value is not False}
    return browser.post(address, sent, follow=True)


def new(league, format):
    return f"/leagues/{league.slug}/manage/new-event/?format={format}"


def test_a_new_event_asks_for_its_kind_first(browser, league):
    page = browser.get(new(league, "")).text
    assert "Everyone plays everyone" in page
    assert 'name="name"' not in page
    assert "Practice ladder" not in page


@pytest.mark.parametrize("format", [name for name, spec in FORMAT_SPECS.items() if spec.for_people])
def test_each_kind_shows_a_few_fields_and_is_created_as_shown(browser, league, format):
    assert len(browser.get(new(league, format)).context["form"].shown_fields) <= 6
    assert "is set for" in send(browser, new(league, format)).text
    assert Event.objects.get().format == format
    assert Event.objects.get().tiebreaks == league.tiebreaks or FORMAT_SPECS[format].takes("tiebreaks")


@pytest.mark.parametrize(("format", "asked"), [("round_robin", False), ("double_knockout", True)])
def test_the_desk_the_admin_and_the_api_agree_on_what_applies(browser, admin_client, league, format, asked):
    event = night(league, 4, format)
    assert ("Replay the final" in browser.get(f"/events/{event.pk}/desk/settings/").text) == asked
    assert ("Replay the final" in admin_client.get(f"/admin/league/event/{event.pk}/change/").text) == asked
    assert ("replay_final" in browser.get(f"/api/v1/events/{event.pk}/").json()["applicable_settings"]) == asked


def test_a_planned_playoff_brings_its_own_settings(league):
    assert "third_place" in events.applicable_settings(night(league, 4, qualifiers=4))


def test_a_new_kind_leaves_the_old_kinds_settings_behind(browser, league):
    event = night(league, 4, sections=2, round_minutes=30)
    send(browser, f"/events/{event.pk}/desk/settings/?format=open")
    event.refresh_from_db()
    assert event.format == "open"
    assert event.sections == 1
    assert event.round_minutes is None


def test_a_planned_night_is_named_for_its_date_and_repeated(browser, league):
    page = send(browser, new(league, "swiss"), date="2031-03-04", repeat_until="2031-03-11")
    assert "1 weekly event has been added" in page.text
    assert [event.name for event in Event.objects.soonest_first()] == ["Club night, 4 March", "Club night, 11 March"]


def test_a_new_weekly_night_is_announced_once(browser, league, players):
    send(browser, new(league, "swiss"), name="Night", date="2031-03-04", repeat_until="2031-03-18")
    told = {notice.subject for notice in Notice.objects.all()}
    assert told == {"Night: every Tuesday from 4 March until 18 March 2031"}


def test_a_weekly_night_from_the_admin_is_announced_once(admin_client, league, players):
    night = {"league": league.pk, "format": "swiss", "name": "Night", "date": "2031-03-04"}
    admin_client.post("/admin/league/event/add/", night | {"repeat_until": "2031-03-11"})
    told = {notice.subject for notice in Notice.objects.all()}
    assert told == {"Night: every Tuesday from 4 March until 11 March 2031"}


def test_a_weekly_night_that_begins_tonight_is_announced_from_next_week(browser, league, players):
    send(browser, new(league, "swiss"), repeat_until=league.today() + timedelta(weeks=2))
    assert {notice.event.date for notice in Notice.objects.all()} == {league.today() + timedelta(weeks=1)}


def test_house_rules_fold_the_questions_that_have_no_answer(browser, league):
    leagues.change_league(league, house_rules={"target": 150, "box_bonus": 20})
    shown, folded = browser.get(reverse("desk:house_rules", args=[league.slug])).text.split('class="fold"')
    assert [name for name in QUESTIONS if f'name="{name}"' in shown] == ["target", "box_bonus"]
    assert sum(f'name="{name}"' in folded for name in QUESTIONS) == len(QUESTIONS) - 2


def test_a_repeat_that_is_refused_creates_nothing(browser, league):
    assert (
        "No Tuesday is left" in send(browser, new(league, "swiss"), date="2031-03-04", repeat_until="2031-03-05").text
    )
    assert not Event.objects.exists()


def test_an_upcoming_event_is_repeated_from_its_settings(browser, league):
    event = events.create_event(league, "Night", date=date(2031, 3, 4))
    send(browser, f"/events/{event.pk}/desk/settings/", repeat_until="2031-03-18")
    assert Event.objects.count() == 3


def test_an_error_opens_the_fold(browser, league):
    assert 'class="fold" open' in send(browser, new(league, "swiss"), capacity=0).text


@pytest.mark.parametrize(
    ("occasion", "leads_to", "made"), [("now", "/desk/", 1), ("later", "/new-event/", 0), ("import", "/import/", 0)]
)
def test_a_new_club_has_an_event_only_if_it_is_playing_now(browser, occasion, leads_to, made):
    page = send(browser, "/start/", name="Elm Street", occasion=occasion)
    assert page.request["PATH_INFO"].endswith(leads_to)
    assert Event.objects.count() == made
    assert str(League.objects.get(name="Elm Street").length) == "one game"


def test_a_club_is_not_offered_the_rules_of_a_bot_competition(browser):
    assert "EAAI" not in browser.get("/start/").text


def test_the_best_two_count(browser, league):
    page = send(browser, f"/leagues/{league.slug}/manage/season/", method="best", best_events=2)
    assert "best 2 events" in page.text


def test_divisions_are_made_on_their_own_page(browser, league, players):
    address = f"/leagues/{league.slug}/manage/divisions/"
    assert address in browser.get(f"/leagues/{league.slug}/manage/").text
    page = browser.post(address, {"divisions": 2}, follow=True)
    assert "Now say who is in which" in page.text
    assert f'name="player-{players[0].pk}"' in page.text
