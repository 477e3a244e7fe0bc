"""Only its player sees a hand."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from cardroom import tasks
from games.models import Match
from games.templatetags.card_faces import card_name
from league import links, merges
from league.models import League, Player
from tests.cardroom.callers import Caller, let_pass, play_until, sit
from tests.league.confirming import go_on


@pytest.fixture
def table(pair, fixture):
    sit(pair, fixture)
    return pair[0].table


def with_link(player, user=None):
    caller = Caller()
    if user:
        caller.client.force_login(user)
    caller.client.get(links.link_of(player).get_absolute_url())
    return caller


def cards_on_page(caller, table, seat):
    page = caller.client.get(table.get_absolute_url()).text
    return [card for card in table.game.hand.cards(seat) if f'"{card_name(card)}"' in page or f'"{card}"' in page]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_members_link_shows_no_cards_and_takes_no_seat_that_is_held(table, fixture, players, organiser, seat):
    intruder = with_link(players[seat], organiser)
    assert intruder.error_code("", match=fixture.match_id) == "seat_taken"
    state = intruder.look(table.key)
    assert (state["seat"], state["seat_key"], state["view"]["hand"]) == (None, None, [])
    assert cards_on_page(intruder, table, seat) == []
    assert "ask an organiser to free the seat" in intruder.client.get(table.get_absolute_url()).text
    intruder.post(f"{table.key}/resign/", 403)


def test_a_seat_is_held_before_the_deal_too(pair, fixture, players):
    pair[1].open(match=fixture.match_id)
    assert with_link(players[1]).error_code("", match=fixture.match_id) == "seat_taken"


def test_a_new_link_shows_no_cards(table, players):
    links.revoke(players[1])
    assert with_link(players[1]).look(table.key)["seat"] is None


@pytest.mark.parametrize("when", ["before", "after"])
def test_attaching_an_account_to_a_member_shows_it_no_cards(pair, fixture, players, organiser, when):
    if when == "after":
        sit(pair, fixture)
    Player.objects.filter(pk=players[1].pk).update(user=organiser)
    sit(pair, fixture)
    assert Caller(organiser).look(pair[0].id)["seat"] is None
    assert pair[1].look()["seat"] == 1


def test_merging_a_member_into_ones_own_player_shows_no_cards(pair, table, players, organiser):
    Player.objects.filter(pk=players[2].pk).update(user=organiser)
    merges.merge_players(players[2], players[1])
    assert with_link(players[2], organiser).look(table.key)["seat"] is None
    assert pair[1].look()["seat"] == 1


def test_deleting_an_account_leaves_its_seat_to_nobody(table, players, member):
    member.delete()
    assert with_link(players[0]).look(table.key)["seat"] is None


def test_one_browser_cannot_hold_both_seats(pair, fixture, players):
    bob = pair[1]
    bob.open(match=fixture.match_id)
    bob.client.get(links.link_of(players[0]).get_absolute_url())
    state = bob.open(match=fixture.match_id)
    assert (state["seat"], state["view"]) == (1, None)


def test_the_account_on_a_borrowed_phone_does_not_get_the_seat(pair, fixture, players, organiser):
    sit([pair[0], with_link(players[1], organiser)], fixture)
    assert Caller(organiser).look(pair[0].id)["seat"] is None


def test_a_seat_moves_by_the_link_that_its_player_is_shown(pair, table):
    League.objects.update(public=False)
    address = f"/play/seat/{pair[1].look()['seat_key']}/"
    assert address in pair[1].client.get(table.get_absolute_url()).text
    other_phone = Caller()
    other_phone.client.get(address)
    assert len(cards_on_page(other_phone, table, 1)) == 10


def by_seat_link(holder):
    (browser := Caller()).client.get(f"/play/seat/{holder.look()['seat_key']}/")
    browser.id = holder.id
    return browser


@pytest.mark.parametrize("act", ["page", "api"])
def test_the_first_act_on_a_new_phone_takes_the_seat_from_every_other_browser(pair, table, act):
    League.objects.update(public=True)
    old, spare, new = pair[1], by_seat_link(pair[1]), by_seat_link(pair[1])
    address, revision = f"/play/seat/{old.look()['seat_key']}/", table.revision
    assert "sees your cards until you make a move" in new.client.get(table.get_absolute_url()).text
    if act == "page":
        new.client.post(table.get_absolute_url(), {"do": "hold"})
    else:
        new.post(f"{table.key}/greetings/", greeting="good_luck")
    assert [each.look()["seat"] for each in (old, spare, new)] == [None, None, 1]
    assert new.table.access_version > table.access_version
    assert new.table.revision > revision
    assert Caller().client.get(address).status_code == 403
    assert "sees your cards until" not in new.client.get(table.get_absolute_url()).text


def test_a_program_that_previews_the_seats_link_does_not_take_the_seat(pair, table):
    preview = by_seat_link(pair[1])
    preview.client.get(f"{table.get_absolute_url()}presence/")
    preview.client.post(f"{table.get_absolute_url()}presence/")
    assert pair[1].look()["seat"] == 1
    assert by_seat_link(pair[1]).look()["seat"] == 1


def test_opening_ones_own_seat_link_shares_nothing(pair, table):
    page = pair[1].client.get(f"/play/seat/{pair[1].look()['seat_key']}/", follow=True)
    assert "sees your cards until" not in page.text


def test_an_organiser_who_sat_down_first_keeps_no_sight_by_their_account(pair, table, players, organiser):
    Player.objects.filter(pk=players[1].pk).update(user=organiser)
    pair[1].client.force_login(organiser)
    member = by_seat_link(pair[1])
    assert Caller(organiser).look(table.key)["seat"] == 1
    member.client.post(table.get_absolute_url(), {"do": "hold"})
    assert Caller(organiser).look(table.key)["seat"] is None
    assert member.look()["seat"] == 1


def test_a_seat_moves_by_the_account_that_sat_down(table, member):
    assert Caller(member).look(table.key)["seat"] == 0


def test_a_browser_that_signs_in_gives_its_seat_to_the_players_account(pair, table, players, outsider):
    Player.objects.filter(pk=players[1].pk).update(user=outsider)
    pair[1].client.force_login(outsider)
    pair[1].look()
    assert Caller(outsider).look(table.key)["seat"] == 1


def test_after_a_revocation_the_seated_browser_goes_on_by_a_new_link_and_a_lost_phone_cannot(pair, table, players):
    League.objects.update(public=True)
    lost = Client(headers={"Upcard-Seat": pair[1].look()["seat_key"]})
    links.revoke(players[1])
    pair[1].client.get(links.link_of(players[1]).get_absolute_url())
    assert pair[1].look()["seat"] == 1
    assert lost.get(f"/api/v1/tables/{table.key}/").json()["seat"] is None


def test_a_revoked_link_stops_watching_at_once(table, players):
    League.objects.update(public=False)
    watcher, events = with_link(players[2]), f"/tables/{table.key}/events/"
    assert watcher.client.get(events).status_code == 200
    links.revoke(players[2])
    assert watcher.client.get(events).status_code == 404


def free(organiser, table, seat=1, expect=200):
    return Caller(organiser).post(f"{table.key}/free/", expect, seat=seat)


def test_freeing_a_seat_deals_the_hand_afresh_to_whoever_sits_down(pair, table, fixture, players, organiser):
    League.objects.update(public=True)
    before = play_until(pair, lambda table: table.game.hand.turns == 2)
    free(organiser, table)
    state = with_link(players[1]).open(match=fixture.match_id)
    assert (state["seat"], state["view"]["history"], state["scores"]) == (1, [], [0, 0])
    assert state["view"]["hand"] != [card.text for card in before.game_number(1).hand.cards(1)]
    assert pair[1].look()["seat"] is None


def test_both_players_and_the_history_are_told_that_a_seat_was_freed(pair, table, fixture, organiser, client):
    client.force_login(organiser)
    corrections, address = (
        f"/matches/{fixture.match_id}/corrections/",
        f"/matches/{fixture.match_id}/table/seats/1/free/",
    )
    assert address in client.get(corrections).text
    preview = client.get(address)
    assert "The hand in play is cancelled" in preview.text
    assert pair[1].look()["seat"] == 1
    go_on(preview)
    told = "An organiser freed Bob's seat. Hand 1 of game 1 was cancelled and dealt afresh."
    assert [caller.look()["notices"] for caller in pair] == [[told], [told]]
    for page in (table.get_absolute_url(), fixture.get_absolute_url()):
        assert "freed Bob&#x27;s seat" in pair[1].client.get(page).text
    latest = client.get(corrections).context["history"][0]
    assert (latest.who, latest.what) == ("organiser", told)


def test_a_hand_that_is_dealt_afresh_does_not_bring_back_the_last_showdown(pair, fixture, organiser):
    Match.objects.update(length_count=2)
    sit(pair, fixture)
    table = play_until(pair, lambda table: table.last_hand)
    assert 'class="showdown' in pair[1].client.get(table.get_absolute_url()).text
    free(organiser, table, seat=0)
    page = pair[1].client.get(table.get_absolute_url()).text
    assert 'class="showdown' not in page
    assert 'class="piles"' in page


def test_a_freed_seat_loses_no_time_until_its_player_is_back(pair, table, fixture, organiser):
    seat = table.turn
    free(organiser, table, seat)
    let_pass(1000)
    tasks.sweep()
    assert "come back" in pair[1 - seat].look()["waiting"]
    pair[seat].open(match=fixture.match_id)
    assert pair[seat].look()["clocks"][0]["running"]


def test_a_match_with_a_freed_seat_verifies_by_the_hash_that_was_first_shown(pair, fixture, organiser, tmp_path):
    Match.objects.update(length_count=2)
    first_hash = sit(pair, fixture)[0]["seed_hash"]
    free(organiser, play_until(pair, lambda table: table.last_hand))
    pair[1].open(match=fixture.match_id)
    play_until(pair)
    assert pair[0].verified(tmp_path, hash=first_hash)
    assert not pair[0].verified(tmp_path, lambda text: text.replace('"later_seeds"', '"other"'), hash=first_hash)


def test_a_seat_can_be_freed_before_the_deal(pair, fixture, players, organiser):
    pair[1].open(match=fixture.match_id)
    free(organiser, pair[1].table)
    assert with_link(players[1]).open(match=fixture.match_id)["seat"] == 1


def test_a_seat_is_freed_once(table, organiser):
    free(organiser, table)
    assert free(organiser, table, expect=409)["error"]["code"] == "no_seat"


@pytest.mark.parametrize(("terms", "days"), [({"opponent": "simple"}, 3), ({}, 7), ({"clock": {"days": 14}}, 70)])
def test_a_guests_seat_lasts_as_long_as_their_game_could(guest, terms, days):
    guest.open(**terms)
    assert Session.objects.get().expire_date > timezone.now() + timedelta(days=days)


def test_a_guest_who_starts_many_games_keeps_the_seat_at_one_that_goes_on(guest, monkeypatch):
    monkeypatch.setattr("cardroom.access._MOST_KEYS", 2)
    kept = guest.open()["id"]
    for _ in range(2):
        guest.open(opponent="simple")
    assert guest.look(kept)["seat"] == 0
