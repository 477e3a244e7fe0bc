"""The pad's views, without a browser."""

import pytest

from games.models import Hand
from league import links
from league.results import corrections, disputes, writes
from tests.league.factories import knock, make_fixture, points
from tests.league.pad.phone import JSON, delivery, unsent

TOO_HIGH = {"knocker": 0, "knocker_deadwood": 12, "defender_deadwood": 20, "key": "k", "position": 1}
CARDS = {"knocker": "5H 6H 7H 9S 9C 9D JC QC KC 2D", "defender": "3H 4H AS 2S 3S KD KH KS 6C 8D"}


@pytest.fixture
def pad(client, fixture, players):
    """The pad's address. The client has scanned Bob's card."""
    client.get(links.link_of(players[1]).get_absolute_url())
    return f"/matches/{fixture.match_id}/pad/"


def test_a_typed_code_opens_the_players_pad(client, fixture, players):
    page = client.post("/p/", {"code": links.link_of(players[1]).spaced_code.lower()}, follow=True)
    assert "Against Ann" in page.text


def test_guessing_codes_is_limited(client, db):
    assert [client.get(f"/p/GUESS{number}/").status_code for number in range(101)][-2:] == [403, 429]


def test_a_card_scores_only_its_own_match(client, pad, event, players):
    other = make_fixture(event, *players[2:])
    assert client.post(f"/matches/{other.match_id}/pad/", TOO_HIGH).status_code == 403


def test_a_revoked_card_opens_no_pad(client, pad, players):
    links.revoke(players[1])
    assert client.get(pad).status_code == 403


def test_a_plain_form_scores_a_hand_in_the_name_of_the_card(client, pad, fixture):
    assert "Ann scores 45" in client.post(pad, TOO_HIGH | {"gin": "on"}, follow=True).text
    assert corrections.history(fixture)[0].who == "Bob's link"


def test_a_plain_form_is_told_why_a_hand_is_impossible(client, pad):
    assert "Ann has 12 deadwood, but the limit is 10" in client.post(pad, TOO_HIGH).text


def test_a_plain_form_is_asked_about_a_hand_that_it_had_not_seen(client, pad, fixture):
    writes.record_hand(fixture, knock(0, 4, 22), by=None)
    page = client.post(pad, {"winner": 1, "points": 9, "key": "k", "position": 1})
    assert "Is this how it went" in page.text
    [hand] = page.context["hands"]
    answer = delivery(hand["query"], placements={hand["key"]: "before-0"}, asked=page.context["question"].state)
    for _ in range(2):
        assert client.post(pad, answer).status_code == 302
    assert [hand.facts for hand in disputes.hands_of(fixture.match)] == [points(1, 9), knock(0, 4, 22)]


def test_the_script_is_told_which_hands_landed(client, pad):
    hands = unsent("a", points(0, 5)), unsent("b", knock(1, 4, 9), after="a")
    answer = client.post(pad, delivery(*hands), headers=JSON).json()
    assert answer["landed"] == ["a", "b"]
    assert answer["totals"] == [5, 5]


@pytest.mark.parametrize("hands", [["winner=0"], ["key=k&winner=7&points=1"], ["key=k&cancelled=1"] * 101])
def test_a_malformed_delivery_is_an_error(client, pad, hands):
    assert client.post(pad, delivery(*hands), headers=JSON).json()["error"]
    assert not Hand.objects.exists()


def test_a_script_that_posts_one_bare_hand_is_told_to_reload_and_keeps_it(client, pad):
    answer = client.post(pad, {"winner": 0, "points": 5, "key": "k", "position": 1, "answer": ""}, headers=JSON).json()
    assert "Reload this page" in answer["refusal"]
    assert "landed" not in answer
    assert not Hand.objects.exists()


def test_tapped_cards_give_the_lay_offs_and_the_score(client, db):
    page = client.get("/pad/cards/", {who: cards.split() for who, cards in CARDS.items()})
    assert "The knocker scores 12" in page.text
    assert "laid off" in page.text


def test_too_few_tapped_cards_are_counted(client, db):
    page = client.get("/pad/cards/", {"knocker": CARDS["knocker"].split(), "defender": CARDS["defender"].split()[1:]})
    assert "you have tapped 9" in page.text


def test_the_demo_pad_takes_a_repeated_hand_or_undo_once(client, db):
    for position in (1, 1, 2):
        client.post("/pad/", {"winner": 1, "points": 30, "key": "k", "position": position})
    for _ in range(2):
        client.post("/pad/", {"action": "undo", "hand": 2})
    assert client.session["try"]["hands"] == [{"winner": 1, "points": 30}]
