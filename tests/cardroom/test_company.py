"""Greetings, rematches, the list of what the opponent has shown, and the ways back to a table."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from cardroom import clocks, greetings
from cardroom.models import LINGER, OnlineEvent, Table
from cardroom.seating import set_terms
from games.templatetags.card_faces import card_name
from league import links
from tests.cardroom.callers import Caller, play_until, to_move


def greet(caller, greeting, expect=200):
    return caller.post(f"{caller.id}/greetings/", expect, greeting=greeting)


def ask_rematch(caller):
    return caller.post(f"{caller.id}/rematch/")


def page_of(caller, **query):
    return caller.client.get(caller.table.get_absolute_url(), query).text


def listed_cards(page):
    """By each heading of the memory aid, its cards' names."""
    rows = re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", page)
    return {heading: re.findall(r'aria-label="(.*?)"', cards) for heading, cards in rows}


@pytest.fixture
def finished(friends):
    friends[0].resign()
    return friends


@pytest.fixture
def phones(fixture):
    """The two players of a league's match that is open to play online."""
    set_terms(fixture.event, clocks.slow())
    phones = Caller(), Caller()
    for phone, player in zip(phones, fixture.players, strict=True):
        phone.client.get(links.link_of(player).get_absolute_url())
    return phones


@pytest.fixture
def members(phones, fixture):
    for phone in phones:
        phone.open(match=fixture.match_id)
    return phones


def test_a_greeting_reaches_the_opponent(friends):
    ann, guest = friends
    greet(ann, "good_luck")
    assert guest.look()["greetings"] == [{"number": 1, "seat": 1, "greeting": "good_luck"}]
    assert "member:</strong> Good luck" in page_of(guest)


def test_a_greeting_does_not_make_a_move_stale(friends):
    mover = to_move(friends)
    moment = mover.look()["moment"]
    greet(friends[1 - mover.table.turn], "hello")
    assert mover.post(f"{mover.id}/moves/", moment=moment, do="take")["moment"] == moment + 1


def test_a_move_keeps_a_greeting(friends):
    greet(friends[0], "hello")
    assert len(to_move(friends).move()["greetings"]) == 1


def test_there_is_no_free_chat(friends):
    assert "greeting" in str(greet(friends[0], "You are slow", 400))
    page = friends[1].client.post(friends[1].table.get_absolute_url(), {"do": "greet", "greeting": "Hah"}, follow=True)
    assert "Choose one of the greetings" in page.text
    assert friends[0].table.greetings == []


def test_a_repeated_greeting_is_said_once(friends):
    greet(friends[0], "hello")
    assert [each["number"] for each in greet(friends[0], "hello")["greetings"]] == [1]


def test_a_flood_of_greetings_is_refused(friends):
    for greeting in greetings.WORDS:
        greet(friends[1], greeting)
    greet(friends[1], "hello", 429)
    flood = {"do": "greet", "greeting": "hello"}
    answer = friends[1].client.post(friends[1].table.get_absolute_url(), flood, headers={"Upcard-Part": "room"})
    assert answer.status_code == 200
    assert "too many greetings" in answer.text


@pytest.mark.parametrize(("call", "body"), [("greetings", {"greeting": "hello"}), ("rematch", {})])
def test_a_spectator_has_no_say(finished, call, body):
    assert Caller().post(f"{finished[0].id}/{call}/", 403, **body)["error"]["code"] == "permission_denied"


def test_a_bot_is_not_greeted(guest):
    guest.open(opponent="simple")
    assert guest.error_code(f"{guest.id}/greetings/", greeting="hello") == "against_a_bot"


def test_a_rematch_waits_for_both(finished):
    ann, guest = finished
    ask_rematch(ann)
    assert ask_rematch(ann)["rematch"] is None
    assert guest.look()["rematch_offered_by"] == 1
    assert "member offers a rematch" in page_of(guest)
    assert "A rematch is on offer" in guest.client.get("/play/").text


def test_a_rematch_has_the_same_players_and_terms_and_new_deals(finished):
    ann, guest = finished
    before = guest.look()
    ask_rematch(ann)
    ann.look(key := ask_rematch(guest)["rematch"])
    rematch = guest.look(key)
    for kept in ("players", "rules", "seat", "seat_key", "memory_aid"):
        assert rematch[kept] == before[kept]
    assert len(rematch["view"]["hand"]) == 10
    assert rematch["seed_hash"] != before["seed_hash"]
    assert guest.look()["winner"] == before["winner"]


@pytest.mark.parametrize("offerer", [0, 1])
def test_a_live_rematch_waits_for_the_player_who_offered_it(finished, offerer):
    ask_rematch(finished[offerer])
    key = ask_rematch(finished[1 - offerer])["rematch"]
    assert finished[1 - offerer].look(key)["view"] is None


def test_a_rematch_is_opened_once(finished):
    for caller in (*finished, *finished):
        ask_rematch(caller)
    assert Table.objects.count() == 2


