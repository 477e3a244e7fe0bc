from datetime import date

import icalendar
import pytest
from django.test import Client
from django.urls import reverse

from league import leagues, links, members
from league.models import League
from tests.league.factories import make_event, make_league

AWKWARD = "Zoë's night; one, two\r\nBEGIN:VEVENT"


def test_the_feed_has_each_night_that_is_not_hidden_and_names_stay_text(league, client):
    night = make_event(league, name=AWKWARD, date=date(2027, 1, 5))
    make_event(league, name="Surprise", hidden=True)
    League.objects.update(name=AWKWARD)
    response = client.get(reverse("league:calendar", args=[league.slug]))
    assert response["Content-Type"] == "text/calendar; charset=utf-8"
    assert response.text.splitlines().count("BEGIN:VEVENT") == 1
    [event] = icalendar.Calendar.from_ical(response.content).events
    assert event["summary"] == f"{AWKWARD}: {AWKWARD}".replace("\r", "")
    assert (event.start, event.end) == (date(2027, 1, 5), date(2027, 1, 6))
    assert event["url"].endswith(night.get_absolute_url())


@pytest.fixture
def private(league, event):
    leagues.change_league(league, public=False)
    return league


def own_address(client, league):
    return client.get(league.current_season().get_absolute_url()).context["calendar"]


def opens(address):
    return {200: True, 404: False}[Client().get(address).status_code]


def test_a_members_only_feed_opens_with_its_own_key_and_no_other(private, client, organiser):
    client.force_login(organiser)
    path, key = own_address(client, private).split("?key=")
    assert opens(f"{path}?key={key}")
    assert not any(opens(f"{path}?key={wrong}") for wrong in ("", key[:-1], f"p{key[1:]}", "é", f"a{'9' * 30}-0"))
    other = make_league("Other", public=False)
    leagues.appoint(other, organiser)
    assert not opens(f"{reverse('league:calendar', args=[other.slug])}?key={key}")
    organiser.set_password("another")
    organiser.save()
    assert not opens(f"{path}?key={key}")


def test_a_key_stops_when_its_member_leaves(private, client, member):
    client.force_login(member)
    assert opens(address := own_address(client, private))
    members.change_player(member.players.get(), active=False)
    assert not opens(address)


def test_a_key_stops_with_the_link_that_it_came_from_and_does_not_give_it_away(private, client, players):
    code = links.link_of(players[1]).code
    client.get(f"/p/{code}/")
    assert opens(address := own_address(client, private))
    assert code not in address
    links.revoke(players[1])
    assert not opens(address)
