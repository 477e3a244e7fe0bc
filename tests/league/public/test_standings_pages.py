import re

import pytest
from django.urls import reverse

from league import leagues, members
from league.draw import rounds
from tests.league import nights
from tests.league.factories import make_event, play


def text(response):
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def test_the_league_page_shows_what_is_being_played(client, league):
    event = nights.night(league, 3)
    nights.win(nights.table_of(rounds.open_next_round(event), "Bob"), "Bob")
    assert "1 Bob 1 1–0 100 +50 2" in text(client.get(league.get_absolute_url()))


def test_an_empty_league_tells_its_organiser_what_to_do(client, league, organiser):
    assert "Start the first event" not in text(client.get(league.get_absolute_url()))
    client.force_login(organiser)
    assert "Start the first event" in text(client.get(league.get_absolute_url()))


def test_live_standings_answer_304_until_something_changes(client, event, players):
    address = reverse("league:live", args=[event.pk])
    seen = {"If-None-Match": client.get(address)["ETag"]}
    assert client.get(address, headers=seen).status_code == 304
    play(event, *players[:2], (123, 45))
    assert "123–45" in text(client.get(address, headers=seen))


def test_a_round_shows_the_table_as_it_stood_then(client, league):
    event = nights.night(league, 4)
    first = nights.play_out(rounds.open_next_round(event))
    nights.play_out(rounds.open_next_round(event))
    assert "2–0" in text(client.get(event.get_absolute_url()))
    assert "2–0" not in text(client.get(first.get_absolute_url()))


def test_the_crosstable_reads_across(client, event, players):
    ann, bob, cy, _ = players
    play(event, ann, bob)
    play(event, ann, cy)
    play(event, ann, cy)
    shown = text(client.get(reverse("league:crosstable", args=[event.pk])))
    assert "1 Ann W 2 2 Di 3 Bob L 4 Cy 0" in shown


def test_only_the_embedded_table_can_be_framed(client, league, event, players):
    play(event, *players[:2])
    embedded = client.get(reverse("league:embed", args=[league.slug]))
    assert "1 Ann" in text(embedded)
    assert "X-Frame-Options" not in embedded
    assert "frame-ancestors *" in embedded["Content-Security-Policy"]
    assert client.get(league.get_absolute_url())["X-Frame-Options"] == "DENY"


def test_the_code_to_embed_has_the_address_that_others_can_reach(client, league, organiser, settings):
    settings.UPCARD_URL = "https://gin.example"
    client.force_login(organiser)
    shown = client.get(league.current_season().get_absolute_url()).text
    assert f"https://gin.example/leagues/{league.slug}/embed/" in shown


def test_a_members_only_league_is_never_embedded(client, league, organiser):
    leagues.change_league(league, public=False)
    client.force_login(organiser)
    assert client.get(reverse("league:embed", args=[league.slug])).status_code == 404


def test_a_hidden_event_leaves_no_trace_on_other_pages(client, league, players):
    play(make_event(league, name="Secret final", hidden=True), *players[:2], (177, 3))
    for shown in (league, league.current_season(), players[0]):
        assert not re.search("Secret|177|174", text(client.get(shown.get_absolute_url())))


@pytest.mark.parametrize("page", ["0", "-1", "x", "9" * 30])
def test_a_page_number_that_does_not_exist_gives_the_nearest(client, event, page):
    assert "Ann" in text(client.get(event.get_absolute_url(), {"page": page}))


def test_players_can_be_found_by_part_of_a_name(client, league, players):
    members.add_player(league, "100%")
    shown = text(client.get(reverse("league:players", args=[league.slug]), {"name": "%"}))
    assert "100%" in shown
    assert "Ann" not in shown
