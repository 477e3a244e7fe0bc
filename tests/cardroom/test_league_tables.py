import io
import re

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from backups import league_files
from cardroom import clocks, seating, serializers, tasks
from cardroom.models import Seat, Table
from games import summaries
from games.models import Match
from league import events, links, merges, online
from league.draw import manual_pairings, rounds
from league.models import Fixture, League, Player
from league.results import writes
from tests.cardroom.callers import Caller, let_pass, play_until, sit, to_move
from tests.league import nights
from tests.league.confirming import go_on
from tests.league.factories import knock, make_event
from tests.support.mail import delivered
from upcard_kit.house import next_move


def own_page(caller, player):
    return caller.client.get(links.link_of(player).get_absolute_url(), follow=True).text


@pytest.fixture
def dealt(league):
    """A round of four, and the one of its fixtures whose first hand is being played online."""
    round = rounds.open_next_round(nights.night(league, 4))
    seating.set_terms(round.event, clocks.live())
    fixture = round.fixtures.for_display().get(table=1)
    for seat in (0, 1):
        seating.sit_at_match(fixture, seat)
    return round, fixture


TAKING_AWAY = {
    "swap": lambda round, fixture: manual_pairings.swap(round, fixture.home, round.fixtures.get(table=2).home),
    "unpair": lambda round, fixture: manual_pairings.unpair(fixture),
    "unpair the round": lambda round, fixture: manual_pairings.unpair_round(round),
    "merge": lambda round, fixture: merges.merge_players(fixture.home, fixture.away),
    "cancel": lambda round, fixture: events.move_event(round.event, "cancelled"),
    "delete": lambda round, fixture: events.delete_event(round.event),
}


@pytest.mark.parametrize("how", TAKING_AWAY)
def test_a_match_whose_first_hand_is_in_play_is_taken_away_only_once_it_is_void(dealt, how):
    with pytest.raises(ValidationError, match=r"(?i)void (it|them|the match)"):
        TAKING_AWAY[how](*dealt)
    assert Table.objects.playing().exists()
    writes.void(dealt[1], by=None)
    TAKING_AWAY[how](*dealt)
    assert not Table.objects.exists()


def test_a_spectator_is_told_who_has_yet_to_sit_down(pair, fixture):
    assert pair[0].open(match=fixture.match_id)["waiting"] == f"Waiting for {fixture.away} to sit down."


def test_a_finished_table_leads_each_player_to_their_own_page(pair, fixture, member):
    sit(pair, fixture)
    address = play_until(pair).get_absolute_url()
    pair[0].client.force_login(member)
    for caller, player in zip(pair, fixture.players, strict=True):
        assert re.findall(r'href="/players/(\d+)/next/"', caller.client.get(address).text) == [str(player.pk)]


@pytest.mark.parametrize(("kind", "count"), [("games", 2), ("best_of", 3), ("hands", 3), ("hollywood", 1)])
def test_a_match_of_any_length_scores_itself(pair, fixture, kind, count, tmp_path):
    Match.objects.update(length_kind=kind, length_count=count)
    sit(pair, fixture)
    table, match = play_until(pair), Match.objects.get()
    totals = tuple(sum(game[1 + seat] for game in table.results) for seat in (0, 1))
    assert (match.over, match.winner, match.points, match.hand_count) == (
        True,
        table.winner,
        totals,
        table.hands.count(),
    )
    summaries.rebuild(match)
    assert (match.winner, match.points) == (table.winner, totals)
    assert sum(nights.points(fixture.event).values()) > 0
    assert League.objects.get().ratings_stale
    assert len({bytes(hand.moves)[1:29] for hand in table.hands.all()}) == match.hand_count
    assert pair[0].verified(tmp_path)
    for address in (f"/matches/{match.pk}/replay/1/1/", table.get_absolute_url(), fixture.get_absolute_url()):
        assert pair[1].client.get(address).status_code == 200


@pytest.mark.parametrize(("kind", "count"), [("games", 2), ("hollywood", 1)])
def test_the_table_says_when_the_first_game_of_a_match_ends(pair, member, fixture, kind, count):
    pair[0].client.force_login(member)
    rules = fixture.match.rules.changed({"target": 1}).to_dict()
    Match.objects.update(length_kind=kind, length_count=count, rule_settings=rules)
    sit(pair, fixture)
    table = play_until(pair, lambda table: table.last_hand and serializers.last_hand(table).score.points)
    won = serializers.last_hand(table).score
    winner = pair[won.winner]
    assert winner.look()["games"] == [{"winner": 0, "totals": [won.points, 0]}]
    showdown, next_hand = (winner.client.get(table.get_absolute_url(), {"seen": seen}).text for seen in (0, 99))
    assert f"You win game 1, {won.points}–0" in showdown
    assert "games 1–0" in next_hand
    assert "You win" not in next_hand