def test_accepting_on_the_page_leads_to_the_rematch(finished):
    ann, guest = finished
    ask_rematch(ann)
    response = guest.client.post(guest.table.get_absolute_url(), {"do": "rematch"})
    assert response.url == guest.table.rematch.get_absolute_url()


def test_a_guests_own_link_leads_to_the_rematch(finished):
    ann, guest = finished
    ask_rematch(ann)
    state = ask_rematch(guest)
    assert Client().get(f"/play/seat/{state['seat_key']}/").url == f"/tables/{state['rematch']}/"


def test_a_declined_offer_cannot_be_accepted(finished):
    ann, guest = finished
    ask_rematch(ann)
    assert guest.client.delete(f"/api/v1/tables/{guest.id}/rematch/").json()["rematch_offered_by"] is None
    assert ask_rematch(guest)["rematch"] is None


def test_an_offer_on_a_live_clock_lapses(finished):
    ann, guest = finished
    ask_rematch(ann)
    Table.objects.update(changed_at=F("changed_at") - LINGER - timedelta(seconds=1))
    assert "data-closed" in page_of(guest)
    assert ask_rematch(guest)["rematch"] is None


def test_a_bot_accepts_a_rematch_which_stays_practice(ann):
    ann.open(opponent="simple", practice=True)
    ann.resign()
    assert Table.objects.get(key=ask_rematch(ann)["rematch"]).practice


def test_a_game_in_play_has_no_rematch(friends):
    assert friends[0].error_code(f"{friends[0].id}/rematch/") == "not_over"


def test_a_leagues_match_has_no_rematch(members):
    members[0].resign()
    assert members[0].error_code(f"{members[0].id}/rematch/") == "league_match"


@pytest.mark.parametrize(
    ("choices", "ticked"),
    [
        ({"bot": "patient", "practice": "on"}, ['value="patient" required checked', 'name="practice" checked']),
        ({"bot": "simple", "from_memory": "on"}, ['name="from_memory" checked', 'name="practice">']),
    ],
)
def test_play_again_keeps_what_was_chosen(client, member, choices, ticked):
    client.force_login(member)
    address = client.post("/play/", {"preset": "modern", **choices}).url
    ended = client.post(address, {"do": "resign"}, follow=True).text
    form = client.get(re.search(r'href="([^"]+)"[^>]*>Play again', ended)[1]).text
    for each in [*ticked, 'value="modern" selected']:
        assert each in form


def test_the_page_lists_what_the_opponent_took_and_discarded(friends, member):
    friends[0].client.force_login(member)
    first = friends[0].table.turn
    upcard = friends[first].look()["view"]["upcard"]
    friends[first].post(f"{friends[first].id}/moves/", moment=friends[first].table.moment, do="take")
    discard = friends[first].move()["view"]["top_discard"]
    name = friends[0].table.names[first]
    expected = {f"{name} took": [card_name(upcard)], f"{name} discarded": [card_name(discard)]}
    assert listed_cards(page_of(friends[1 - first])) == expected


def test_a_game_from_memory_lists_nothing(guest):
    guest.open(opponent="simple", memory_aid=False)
    assert listed_cards(page_of(guest)) == {}


@pytest.mark.parametrize("ticked", [{}, {"memory_aid": "on"}])
def test_the_organiser_decides_whether_a_leagues_tables_list_cards(client, organiser, fixture, phones, ticked):
    client.force_login(organiser)
    client.post(f"/events/{fixture.event_id}/online/", {"mode": "allowed", "clock": "slow", "days": 2, **ticked})
    assert OnlineEvent.objects.get().clock_in_words == "2 days a move"
    for phone in phones:
        phone.open(match=fixture.match_id)
    assert bool(listed_cards(page_of(phones[0]))) == bool(ticked)


def test_a_spectator_leaves_a_showdown_when_the_players_have(ann, guest):
    guest.join(ann.open(house_rules={"target": 500})["code"])
    table = play_until((ann, guest), lambda table: table.last_hand)
    assert 'class="showdown"' in Client().get(table.get_absolute_url(), {"seen": 0}).text
    play_until((ann, guest), lambda table: len(table.game.hand.history) > 2)
    assert 'class="showdown"' not in Client().get(table.get_absolute_url(), {"seen": 0}).text
    assert 'class="showdown"' in page_of(guest, seen=0)


@pytest.mark.parametrize("address", ["/", "/play/"])
def test_a_league_match_is_listed_for_the_player_to_move(members, address):
    table = members[0].table
    assert f'href="{table.get_absolute_url()}">Your move' in members[table.turn].client.get(address).text
    assert table.key not in members[1 - table.turn].client.get(address).text


def test_a_league_match_is_listed_when_the_opponent_has_sat_down(phones, fixture):
    phones[0].open(match=fixture.match_id)
    assert "Your opponent has sat down" in phones[1].client.get("/").text
    assert "Your opponent has sat down" not in phones[0].client.get("/").text
