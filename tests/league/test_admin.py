import pytest
from django.contrib import admin
from django.db import connection
from django.urls import reverse

from bots import sample as bot_sample
from bots.competitions import entries
from games.models import Hand
from league import leagues, sample
from league.models import Event, Fixture, League
from league.standings import tables
from tests.bots.leagues import work
from tests.league.confirming import go_on

LEAGUE = {
    "preset": "classic",
    "length_kind": "games",
    "win_points": 2,
    "draw_points": 1,
    "bye_points": 2,
}


def act(client, model, action, row):
    return client.post(f"/admin/league/{model}/", {"action": action, "_selected_action": row.pk}, follow=True).text


def new_event(client):
    fields = {
        "league": League.objects.get().pk,
        "name": "Cup",
        "format": "round_robin",
        "date": "2027-01-05",
        "everyone": "on",
    }
    client.post("/admin/league/event/add/", fields)
    return Event.objects.get()


def test_an_administrator_runs_a_league_of_people_without_a_shell(admin_client):
    admin_client.post(
        "/admin/league/league/add/", {**LEAGUE, "name": "Club", "kind": "people", "members": "Ann\nBob\nCy"}
    )
    event = new_event(admin_client)
    act(admin_client, "event", "schedule", event)
    assert (event.rounds.count(), event.fixtures.filter(away=None).count()) == (3, 3)
    act(admin_client, "event", "open_next_round", event)
    assert "still playing" in act(admin_client, "event", "open_next_round", event)

    fixture = Fixture.objects.in_play().get()
    hand = {"fixture": fixture.pk, "knocker": 0, "knocker_deadwood": 12, "defender_deadwood": 90}
    assert "the limit is 10" in admin_client.post("/admin/games/hand/add/", hand).text
    done = admin_client.post("/admin/games/hand/add/", hand | {"knocker_deadwood": 0}, follow=True).text
    assert f"{fixture.home} scores 115 (gin: 25 + 90). It stands 115–0. The game is over." in done

    change = f"/admin/games/hand/{Hand.objects.get().pk}/change/"
    assert "It is now won by" in go_on(admin_client.post(change, hand | {"knocker": 1, "knocker_deadwood": 0})).text
    assert {row.player: row.record.won for row in tables.event_table(event)}[fixture.away] == 1
    assert "has scores in 1" in admin_client.get(f"/admin/league/event/{event.pk}/delete/").text
    go_on(admin_client.post(change.replace("change", "delete"), {"post": "yes"}))
    assert Fixture.objects.in_play().get() == fixture


def test_an_administrator_runs_a_league_of_bots_without_a_shell(admin_client):
    admin_client.post("/admin/league/league/add/", {**LEAGUE, "name": "Arena", "kind": "bots"})
    assert League.objects.get().length_count == 100
    for bot in entries.house_bots().filter(name__in=["random", "simple"]):
        admin_client.post("/admin/bots/entrant/add/", {"league": League.objects.get().pk, "bot": bot.pk})
    act(admin_client, "event", "open_next_round", new_event(admin_client))
    work()
    assert Event.objects.get().finished


def test_every_list_form_and_search_of_the_admin_opens(admin_client):
    sample.create()
    bot_sample.create()
    for model, options in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert admin_client.get(reverse(f"{name}_changelist"), {"q": "a"}).status_code == 200, name
        assert admin_client.get(reverse(f"{name}_add")).status_code in (200, 403), name
        if row := options.model._default_manager.order_by("pk").first():
            assert admin_client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200, name


def test_a_change_form_starts_with_the_stored_values(admin_client, players, member):
    form = admin_client.get(f"/admin/league/player/{players[0].pk}/change/").context["adminform"].form
    assert form["name"].value() == "Ann"
    assert form["user"].value() == member.pk


def test_a_write_functions_error_is_shown_once_with_what_was_typed(admin_client, players):
    form = admin_client.post(f"/admin/league/player/{players[0].pk}/change/", {"name": "bob"}).context["adminform"].form
    [error] = form.non_field_errors()
    assert "already has" in error
    assert form["name"].value() == "bob"


def test_many_to_many_fields_are_saved(admin_client, players):
    ann, bob = players[:2]
    admin_client.post(f"/admin/league/player/{ann.pk}/change/", {"name": "Ann", "kept_apart_from": [bob.pk]})
    assert list(ann.kept_apart_from.all()) == [bob]


def test_adding_an_entry_brings_back_a_player_who_withdrew(admin_client, event, players):
    event.entries.update(withdrawn=True)
    admin_client.post("/admin/league/entry/add/", {"event": event.pk, "player": players[0].pk})
    assert event.entries.get(withdrawn=False).player == players[0]


def test_a_league_is_deleted_outside_the_admins_transaction(transactional_db, admin_client, league, monkeypatch):
    delete, in_transaction = leagues.delete_league, []

    def watched(row):
        in_transaction.append(connection.in_atomic_block)
        delete(row)

    monkeypatch.setattr(leagues, "delete_league", watched)
    admin_client.post(f"/admin/league/league/{league.pk}/delete/", {"post": "yes"})
    assert in_transaction == [False]
    assert not League.objects.exists()


@pytest.mark.parametrize("away", ["home", ""])
def test_a_match_needs_two_people(admin_client, event, players, away):
    fields = {"event": event.pk, "home": players[0].pk, "away": players[0].pk if away else ""}
    assert "two players" in admin_client.post("/admin/league/fixture/add/", fields).text