def test_a_match_begins_only_when_both_players_are_at_the_table(pair, fixture, players):
    ann, bob = pair
    assert "Play online" in own_page(bob, players[1])
    assert ann.open(match=fixture.match_id)["view"] is None
    assert "Ann has sat down" in own_page(bob, players[1])
    let_pass(10**6)
    tasks.sweep()
    assert bob.open(match=fixture.match_id)["view"] is None
    assert not Match.objects.filter(refereed=True).exists()
    assert len(ann.look()["view"]["hand"]) == 10
    Caller().post("", 403, match=fixture.match_id)
    Caller().post("join/", 404, code=ann.table.code)


def test_a_pad_and_a_table_shut_each_other_out(pair, fixture):
    pair[0].open(match=fixture.match_id)
    written = writes.record_hand(fixture, knock(0, 4, 8), by=None)
    assert pair[1].error_code("", match=fixture.match_id) == "not_online"
    assert pair[0].look()["ending"] == "called_off"
    writes.delete_hand(fixture, written.hand, by=None)
    assert sit(pair, fixture)[1]["view"]
    with pytest.raises(ValidationError, match="referee"):
        writes.record_hand(fixture, knock(0, 4, 8), by=None)


def test_an_organiser_allows_or_requires_online_play(pair, fixture, organiser, players, client):
    client.force_login(organiser)
    terms, pad = f"/events/{fixture.event_id}/online/", f"/matches/{fixture.match_id}/pad/"
    hand = {"position": 1, "winner": 0, "points": 5}
    assert "needs a number" in client.post(terms, {"mode": "allowed", "clock": "slow"}).text
    client.post(terms, {"mode": "", "clock": "slow", "days": 2})
    assert pair[0].error_code("", match=fixture.match_id) == "not_online"
    client.post(terms, {"mode": "required", "clock": "slow", "days": 2})
    page = own_page(pair[1], players[1])
    assert ("2 days a move" in page, pad in page) == (True, False)
    answer = pair[0].client.post(f"/api/v1/matches/{fixture.match_id}/hands/", hand, content_type="application/json")
    assert answer.status_code == 403
    assert "Upcard deals this match" in answer.json()["error"]["message"]
    sit(pair, fixture)
    answer = pair[0].client.put(f"/api/v1/matches/{fixture.match_id}/verdict/", {"agree": True}, "application/json")
    assert (answer.status_code, "nothing to confirm" in answer.text) == (403, True)


def test_a_move_takes_no_leagues_lock_until_a_hand_ends(pair, fixture):
    sit(pair, fixture)
    locked = []
    while not pair[0].table.last_hand:
        with CaptureQueriesContext(connection) as queries:
            to_move(pair).move()
        locked.append(any(query["sql"].startswith('UPDATE "league_league"') for query in queries))
    assert locked == [False] * (len(locked) - 1) + [True]


@pytest.mark.parametrize("how", ["resigned", "time"])
def test_resigning_or_running_out_of_time_loses_the_whole_match(pair, fixture, how, tmp_path):
    Match.objects.update(length_kind="best_of", length_count=3)
    sit(pair, fixture)
    loser = pair[0].table.turn
    pair[loser].resign() if how == "resigned" else let_pass(400)
    tasks.sweep()
    match = Match.objects.get()
    assert (pair[0].table.ending, match.winner, match.games_won[1 - loser]) == (how, 1 - loser, 2)
    assert fixture.event.entries.get(player=fixture.players[1 - loser]).points_for == 2 * match.rules.target
    assert pair[0].verified(tmp_path)


def test_voiding_the_match_ends_its_table(pair, fixture, organiser, client, tmp_path):
    Match.objects.update(length_count=3)
    sit(pair, fixture)
    play_until(pair, lambda table: table.last_hand)
    client.force_login(organiser)
    void = f"/matches/{fixture.match_id}/table/void/"
    assert void in client.get(fixture.get_absolute_url()).text
    preview = client.get(void)
    assert "It is now void" in preview.text
    assert not pair[0].look()["over"]
    go_on(preview)
    assert [pair[0].look()[name] for name in ("ending", "winner")] == ["organiser", None]
    assert Match.objects.get().void
    assert pair[0].verified(tmp_path)


