import json
import re

import pytest
from django.test import Client
from django.urls import reverse

from bots.competitions import entries
from cardroom import play, tasks
from cardroom.models import DAY, Table
from games.templatetags.card_faces import card_name
from tests.cardroom.callers import Caller, let_pass, play_until, table_from_a_session, to_move
from upcard_kit.gin.game import Game


def cards_in(state):
    return set(re.findall(r'"([2-9ATJQK][SHCD])"', json.dumps({**state, "last_hand": None})))


def test_friends_play_a_game_in_which_nobody_is_sent_a_hidden_card(friends, tmp_path):
    watcher, first = Caller(), friends[0].look()
    assert friends[0].client.get(f"/api/v1/tables/{first['id']}/download/").status_code == 403
    while not (table := friends[0].table).over:
        hand = table.game.hand
        public = {hand.upcard, *(card for _, _, card in hand.history)}
        for seat, caller in [*enumerate(friends), (None, watcher)][len(hand.log) % 3 :][:1]:
            state, own = caller.look(table.key), hand.cards(seat) if seat is not None else []
            assert state["view"]["hand"] == [card.text for card in own]
            assert cards_in(state) <= {card.text for card in [*own, *public] if card}
            assert bool(state["legal_moves"]) == (seat == table.turn)
            page = caller.client.get(table.get_absolute_url(), {"seen": 99}).text
            hidden = {*hand.stock, *hand.cards(0), *hand.cards(1)} - public - set(own)
            assert not any(f'"{card_name(card)}"' in page or f'"{card}"' in page for card in hidden)
            assert table.seed not in page + json.dumps(state)
        friends[table.turn].move()
    mine, theirs = (caller.look() for caller in friends)
    assert (mine["scores"], mine["winner"]) == (theirs["scores"][::-1], 1 - theirs["winner"])
    assert mine["scores"][mine["winner"]] > 120
    assert mine["last_hand"]["you"] == theirs["last_hand"]["opponent"]
    assert (mine["seed"], mine["seed_hash"]) == (table.seed, first["seed_hash"])
    assert friends[0].verified(tmp_path)
    assert not friends[0].verified(tmp_path, lambda text: text.replace('"totals": [', '"totals": [1, '))
    assert watcher.client.get(f"/tables/{table.key}/hands/1/1/?step=2").status_code == 200


@pytest.mark.parametrize("preset", ["traditional", "straight"])
def test_a_house_bot_answers_at_once_and_the_next_hand_deals_itself(guest, preset, tmp_path):
    assert guest.open(rules=preset, opponent="simple")["legal_moves"]
    play_until([guest], lambda table: table.last_hand)
    state = guest.look()
    assert state["last_hand"]["number"] == 1
    assert state["over"] or state["legal_moves"]
    assert guest.resign()["over"]
    assert guest.verified(tmp_path)


def test_a_move_is_made_once_and_only_for_its_moment(friends):
    mover = to_move(friends)
    other, moves, moment = friends[mover is friends[0]], f"{mover.id}/moves/", mover.table.moment
    assert other.error_code(moves, moment=moment, do="pass") == "not_your_turn"
    assert mover.error_code(moves, moment=moment, do="draw") == "illegal"
    Caller().post(moves, 403, moment=moment, do="pass")
    mover.post(moves, 400, moment=moment, do="discard", card="1X")
    assert mover.post(moves, moment=moment, move={"do": "pass"})["moment"] == moment + 1
    other.post(moves, moment=moment + 1, do="pass")
    assert mover.post(moves, moment=moment, do="pass")["moment"] == moment + 2
    assert mover.error_code(moves, moment=moment, do="take") == "stale"
    assert mover.look()["legal_moves"] == [{"do": "draw"}]


def test_only_one_of_two_moves_for_the_same_moment_is_made(friends):
    first, second, third = (friends[0].table for _ in range(3))
    (take, let_go), seat, moment = first.game.hand.legal_moves(), first.turn, first.moment
    play.move(first, seat, moment, take)
    with pytest.raises(play.Stale):
        play.move(second, seat, moment, let_go)
    assert play.move(third, seat, moment, take).moment == friends[0].table.moment == moment + 1


def test_a_code_gives_one_seat_and_a_guests_key_takes_it_anywhere(ann, guest):
    opened = ann.open()
    assert (opened["view"], ann.join(opened["code"])["seat"]) == (None, 0)
    typed = f" {opened['code'][:4]}-{opened['code'][4:]} ".lower()
    assert Client().get(f"/play/join/{opened['code']}/").status_code == 200
    joined = guest.join(typed)
    assert (joined["seat"], guest.join(typed)["moment"]) == (1, joined["moment"])
    assert Caller().error_code("join/", code=typed) == "full"
    Caller().post("join/", 404, code="NOTACODE")
    assert {Caller().look(ann.id)[name] for name in ("code", "seat", "seat_key")} == {None}
    by_header = Client(headers={"Upcard-Seat": joined["seat_key"]}).get(f"/api/v1/tables/{ann.id}/").json()
    other_phone = Caller()
    other_phone.client.get(f"/play/seat/{joined['seat_key']}/")
    assert by_header["view"] == other_phone.look(ann.id)["view"] == joined["view"]


