"""What the server does with hands that it cannot put on the sheet."""

import re

import pytest
from django.test import Client

from games import actions
from games.models import Hand
from league import events, leagues, links, members, merges, seasons
from league.draw import manual_pairings, rounds
from league.models import Fixture, KeptHands
from league.results import disputes, endings, kept_hands, writes
from tests.league.factories import CANCELLED, knock, make_fixture, points
from tests.league.nights import named, night, table_of
from tests.league.pad.late import LatePhone, accept_all, sheet
from tests.league.pad.phone import JSON

GAME = [knock(0, 4, 22), knock(1, 3, 15), knock(0, 0, 70)]


@pytest.fixture
def table(league):
    return table_of(rounds.open_next_round(night(league, 4)), "Ann")


@pytest.fixture
def ann(players, fixture):
    return LatePhone(players[0], fixture)


def pair_the_next_round(table):
    endings.call_time(table.event)
    rounds.open_next_round(table.event)


def swap(table):
    manual_pairings.swap(table.round, table.away, table.round.fixtures.exclude(pk=table.pk).get().away)


MEANWHILE = {
    "next round": (pair_the_next_round, "closed"),
    "finished": (lambda table: events.finish_event(table.event, unfinished=endings.Unfinished.STOP), "closed"),
    "season closed": (lambda table: seasons.make_current(seasons.add_past(table.league, "Next")), "closed"),
    "forfeit": (lambda table: writes.forfeit(table, 0, by=None), "closed"),
    "double forfeit": (lambda table: writes.forfeit_both(table, by=None), "closed"),
    "paper result": (lambda table: writes.record_totals(table, (0, 100), by=None), "closed"),
    "swapped": (swap, "gone"),
    "unpaired": (manual_pairings.unpair, "gone"),
    "round unpaired": (lambda table: manual_pairings.unpair_round(table.round), "gone"),
    "new rules": (lambda table: leagues.change_league(table.league, house_rules={"knock_limit": 3}), "rules"),
    "card revoked": (lambda table: links.revoke(table.home), "signed_out"),
    "left the club": (lambda table: members.change_player(table.home, active=False), "signed_out"),
}
LOST_FOR_GOOD = {
    "event deleted": (lambda table: events.delete_event(table.event), "gone"),
    "online": (lambda table: actions.take_over(table.match), "online"),
}


@pytest.mark.parametrize("what", MEANWHILE | LOST_FOR_GOOD)
def test_hands_that_come_too_late_are_kept_once(table, what):
    happen, reason = (MEANWHILE | LOST_FOR_GOOD)[what]
    phone = LatePhone(table.home, table).enter(*GAME)
    happen(table)
    for _ in range(2):
        assert phone.send()["landed"] == phone.keys
    kept = KeptHands.objects.get()
    assert [hand.facts for hand in kept.hands] == GAME
    assert kept.reason == reason
    assert kept.match_id == (None if reason == "gone" else table.match_id)
    assert kept.player == table.home
    assert not Hand.objects.exists()


@pytest.mark.parametrize("what", MEANWHILE)
def test_accepting_them_gives_the_result_that_was_played(table, organiser, what):
    phone = LatePhone(table.home, table).enter(*GAME)
    MEANWHILE[what][0](table)
    phone.send()
    accept_all(organiser)
    played = Fixture.objects.get(match=KeptHands.objects.get().match)
    assert played.winner == table.home
    assert played.match.points == (113, 12)
    assert not played.double_forfeit
    assert table.event.entries.get(player=table.home).won == 1
    assert phone.send()["landed"] == phone.keys
    assert Hand.objects.count() == len(GAME)


@pytest.mark.parametrize("what", LOST_FOR_GOOD)
def test_hands_that_no_match_can_take_are_still_shown_to_the_organiser(table, organiser, client, what):
    phone = LatePhone(table.home, table).enter(*GAME)
    LOST_FOR_GOOD[what][0](table)
    phone.send()
    client.force_login(organiser)
    page = client.get("/leagues/tuesday-club/manage/").text
    assert "Ann scores 18" in page
    assert "They cannot be accepted as things are" in page


