from django.urls import reverse

from league import events, leagues, members
from league.draw import entries, rounds
from league.results import writes
from league.standings import ratings, tables
from tests.league.factories import make_event, make_fixture, make_league, make_players, play
from tests.league.nights import play_out
from tests.support.browser import scrolls_sideways


def test_a_best_of_season_shows_each_nights_points_and_which_were_dropped(league, client):
    ann, bob = make_players(league, "Ann", "Bob")
    season = league.current_season()
    leagues.change_season(season, method="best", best_events=2)
    for wins in (2, 1, 3):
        event = make_event(league)
        for _ in range(wins):
            play(event, ann, bob)
    [first, _] = tables.season_table(season)
    assert (first.points, [night[1:] for night in first.nights]) == (10, [(4, False), (2, True), (6, False)])
    assert "<s>2</s>" in client.get(season.get_absolute_url()).text


def test_a_players_matches_are_counted_alike_in_the_list_and_on_their_page(league, client):
    ann, bob = make_players(league, "Ann", "Bob")
    event = make_event(league)
    play(event, ann, bob)
    writes.forfeit(make_fixture(event, ann, bob), 1, by=None)
    writes.forfeit_both(make_fixture(event, ann, bob), by=None)
    play(make_event(league, hidden=True), ann, bob)
    ratings.refresh(league)
    listed = dict(client.get(reverse("league:players", args=[league.slug])).context["rows"])
    assert listed[ann] == client.get(ann.get_absolute_url()).context["career"].record.played == 3


def test_the_admins_picker_names_each_players_league(admin_client, client):
    for name in ("North", "South"):
        make_players(make_league(name), "Ann")
    address = reverse("admin:autocomplete") + "?app_label=league&model_name=entry&field_name=player&term=Ann"
    assert [row["text"] for row in admin_client.get(address).json()["results"]] == ["Ann (North)", "Ann (South)"]
    assert client.get(address).status_code == 302


def test_the_admins_delete_page_says_what_will_go(league, admin_client):
    ann, bob = make_players(league, "Ann", "Bob")
    play(make_event(league), ann, bob)
    address = reverse("admin:league_league_delete", args=[league.pk])
    page = admin_client.get(address).text
    assert all(f"<li>{part}</li>" in page for part in ("1 season", "2 players", "1 event", "1 match"))
    admin_client.post(address, {"post": "yes"})
    assert not type(league).objects.exists()


def test_the_room_screen_shows_everyone_without_scrolling(live_server, new_page, league):
    screen = new_page(viewport={"width": 1920, "height": 1080})
    players = members.add_players(league, [f"Christopher Hollingsworth {number}" for number in range(128)])
    for size in (13, 128):
        event = events.create_event(league, "Night")
        entries.change_field(event, arriving=players[:size])
        round = rounds.open_next_round(event)
        if size == 13:
            play_out(round)
        screen.goto(live_server.url + reverse("desk:room", args=[event.pk]))
        assert screen.locator(".standings tbody th").count() == size
        assert screen.evaluate("document.documentElement.scrollHeight") <= 1080
        assert not scrolls_sideways(screen)
