import pytest
from django.test import Client

from league import events, links
from league.results import corrections, writes
from tests.league.factories import play


@pytest.fixture
def phones(players):
    """Ann's and Bob's, each with its card scanned."""
    phones = Client(), Client()
    for phone, player in zip(phones, players, strict=False):
        phone.get(links.link_of(player).get_absolute_url())
    return phones


def on_the_pad(phone, fixture, reason=None):
    said = {"action": "dispute", "reason": reason} if reason else {"action": "confirm", "first": 100, "second": 50}
    phone.post(f"/matches/{fixture.match_id}/pad/act/", said)


def by_the_api(phone, fixture, reason=None):
    said = {"agree": not reason, "reason": reason or ""}
    phone.put(f"/api/v1/matches/{fixture.match_id}/verdict/", said, content_type="application/json")


def disputes(fixture):
    fixture.refresh_from_db()
    return {player.name: reason for player, reason in fixture.disputes.items()}


@pytest.mark.parametrize("say", [on_the_pad, by_the_api])
def test_each_player_makes_their_own_dispute(fixture, phones, admin_client, say):
    ann, bob = phones
    writes.record_totals(fixture, (100, 50), by=None)
    say(bob, fixture, "I laid off a four")
    say(ann, fixture, "He did not")
    assert disputes(fixture) == {"Bob": "I laid off a four", "Ann": "He did not"}
    desk = admin_client.get(f"/events/{fixture.event_id}/desk/").text
    assert ("I laid off a four" in desk, "He did not" in desk) == (True, True)
    assert "Disputed: “He did not”" in [change.what for change in corrections.history(fixture)]


@pytest.mark.parametrize("say", [on_the_pad, by_the_api])
def test_confirming_leaves_a_dispute_for_the_organiser(fixture, phones, admin_client, say):
    writes.record_totals(fixture, (100, 50), by=None)
    say(phones[1], fixture, "I laid off a four")
    say(phones[1], fixture)
    assert disputes(fixture) == {"Bob": "I laid off a four"}
    assert "They have since confirmed the result." in admin_client.get(f"/events/{fixture.event_id}/desk/").text


def test_settling_does_not_clear_a_dispute_that_the_organiser_has_not_read(fixture, phones, admin_client):
    for phone in phones:
        on_the_pad(phone, fixture, "Wrong")
    for read, left in ((1, 2), (2, 0)):
        admin_client.post(
            f"/events/{fixture.event_id}/desk/", {"action": "settle", "table": fixture.pk, "disputes": read}
        )
        assert len(disputes(fixture)) == left


def test_a_player_reaches_the_form_for_any_of_their_matches(event, players, phones, client):
    oldest, *_ = [play(event, *players[:2]) for _ in range(11)]
    events.finish_event(event)
    bob, pad = phones[1], f"/matches/{oldest.match_id}/pad/"
    assert f'"{pad}"' in bob.get(f"/players/{players[1].pk}/next/?page=2").text
    assert f"{pad}?dispute" in bob.get(oldest.get_absolute_url()).text
    assert f"{pad}?dispute" not in client.get(oldest.get_absolute_url()).text
    assert 'id="dispute" open' in bob.get(f"{pad}?dispute").text
    on_the_pad(bob, oldest, "That was mine")
    assert disputes(oldest) == {"Bob": "That was mine"}