def test_kept_hands_outlive_their_match_and_a_player(table, league):
    phone = LatePhone(table.home, table).enter(*GAME)
    writes.void(table, by=None)
    phone.send()
    manual_pairings.unpair(table)
    members.remove_player(table.away)
    assert str(KeptHands.objects.get()) == "3 hands of Ann v Cy"


def test_kept_hands_follow_a_merge(table, league, organiser):
    phone = LatePhone(table.home, table).enter(*GAME)
    manual_pairings.unpair(table)
    phone.send()
    merges.merge_players(named(league, "Ida"), table.home)
    accept_all(organiser)
    assert KeptHands.objects.get().match.fixture.winner.name == "Ida"


def test_a_league_with_kept_hands_can_be_deleted(ann, fixture, league):
    writes.void(fixture, by=None)
    ann.enter(*GAME).send()
    leagues.delete_league(league)
    assert not KeptHands.objects.exists()
    assert "has been deleted" in ann.send()["error"]


def test_later_hands_join_those_that_wait(ann, fixture):
    writes.void(fixture, by=None)
    ann.enter(GAME[0]).send()
    ann.enter(*GAME[1:]).send()
    assert [hand.facts for hand in KeptHands.objects.get().hands] == GAME


def test_only_what_is_not_on_the_sheet_is_kept(ann, fixture):
    ann.enter(GAME[0]).send()
    writes.stop_match(fixture, by=None)
    assert ann.enter(GAME[1]).send()["landed"] == ann.keys
    assert [hand.facts for hand in KeptHands.objects.get().hands] == [GAME[1]]


def test_past_the_limit_the_phone_is_told_to_hold_on_to_them(ann, fixture, players, monkeypatch):
    monkeypatch.setattr(kept_hands, "MAX_WAITING", 2)
    writes.void(fixture, by=None)
    ann.enter(*GAME[:2]).send()
    answer = ann.enter(GAME[2]).send()
    assert "Ask them to settle" in answer["error"]
    assert "landed" not in answer
    assert LatePhone(players[1], fixture).enter(CANCELLED).send()["landed"]


def test_an_impossible_hand_is_not_kept(ann, fixture):
    writes.void(fixture, by=None)
    assert "the limit is 10" in ann.enter(knock(0, 11, 20)).send()["error"]
    assert not KeptHands.objects.exists()


def test_hands_that_wait_for_an_answer_are_kept_until_it_comes(ann, fixture, players):
    LatePhone(players[1], fixture).enter(points(1, 9)).send()
    answer = ann.enter(GAME[0]).send()
    assert "landed" not in answer
    assert KeptHands.objects.get().asking
    ann.send(placements={ann.keys[0]: "before-0"}, asked=answer["state"])
    assert sheet(fixture) == [GAME[0], points(1, 9)]
    assert not KeptHands.objects.exists()


def test_a_question_that_the_organiser_has_settled_is_not_asked_again(ann, fixture, players, organiser):
    LatePhone(players[1], fixture).enter(GAME[1], age=500).send()
    ann.enter(GAME[0], age=800).enter(GAME[1], age=490).enter(GAME[2], age=200).send()
    assert "on the sheet already, and counts once" in accept_all(organiser)
    assert ann.send()["landed"] == ann.keys
    assert sheet(fixture) == GAME


def test_an_answer_that_comes_too_late_is_followed_on_acceptance(ann, fixture, players, organiser):
    LatePhone(players[1], fixture).enter(points(1, 9)).send()
    writes.stop_match(fixture, by=None)
    asked = ann.enter(points(1, 9), CANCELLED).send()["state"]
    ann.send(placements=dict(zip(ann.keys, ["before-1", "nowhere-0"], strict=True)), asked=asked)
    accept_all(organiser)
    assert sheet(fixture) == [points(1, 9)] * 2


def test_an_undo_that_comes_too_late_is_kept_with_the_hand_that_replaces_it(ann, fixture, organiser):
    ann.enter(points(0, 81)).send()
    ann.look()
    writes.stop_match(fixture, by=None)
    for _ in range(2):
        assert "kept an undo" in ann.act(action="undo", hand=ann.seen)["kept"]
    ann.enter(points(0, 18)).send()
    assert str(KeptHands.objects.get()) == "an undo and 1 hand of Ann v Bob"
    accept_all(organiser)
    assert sheet(fixture) == [points(0, 18)]