@pytest.mark.parametrize(
    "body", [{"rules": "bridge"}, {"rules": 3}, {"opponent": "nobody"}, {"clock": {"days": 1, "seconds": 5}}]
)
def test_invalid_terms_are_an_error_that_names_the_field(guest, body):
    assert set(guest.post("", 400, **body)["error"]["fields"]) == set(body)


def test_the_reserve_pays_for_a_long_move_and_a_player_out_of_time_loses(friends):
    let_pass(100)
    slow = to_move(friends)
    assert slow.move()["clocks"][0]["reserve"] == pytest.approx(260, abs=10)
    absent = to_move(friends)
    let_pass(400)
    tasks.sweep()
    assert (absent.table.ending, absent.look()["winner"]) == ("time", 1)
    assert absent.error_code(f"{absent.id}/moves/", moment=absent.table.moment, do="draw") == "over"


def test_leaving_before_it_begins_is_nobodys_win(ann, guest):
    code = ann.open()["code"]
    assert [ann.resign()[name] for name in ("ending", "winner")] == ["called_off", None]
    assert guest.error_code("join/", code=code) == "over"


def test_leaving_too_late_is_not_resigning(friends):
    guest = friends[1]
    assert "has just begun" in guest.client.post(f"/tables/{guest.id}/", {"do": "leave"}, follow=True).text
    assert not guest.table.over


def test_old_casual_tables_are_pruned(ann, guest):
    for caller, opponent in ((guest, "simple"), (ann, "simple"), (ann, None)):
        caller.open(opponent=opponent)
    left = []
    for days in (4, 2.5, 1, 90):
        let_pass(days * DAY)
        tasks.sweep()
        tasks.prune()
        left.append(Table.objects.count())
    assert left == [3, 2, 1, 0]


def test_the_page_plays_by_plain_forms_and_takes_a_double_tap_once(client, db):
    client.post("/play/", {"bot": "simple", "preset": "classic"})
    while not (table := Table.objects.get()).last_hand:
        move = table.game.hand.legal_moves()[-1]
        for _ in range(2):
            client.post("/play/table/", {"moment": table.moment, "do": move.do, "card": move.card or "AS"})
        assert Table.objects.get().moment == table.moment + 1
    assert 'class="showdown"' in client.get("/play/table/").text
    client.post("/play/table/", {"do": "resign"})
    assert "Play again" in client.get("/play/table/").text


def test_the_page_says_who_won_by_what_and_that_a_spade_doubles(guest):
    guest.open(rules="oklahoma", opponent="simple")
    while guest.table.game.hand.upcard.suit != "S" or guest.table.last_hand:
        guest.open(rules="oklahoma", opponent="simple", house_rules={"target": 1})
    assert "points are doubled" in guest.client.get("/play/table/").text
    table = play_until([guest])
    loser, winner = sorted(table.game.score.totals)
    assert f"{['You win', 'Simple wins'][table.winner]}, {winner}–{loser}" in guest.client.get("/play/table/").text


def test_a_stored_table_that_began_in_a_session_plays_on_and_claims_no_seed(ann, member):
    game = Game("classic", "from a session")
    ann.id = table_from_a_session(member, entries.house_bots().get(name="simple").versions.get(), game).key
    assert ann.look()["view"]["hand"] == [card.text for card in game.hand.cards(0)]
    ann.move()
    assert ann.resign()["seed"] is None
    assert "SHA-256" not in ann.client.get(f"/tables/{ann.id}/").text
    assert ann.client.get(f"/tables/{ann.id}/download/").status_code == 403


@pytest.mark.parametrize("practice", [False, True])
def test_a_practice_game_counts_for_no_rating(ann, member, practice):
    ann.open(opponent="simple", practice=practice)
    ann.move()
    ann.resign()
    assert member.bot_games.exists() != practice


def test_a_guest_called_you_is_not_taken_for_the_reader(ann, member, guest):
    ann.client.force_login(member)
    ann.join(guest.open(name="You")["code"])
    ann.resign()
    assert "“You” wins: you resigned" in ann.client.get(ann.table.get_absolute_url()).text


def test_the_page_lists_the_latest_plays_for_its_script_to_show_in_motion(friends, client):
    play_until(friends, lambda table: table.game.hand.turns == 1)
    table = friends[0].table
    page = client.get(table.get_absolute_url()).text
    shown = re.findall(r'class="flight" data-made="\d+" data-do="(\w+)"[^>]*data-card="(\w*)"', page)
    assert shown == [(do, card.text if card else "") for _, do, card in table.game.hand.history if do != "pass"]


def test_the_home_pages_box_takes_a_tables_code(ann):
    code = ann.open()["code"]
    assert Client().get(reverse("pad:code"), {"code": code.lower()})["Location"] == f"/play/join/{code}/"


@pytest.mark.parametrize(
    ("body", "message"),
    [({"clock": {"days": 1, "seconds": 5}}, "clock: Give either days"), ([], "Invalid data. Expected a dictionary")],
)
def test_a_fault_of_a_whole_object_is_named_by_that_object(guest, body, message):
    response = guest.client.post("/api/v1/tables/", json.dumps(body), content_type="application/json")
    assert response.json()["error"]["message"].startswith(message)
