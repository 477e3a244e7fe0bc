"""An event's deals are chosen in the API and the admin as on the plan's page."""

from importlib import import_module

import pytest
from django.apps import apps

from bots.models import Run
from league import events, leagues
from league.draw import entries, rounds
from tests.bots.leagues import bot_league, work

pytestmark = pytest.mark.django_db


@pytest.fixture
def cup(organiser):
    league = bot_league("simple", "random")
    leagues.appoint(league, organiser)
    event = events.create_event(league, "Cup", format="round_robin")
    entries.change_field(event, arriving=list(league.players.all()))
    return event


def dealt_afresh(event):
    rounds.open_next_round(event)
    work()
    return event.duels.get().independent_deals


def test_an_event_that_was_made_at_the_desk_deals_independently(cup):
    assert dealt_afresh(cup)


def test_an_upgrade_keeps_the_duplicate_deals_of_an_event_that_has_not_begun(cup):
    import_module("bots.migrations.0024_events_keep_their_deals").keep_duplicate_deals(apps, None)
    assert not dealt_afresh(cup)


def test_the_api_chooses_duplicate_deals_until_the_event_has_finished(client, cup, organiser, outsider):
    address = f"/api/v1/runs/{cup.pk}/"

    def choose(user, choice):
        client.force_login(user)
        return client.patch(address, {"independent_deals": choice}, content_type="application/json")

    assert choose(outsider, choice=True).status_code == 403
    assert client.get(address).json() == {"event": cup.pk, "independent_deals": True, "follows_uploads": False}
    assert choose(organiser, choice=False).json()["independent_deals"] is False
    assert not dealt_afresh(cup)
    assert choose(organiser, choice=True).status_code == 409


def test_the_admin_chooses_independent_deals_for_an_event_of_bots_only(admin_client, cup, event):
    assert "is a league of people" in admin_client.post("/admin/bots/run/add/", {"event": event.pk}).text
    admin_client.post("/admin/bots/run/add/", {"event": cup.pk, "follows_uploads": "on"})
    admin_client.post(f"/admin/bots/run/{Run.objects.get().pk}/change/", {"independent_deals": "on"})
    assert (dealt_afresh(cup), Run.objects.get().follows_uploads) == (True, False)
