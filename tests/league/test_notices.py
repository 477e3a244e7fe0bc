import pytest

from league import members, merges
from league.models import Notice, Player
from league.notices import Kind, notify

pytestmark = pytest.mark.django_db


def told():
    return sorted(str(notice.player or notice.user) for notice in Notice.objects.all())


def test_players_and_accounts_each_get_one_notice(league, players, outsider):
    notify(league, [players[0], players[0], outsider], Kind.MESSAGE, "Hello")
    assert told() == ["Ann", "outsider"]


def test_a_pair_stands_for_its_partners(league, players):
    pair = Player.objects.create(league=league, name="Ann & Bob", partner_0=players[0], partner_1=players[1])
    notify(league, [pair], Kind.RESULTS, "Hello")
    assert told() == ["Ann", "Bob"]


def test_a_player_who_has_left_is_not_told(league, players):
    members.change_player(players[0], active=False)
    notify(league, players[:2], Kind.MESSAGE, "Hello")
    assert told() == ["Bob"]


def test_nobody_is_told_of_a_hidden_event(league, event, players):
    event.hidden = True
    assert notify(league, players, Kind.ANNOUNCEMENT, "Hello", event=event) == []


def test_a_key_tells_each_person_once(league, players):
    notify(league, players[:1], Kind.REMINDER, "Hello", key="event 1")
    notify(league, players[:2], Kind.REMINDER, "Hello", key="event 1")
    assert told() == ["Ann", "Bob"]


def test_a_merge_keeps_the_duplicates_notices_and_address(league, players):
    ann, bob = players[:2]
    members.change_player(bob, email="bob@example.org")
    notify(league, [bob], Kind.MESSAGE, "Hello")
    merges.merge_players(ann, bob)
    assert told() == ["Ann"]
    assert ann.email == "bob@example.org"


def test_a_member_reads_their_notices_as_text_on_their_own_page(league, players, member, client):
    notify(league, players[:1], Kind.MESSAGE, "Moved <b>", "See https://example.org/hall")
    client.force_login(member)
    page = client.get(f"/players/{players[0].pk}/next/").text
    assert "Moved &lt;b&gt;" in page
    assert '<a href="https://example.org/hall"' in page
