"""An organiser accepts or declines kept hands."""

import re
from functools import partial
from random import Random

import pytest

from games.models import Hand, Match
from league import events
from league.draw import manual_pairings, rounds
from league.models import Fixture, KeptHands
from league.results import disputes, endings, writes
from tests.league.factories import CANCELLED, knock, make_fixture, points
from tests.league.nights import named, night, play_out, seating, table_of
from tests.league.pad.late import LatePhone, accept_all, sheet
from tests.league.results import test_partners
from tests.sheets.exporting import round_trip

GAME = [knock(0, 4, 22), knock(1, 3, 15), knock(0, 0, 70)]


@pytest.fixture
def ann(players, fixture):
    return LatePhone(players[0], fixture)


@pytest.fixture
def voided(league):
    """A table of a finished night. It is void, and the game that Ann won there is kept."""
    table = table_of(rounds.open_next_round(night(league, 4)), "Ann")
    table.phone = LatePhone(table.home, table).enter(*GAME)
    events.finish_event(table.event, unfinished=endings.Unfinished.STOP)
    table.phone.send()
    return table


@pytest.fixture
def desk(client, organiser):
    client.force_login(organiser)
    return client


def tap(desk, page, action):
    """Press a button of the first kept hands on a page."""
    address, form = re.search(r'action="(/kept-hands/\d+/)"(.*?)</form>', page.text, re.DOTALL).groups()
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))
    return desk.post(address, fields | {"action": action}, follow=True)


def stored(fixture):
    return Match.objects.get(pk=fixture.match_id)


@pytest.mark.parametrize(
    "address", ["/events/{0.event_id}/desk/", "/leagues/tuesday-club/manage/", "/matches/{0.match_id}/corrections/"]
)
def test_one_tap_accepts_what_the_page_has_previewed(desk, voided, address):
    page = desk.get(address.format(voided))
    assert "The match was void. It is now won by Ann." in page.text
    assert "Night is finished, and its table changes." in page.text
    assert stored(voided).void
    after = tap(desk, page, "accept")
    assert after.request["PATH_INFO"] == address.format(voided)
    assert stored(voided).winner == 0


@pytest.mark.parametrize("address", ["/", "/leagues/tuesday-club/", "/events/{0.event_id}/", "/matches/{0.match_id}/"])
def test_the_organisers_other_pages_point_to_them(desk, voided, address):
    assert "hands from 1 match do not count until you accept them" in desk.get(address.format(voided)).text


def test_the_next_nights_desk_shows_them_too(desk, voided, league):
    assert "phone sent 3 hands" in desk.get(f"/events/{events.create_event(league, 'Next').pk}/desk/").text


def test_the_room_screen_shows_nothing_of_them(desk, voided):
    assert "accept" not in desk.get(f"/events/{voided.event_id}/room/").text


def test_a_preview_that_is_out_of_date_is_shown_again(desk, voided):
    page = desk.get("/leagues/tuesday-club/manage/")
    voided.phone.enter(CANCELLED).send()
    assert "That is not what you saw before" in tap(desk, page, "accept").text
    assert stored(voided).void


def test_hands_that_have_not_been_read_are_not_declined(desk, voided):
    page = desk.get("/leagues/tuesday-club/manage/")
    voided.phone.enter(CANCELLED).send()
    assert "have just changed" in tap(desk, page, "decline").text
    assert KeptHands.objects.get().waiting


def test_declining_changes_no_result_and_tells_the_player(desk, voided):
    assert "phone sent" not in tap(desk, desk.get("/leagues/tuesday-club/manage/"), "decline").text
    assert stored(voided).void
    assert "The organiser has declined" in voided.phone.client.get(f"/players/{voided.home_id}/next/").text
    assert "The organiser has declined" in voided.phone.send()["kept"]
    assert not KeptHands.objects.waiting()


def test_declined_hands_can_still_be_accepted_from_their_match(desk, voided):
    tap(desk, desk.get("/leagues/tuesday-club/manage/"), "decline")
    tap(desk, desk.get(f"/matches/{voided.match_id}/corrections/"), "accept")
    assert stored(voided).winner == 0


def test_a_second_organisers_tap_adds_nothing(desk, voided, organiser):
    page = desk.get("/leagues/tuesday-club/manage/")
    accept_all(organiser)
    assert "have been accepted" in tap(desk, page, "accept").text
    assert sheet(voided) == GAME