def test_withdrawing_a_kept_hand_removes_it(ann, fixture):
    writes.void(fixture, by=None)
    ann.enter(*GAME[:2]).send()
    ann.act(action="withdraw", key=ann.keys[1])
    assert KeptHands.objects.get().keys == ann.keys[:1]


def test_confirming_or_settling_a_dispute_leaves_kept_hands_waiting(ann, fixture, players):
    writes.forfeit(fixture, 0, by=None)
    ann.enter(*GAME).send()
    disputes.confirm(fixture, players[0], None, by=None)
    disputes.settle_dispute(fixture, by=None)
    assert KeptHands.objects.get().waiting


def test_a_plain_form_that_comes_too_late_is_kept(ann, fixture):
    writes.void(fixture, by=None)
    page = ann.client.post(ann.url, {"winner": 0, "points": 9, "key": "k", "position": 1}, follow=True)
    assert "Upcard has kept 1 hand of Ann v Bob" in page.text


def test_hands_stored_without_a_ticket_are_kept_when_their_match_has_gone(table):
    phone = LatePhone(table.home, table).enter(*GAME)
    phone.ticket = ""
    swap(table)
    phone.send()
    assert KeptHands.objects.get().where == "round 1 of Night"


def test_a_card_holders_hands_reach_the_sheet_after_their_session_has_expired(ann, fixture, league):
    leagues.change_league(league, public=False)
    ann.client.cookies.clear()
    ann.enter(*GAME).send()
    assert sheet(fixture) == GAME
    assert Hand.history.first().history_change_reason == "Ann's link"
    assert ann.client.get(ann.url).status_code == 404


def test_the_hands_of_an_account_that_has_signed_out_are_only_kept(ann, fixture, member):
    ann.client.cookies.clear()
    ann.client.force_login(member)
    ann.look()
    ann.client.logout()
    assert "html" not in ann.enter(*GAME).send()
    assert KeptHands.objects.get().reason == "signed_out"
    assert sheet(fixture) == []


def test_a_ticket_is_good_for_its_own_match_alone(ann, event, players):
    ann.client.cookies.clear()
    ann.url = f"/matches/{make_fixture(event, *players[2:]).match_id}/pad/"
    assert ann.enter(*GAME).post().status_code == 403


def test_an_altered_ticket_is_worth_nothing(ann):
    ann.client.cookies.clear()
    ann.ticket += "x"
    assert ann.enter(*GAME).post().status_code == 403


def test_a_ticket_does_not_score_other_players_match_of_the_same_id(ann, fixture, players):
    Fixture.objects.update(away=players[2])  # As after a restore.
    ann.enter(*GAME).send()
    assert KeptHands.objects.get().reason == "gone"
    assert sheet(fixture) == []


def test_a_phone_with_no_csrf_cookie_can_get_one(ann, fixture):
    ann.client = Client(enforce_csrf_checks=True)
    assert ann.enter(*GAME).post().status_code == 403
    ann.client.defaults["HTTP_X_CSRFTOKEN"] = ann.client.get("/pad/token/", headers=JSON).json()["token"]
    ann.send()
    assert sheet(fixture) == GAME


@pytest.mark.parametrize("page", ["/", "/leagues/tuesday-club/", "/players/{ann}/next/"])
def test_the_player_is_told_on_their_pages(table, page):
    phone = LatePhone(table.home, table).enter(*GAME)
    pair_the_next_round(table)
    phone.send()
    text = phone.client.get(page.format(ann=table.home_id), follow=True).text
    assert f"Upcard has kept <strong>3 hands of {table}</strong>" in text
    assert re.findall(r'href="(\S+)\?dispute#dispute"', text) == [phone.url]


def test_other_members_are_not_told(ann, fixture, players, client):
    writes.void(fixture, by=None)
    ann.enter(*GAME).send()
    client.get(links.link_of(players[2]).get_absolute_url())
    assert "3 hands" not in client.get("/leagues/tuesday-club/").text
    assert client.get("/api/v1/kept-hands/").json()["results"] == []
