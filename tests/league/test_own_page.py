"""A member's own page, without a browser."""

import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.contrib.staticfiles import finders
from django.utils import timezone

from league import events, links, members, merges, notices
from league.draw import rounds
from league.results import writes
from league.views.pad.member import stamps
from tests.league.factories import knock, make_fixture, make_players, play
from tests.league.nights import named, night, play_out


@pytest.fixture
def address(client, players):
    """Bob's page. The client has opened his link."""
    client.get(links.link_of(players[1]).get_absolute_url())
    return f"/players/{players[1].pk}/next/"


@pytest.fixture
def poll(client, address):
    """Open the page, and return a function that polls as its script does."""

    def open_page():
        stamp = re.search(r'data-stamp="(.+?)"', client.get(address).text)[1]
        return lambda: client.get(address, headers={"Upcard-Seen": stamp, "HX-Request": "true"})

    return open_page


def test_it_names_the_event_round_table_and_opponent(client, address, league):
    rounds.open_next_round(night(league, 2))
    page = client.get(address).text
    assert "Night · Round 1" in page
    assert "<title>Table 1: you play Ann" in page


def test_it_tells_of_a_bye(client, league):
    bye = rounds.open_next_round(night(league, 3)).fixtures.get(away=None)
    assert "You have a bye in round 1" in client.get(links.link_of(bye.home).get_absolute_url(), follow=True).text


def test_it_shows_the_members_standing_and_results(client, address, league):
    play_out(rounds.open_next_round(event := night(league, 2)))
    events.finish_event(event)
    page = client.get(address).text
    assert "2nd of 2 in Night" in page
    assert "2nd of 2 in season 2026" in page
    assert "Lost to Ann, 50–100" in page


def test_a_hidden_event_is_not_shown(client, address, league):
    rounds.open_next_round(night(league, 2, hidden=True))
    assert "Night" not in client.get(address).text


def test_a_poll_that_finds_nothing_takes_one_query(poll, fixture, django_assert_num_queries):
    ask = poll()
    with django_assert_num_queries(1):
        assert ask().status_code == 204


def test_other_peoples_hands_cost_a_poll_two_queries(poll, league, event, players, later, django_assert_num_queries):
    period = 204 // stamps.PAGES_A_SECOND
    later(seconds=period - (timezone.now().timestamp() + players[1].pk) % period + 1)  # Bob's has just begun.
    others = make_fixture(event, *make_players(league, *map(str, range(200)))[:2])
    ask = poll()
    writes.record_hand(others, knock(0, 4, 20), by=None)
    with django_assert_num_queries(2):
        assert ask().status_code == 204


def test_other_peoples_results_arrive_within_a_minute(poll, league, event, later):
    others = make_players(league, *map(str, range(200)))
    ask = poll()
    play(event, *others[:2])
    statuses = []
    for _ in range(15):
        later(seconds=4)
        statuses.append(ask().status_code)
    assert 200 in statuses


@pytest.mark.parametrize("pause", [20, 600])
def test_pages_that_were_drawn_together_hear_of_other_peoples_results_apart(league, event, later, pause):
    people = make_players(league, *map(str, range(200)))
    until = timezone.now() + timedelta(hours=1)
    signed = {each.pk: stamps.sign(stamps.read(each, [each.pk]), each, until) for each in people[:60]}
    later(seconds=pause)
    play(event, *people[-2:])
    assert 0 < sum(not stamps.is_current(stamp, player) for player, stamp in signed.items()) <= 12


def test_a_pairing_reaches_the_next_poll_in_a_large_club(poll, league):
    event = night(league, 2)
    make_players(league, *map(str, range(200)))
    ask = poll()
    rounds.open_next_round(event)
    assert "you play Ann" in ask().text


def test_a_notice_reaches_the_next_poll(poll, league, players):
    ask = poll()
    notices.notify(league, [players[1]], notices.Kind.MESSAGE, "Bring <b>cards</b>")
    assert "Bring &lt;b&gt;cards" in ask().text


def test_check_in_appears_when_it_opens(poll, league, later):
    events.create_event(league, "Cup", starts_at=timezone.now() + timedelta(minutes=62))
    ask = poll()
    later(minutes=3)
    assert "Check me in" in ask().text


def test_a_poll_with_a_made_up_stamp_gets_a_stranger_nothing(client, players):
    response = client.get(f"/players/{players[1].pk}/next/", headers={"Upcard-Seen": "made:up"})
    assert response.content == b""
    assert "HX-Redirect" in response


def test_an_open_page_leaves_when_its_link_is_revoked(poll, address, players, later):
    ask = poll()
    links.revoke(players[1])
    later(minutes=1)
    assert ask()["HX-Redirect"] == address


def test_a_member_who_comes_now_and_then_stays_in(client, address, later):
    for _ in range(3):
        later(days=200)
        assert client.get(address).status_code == 200


def test_a_member_with_an_account_stays_in_too(client, member, players, later):
    client.force_login(member)
    for _ in range(2):
        assert client.get(f"/players/{players[0].pk}/next/").status_code == 200
        later(days=35)


def test_an_administrators_session_is_not_made_longer(admin_client, players):
    admin_client.get(links.link_of(players[1]).get_absolute_url(), follow=True)
    assert Session.objects.get().expire_date < timezone.now() + timedelta(days=15)


@pytest.mark.parametrize("public", [True, False])
def test_a_member_who_is_out_gets_the_box_for_their_code(client, address, league, public):
    type(league).objects.update(public=public)
    Session.objects.all().delete()
    page = client.get(address, follow=True)
    assert 'name="code"' in page.text
    assert "Bob" not in page.text


def test_another_members_page_is_closed(client, address, event, players):
    response = client.post(f"/players/{players[2].pk}/next/", {"event": event.pk, "opponent": players[0].pk})
    assert response.url == "/p/"
    assert not event.challenges.exists()


def test_a_bookmark_outlasts_a_merge(client, address, league, players):
    merges.merge_players(robert := members.add_player(league, "Robert"), players[1])
    assert client.get(address).url == f"/players/{robert.pk}/next/"


def test_the_home_page_and_a_finished_pad_lead_to_it(client, address, league, event):
    fixture = play(event, named(league, "Ann"), named(league, "Bob"))
    for page in ("/", f"/matches/{fixture.match_id}/pad/", fixture.get_absolute_url(), event.get_absolute_url()):
        assert f'href="{address}"' in client.get(page).text


def test_its_manifest_starts_at_it_and_has_icons(client, address):
    manifest = client.get(re.search(r'rel="manifest" href="(.+?)"', client.get(address).text)[1]).json()
    assert manifest["start_url"] == address
    assert manifest["name"] == "Tuesday Club"
    assert [bool(finders.find(icon["src"].removeprefix("/static/"))) for icon in manifest["icons"]] == [True, True]


def test_a_manifest_does_not_name_a_private_league_to_a_stranger(client, league, players):
    type(league).objects.update(public=False)
    assert client.get(f"/players/{players[1].pk}/app.webmanifest").json()["name"] == "Upcard"