def test_the_admin_previews_and_then_accepts(admin_client, voided):
    kept = KeptHands.objects.get()
    assert "Ann scores 18" in admin_client.get(f"/admin/league/kepthands/{kept.pk}/change/").text
    form = {"action": "accept", "_selected_action": kept.pk}
    page = admin_client.post("/admin/league/kepthands/", form)
    assert "It is now won by Ann" in page.text
    admin_client.post("/admin/league/kepthands/", form | {"previewed": page.context["preview"].digest})
    assert stored(voided).winner == 0


def test_the_admin_declines(admin_client, voided):
    admin_client.post("/admin/league/kepthands/", {"action": "decline", "_selected_action": KeptHands.objects.get().pk})
    assert KeptHands.objects.get().status == "declined"


def test_the_api_lists_them(desk, voided):
    [row] = desk.get("/api/v1/kept-hands/", {"status": "waiting", "match": voided.match_id}).json()["results"]
    assert [hand["defender_deadwood"] for hand in row["hands"]] == [22, 15, 70]
    assert row["reason"] == "closed"


@pytest.mark.parametrize(
    ("query", "accept", "status"), [("?preview=true", True, "waiting"), ("", True, "accepted"), ("", False, "declined")]
)
def test_the_api_decides(desk, voided, query, accept, status):
    address = f"/api/v1/kept-hands/{KeptHands.objects.get().pk}/decision/{query}"
    assert desk.put(address, {"accept": accept}, "application/json").json()["notes"]
    assert KeptHands.objects.get().status == status
    assert stored(voided).void == (status != "accepted")


def test_they_travel_in_a_league_file_and_can_be_accepted_there(ann, fixture, league, organiser):
    ann.enter(points(0, 50)).send()
    writes.stop_match(fixture, by=None)
    ann.enter(points(0, 50)).send()
    copy, _ = round_trip(league)
    league.kept_hands.all().delete()
    accept_all(organiser)
    assert Match.objects.get(fixture__event__season__league=copy).points == (100, 0)


def test_too_few_hands_end_a_void_match_as_it_stands(ann, fixture, organiser):
    writes.void(fixture, by=None)
    ann.enter(*GAME[:2]).send()
    assert "ends as it stands" in accept_all(organiser)
    assert stored(fixture).winner == 0


def test_a_cancelled_hand_leaves_a_void_match_void(ann, fixture, organiser):
    writes.void(fixture, by=None)
    ann.enter(CANCELLED).send()
    accept_all(organiser)
    assert stored(fixture).void


@pytest.mark.parametrize(
    "rule",
    [
        lambda fixture: writes.forfeit(fixture, 0, by=None),
        lambda fixture: writes.forfeit_both(fixture, by=None),
        lambda fixture: writes.record_totals(fixture, (18, 104), by=None),
    ],
    ids=["forfeit", "double forfeit", "final scores"],
)
def test_a_ruling_stands_if_the_hands_do_not_finish_the_match(ann, fixture, organiser, rule):
    rule(fixture)
    winner, both_lost = stored(fixture).winner, fixture.double_forfeit
    ann.enter(GAME[0]).send()
    assert "do not finish" in accept_all(organiser)
    assert stored(fixture).winner == winner
    assert Fixture.objects.get().double_forfeit == both_lost
    assert sheet(fixture) == [GAME[0]]


def test_a_match_that_was_stopped_gets_the_hands_after_those_that_it_had(ann, fixture, organiser):
    ann.enter(points(1, 30), age=900).send()
    writes.stop_match(fixture, by=None)
    ann.enter(points(1, 30), points(0, 70)).send()
    accept_all(organiser)
    assert stored(fixture).points == (70, 60)
    assert stored(fixture).winner == 0


def test_a_hand_after_the_end_is_stored_without_counting(ann, fixture, organiser):
    ann.enter(points(0, 100)).send()
    ann.enter(points(1, 9)).send()
    assert "without counting" in accept_all(organiser)
    assert stored(fixture).points == (100, 0)


def test_an_accepted_undo_lets_a_confirmed_match_go_on(ann, fixture, players, organiser):
    ann.enter(points(0, 100)).send()
    ann.look()
    disputes.confirm(fixture, players[1], None, by=None)
    ann.act(action="undo", hand=ann.seen)
    accept_all(organiser)
    assert not stored(fixture).over


