from datetime import timedelta

from games.models import Match
from league import leagues
from league.models import League
from tests.league.factories import make_event, make_league, make_players, play


def listed(client):
    return [league.name for league in client.get("/").context["page"]]


def play_in(league, days_ago=0):
    fixture = play(make_event(league), *make_players(league, "Ann", "Bob"))
    Match.objects.filter(fixture=fixture).update(played_on=league.today() - timedelta(days=days_ago))


def test_leagues_are_listed_by_recent_play(db, client):
    make_league("Aardvarks")
    play_in(make_league("Badgers"), days_ago=9)
    play_in(make_league("Zebras"), days_ago=2)
    assert listed(client) == ["Zebras", "Badgers", "Aardvarks"]


def test_a_strangers_league_is_listed_after_a_week_if_it_has_played(client, member, later):
    play_in(leagues.create_league("Played", organiser=member))
    leagues.create_league("Idle", organiser=member)
    assert listed(client) == []
    later(days=8)
    assert listed(client) == ["Played"]


def test_an_administrators_league_is_listed_at_once(client, admin_user):
    leagues.create_league("Ours", organiser=admin_user)
    assert listed(client) == ["Ours"]


def test_an_owner_cannot_list_an_unlisted_league(client, league, organiser):
    leagues.moderate(league, listing=League.Listing.UNLISTED)
    client.force_login(organiser)
    assert client.patch(f"/api/v1/leagues/{league.slug}/", {"listing": "listed"}, "application/json").status_code == 400
    client.logout()
    assert listed(client) == []