def test_a_league_file_carries_the_terms_the_replays_and_the_seed_of_a_finished_table(pair, fixture, client, tmp_path):
    def copy():
        league_files.export_league(fixture.league, file := io.BytesIO())
        file.seek(0)
        return Fixture.objects.get(event__season__league=league_files.load_league(file))

    sit(pair, fixture)
    assert not Table.objects.filter(match=copy().match).exists()
    table, copied = play_until(pair), copy()
    assert (online.mode(copied.event), copied.winner.name) == ("allowed", table.names[table.winner])
    assert client.get(f"/matches/{copied.match_id}/replay/1/1/").status_code == 200
    (reader := Caller()).id = copied.match.card_table.key
    assert (reader.id != table.key, reader.look()["seed"]) == (True, table.seed)
    assert reader.verified(tmp_path)
    assert client.get(f"/tables/{reader.id}/").status_code == 200


@pytest.mark.parametrize(("opened", "seat"), [([1], 1), ([0, 1], 1), ([1, 0], 0), ([1, 2], 1)])
def test_a_phone_sits_down_as_the_player_whose_link_it_opened_last(pair, fixture, players, opened, seat):
    caller = Caller()
    for each in opened:
        caller.client.get(links.link_of(players[each]).get_absolute_url())
    assert caller.open(match=fixture.match_id)["seat"] == seat


def test_a_revoked_link_holds_no_seat(pair, fixture, players):
    sit(pair, fixture)
    League.objects.update(public=True)
    links.revoke(players[1])
    assert pair[1].look()["seat"] is None


def test_a_player_who_has_left_holds_no_seat(pair, fixture):
    sit(pair, fixture)
    League.objects.update(public=True)
    Player.objects.update(active=False)
    assert [caller.look()["seat"] for caller in pair] == [None, None]


def test_only_those_who_see_the_league_watch_its_tables(pair, fixture):
    sit(pair, fixture)
    League.objects.update(public=True)
    assert Caller().look(pair[0].id)["view"]["hand"] == []
    League.objects.update(public=False)
    assert [Client().get(f"/tables/{pair[0].id}/{part}").status_code for part in ("", "events/")] == [404, 404]


def test_on_a_slow_clock_a_member_is_told_once_that_it_is_their_move(pair, fixture, member, players, settings):
    settings.UPCARD_SENDS_MAIL, member.email = True, "ann@example.org"
    member.save()
    seating.set_terms(fixture.event, clocks.slow())
    sit(pair, fixture)
    play_until(pair, lambda table: table.turn == 0)
    for _ in range(2):
        tasks.tell_whose_move()
    [mail] = delivered()
    assert (mail.to, mail.subject, pair[0].id in mail.body) == (["ann@example.org"], "Your move against Bob", True)
    assert ["Your move" in own_page(Caller(), player) for player in players[:2]] == [True, False]


def test_without_mail_a_move_that_is_due_is_one_notice(pair, fixture, players):
    seating.set_terms(fixture.event, clocks.slow())
    sit(pair, fixture)
    play_until(pair, lambda table: table.turn == 1)
    for _ in range(2):
        Seat.objects.update(mailed_at=None)
        tasks.tell_whose_move()
    assert [notice.subject for notice in players[1].notices.all()] == ["Your move against Ann"]


def test_both_players_are_told_of_a_loss_on_time(pair, fixture, players):
    seating.set_terms(fixture.event, clocks.slow())
    sit(pair, fixture)
    play_until(pair, lambda table: table.turn == 0)
    let_pass(30 * 24 * 3600)
    tasks.sweep()
    told = [player.notices.get().subject for player in players[:2]]
    assert told == ["You lost on time against Bob", "You won on time against Ann"]


@pytest.mark.parametrize("is_online", [True, False])
def test_only_an_online_round_tells_its_players(league, players, is_online):
    event = make_event(league, players[:3], format="swiss")
    if is_online:
        seating.set_terms(event, clocks.live())
    for _ in range(2):
        table = rounds.open_next_round(event, number=1).fixtures.exclude(away=None).get()
    assert league.notices.count() == 3 * is_online
    if is_online:
        assert table.home.notices.get().subject == f"Club night, round 1: you play {table.away}"


def test_a_move_by_the_page_reads_the_table_once(pair, fixture, django_assert_num_queries):
    """The session, the table, its match and its seats are read, and the table is stored."""
    sit(pair, fixture)
    ann, mover = pair
    while to_move(pair) is ann:
        ann.move()
    table = ann.table
    do, card, _ = next_move("simple", table.game.hand)
    form = {"moment": table.moment, "do": do} | ({"card": card.text} if card else {})
    with django_assert_num_queries(5):
        mover.client.post(table.get_absolute_url(), form, headers={"Upcard-Part": "room"})
    assert ann.table.moment == table.moment + 1