def test_both_players_copies_of_a_game_count_once(ann, fixture, players, organiser):
    bob = LatePhone(players[1], fixture)
    writes.void(fixture, by=None)
    for phone in (ann, bob):
        phone.enter(*GAME).send()
    accept_all(organiser)
    assert sheet(fixture) == GAME


@pytest.mark.parametrize(("kind", "hands", "won"), [("best_of", 2, (2, 0)), ("hollywood", 3, (3, 0))])
def test_a_forfeit_of_several_games_gives_way_to_the_whole_match(fixture, players, organiser, kind, hands, won):
    Match.objects.update(length_kind=kind, length_count=3)
    ann = LatePhone(players[0], fixture).enter(*[points(0, 100)] * hands)
    writes.forfeit(fixture, 0, by=None)
    ann.send()
    accept_all(organiser)
    assert stored(fixture).games_won == won


RULINGS = [
    writes.void,
    writes.stop_match,
    writes.stop_game,
    writes.forfeit_both,
    partial(writes.forfeit, seat=0),
    partial(writes.record_totals, totals=(7, 100)),
]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "count"), [("games", 1), ("best_of", 3), ("hands", 4), ("hollywood", 3)])
def test_wherever_a_ruling_cuts_a_match_short_accepting_restores_it(event, players, organiser, kind, count):
    dice, event.length_kind, event.length_count = Random(kind), kind, count
    whole, hands = make_fixture(event, *players[:2]), []
    while not whole.match.over:
        hands.append(dice.choice([points(0, 60), points(1, 60), knock(1, 4, 49), CANCELLED]))
        writes.record_hand(whole, hands[-1], by=None)
    for rule in RULINGS * 2:
        cut, sent = make_fixture(event, *players[:2]), dice.randrange(1, len(hands))
        phone = LatePhone(players[0], cut).enter(*hands[:sent])
        phone.send()
        rule(cut, by=None)
        phone.enter(*hands[sent:]).send()
        accept_all(organiser)
        assert sheet(cut) == hands
        assert stored(cut).points == whole.match.points, rule
        assert stored(cut).winner == whole.match.winner, rule


def test_a_game_that_was_played_on_from_keeps_its_place(fixture, players, organiser):
    Match.objects.update(length_kind="best_of", length_count=3)
    ann = LatePhone(players[0], fixture).enter(points(0, 40))
    writes.record_totals(fixture, (100, 0), by=None)
    writes.record_hand(fixture, points(1, 9), by=None)
    ann.send()
    accept_all(organiser)
    assert list(Hand.objects.values_list("game__number", "points")) == [(1, 40), (2, 9)]
    assert stored(fixture).games_won == (1, 0)


def test_hands_go_to_the_same_players_new_table_whichever_way_round_they_sit(league, organiser):
    table = table_of(rounds.open_next_round(night(league, 4)), "Ann")
    phone = LatePhone(table.home, table).enter(*GAME)
    manual_pairings.unpair(table)
    again = manual_pairings.pair(table.round, table.away, table.home)
    phone.send()
    accept_all(organiser)
    assert Fixture.objects.get(pk=again.pk).winner == table.home


def test_the_winner_of_a_voided_semi_final_goes_on(league, organiser):
    round = rounds.open_next_round(night(league, 4, "knockout"))
    table = table_of(round, "Ann")
    phone = LatePhone(table.home, table).enter(*GAME)
    writes.void(table, by=None)
    final = rounds.open_next_round(play_out(round).event)
    phone.send()
    accept_all(organiser)
    assert seating(final) == [("Ann", "Bob")]


@pytest.mark.parametrize("meanwhile", [lambda table: writes.void(table, by=None), manual_pairings.unpair])
def test_the_two_tables_of_partners_make_one_result(league, organiser, meanwhile):
    table = rounds.open_next_round(test_partners.night(league, "fixed")).fixtures.get()
    phones = [LatePhone(named(league, name), table, letter) for name, letter in (("Ann", "a"), ("Bob", "b"))]
    meanwhile(table)
    for phone in phones:
        phone.enter(points(0, 30), points(0, 40)).send()
    accept_all(organiser)
    assert Match.objects.get().hand_points_0 == 140
    assert Match.objects.get().winner == 0
