"""Clocks and presence. drills/test_tables.py has real outages."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
import time_machine
from asgiref.sync import async_to_sync
from django.db import connection
from django.test import AsyncClient
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from cardroom import clocks, play, presence, seating, streams, tasks
from cardroom.models import DAY, Table
from jobs.models import Heartbeat
from tests.cardroom.callers import Caller, let_pass, to_move


def waiter(friends):
    return friends[1 - friends[0].table.turn]


def seconds_left(caller):
    """On the clock of the player to move, as a spectator reads it."""
    clock = Caller().look(caller.id)["clocks"][caller.table.turn]
    return clock["move"] + clock["reserve"]


def nearly_out_of_time():
    Table.objects.update(due_at=(now := timezone.now()) + clocks.COST_OF_SILENCE / 2, heard_at=now)
    let_pass(2, heard=False)


@pytest.fixture
def league_match(fixture):
    seating.set_terms(fixture.event, clocks.live())
    return [seating.sit_at_match(fixture, seat) for seat in (0, 1)][1]


def test_a_silence_costs_a_second(friends):
    let_pass(3600, heard=False)
    tasks.sweep()
    assert seconds_left(friends[0]) == pytest.approx(359, abs=0.1)


def test_the_clock_runs_on_from_where_it_stopped_when_a_player_is_back(friends):
    let_pass(3600, heard=False)
    waiter(friends).look()
    table = friends[0].table
    assert (table.due_at - table.heard_at).total_seconds() == pytest.approx(359)


def test_a_move_after_a_silence_takes_nothing_from_the_reserve(friends):
    let_pass(3600, heard=False)
    assert to_move(friends).move()["clocks"][0]["reserve"] == 300


def test_a_move_that_waited_for_the_database_takes_no_time_from_the_next(friends, monkeypatch):
    store = play.store

    def store_late(table):
        store(table)
        let_pass(1000, heard=False)

    monkeypatch.setattr(play, "store", store_late)
    to_move(friends).move()
    assert seconds_left(friends[0]) == pytest.approx(359, abs=0.1)


def test_a_request_that_waited_for_the_database_does_not_run_the_clock_out(friends, monkeypatch):
    def wait_for_the_lock(execute, sql, *details):
        if sql.startswith('UPDATE "cardroom_table"'):
            monkeypatch.setattr(timezone, "now", lambda: after_the_wait)
        return execute(sql, *details)

    present, after_the_wait = waiter(friends), timezone.now() + timedelta(hours=1)
    nearly_out_of_time()
    with connection.execute_wrapper(wait_for_the_lock):
        present.look()
    assert not present.table.over


@pytest.mark.django_db(transaction=True)
def test_nobody_finds_the_time_gone_before_a_wait_for_the_database_is_given_back(friends, monkeypatch):
    def has_run_out():
        with closing(connection):
            return clocks.has_run_out(Table.objects.get())

    def look_after_each_update(execute, sql, *details):
        answer = execute(sql, *details)
        if sql.startswith('UPDATE "cardroom_table"'):
            monkeypatch.setattr(timezone, "now", lambda: after_the_wait)
            found.append(elsewhere.submit(has_run_out).result())
        return answer

    present, after_the_wait, found = waiter(friends), timezone.now() + timedelta(hours=1), []
    nearly_out_of_time()
    with ThreadPoolExecutor(1) as elsewhere, connection.execute_wrapper(look_after_each_update):
        present.look()
    assert found == [False, False]


@pytest.mark.parametrize(
    "address", ["/api/v1/tables/{}/", "/api/v1/tables/{}/changes/", "/api/v1/tables/{}/events/", "/tables/{}/presence/"]
)
def test_a_player_who_walks_away_loses_to_an_opponent_who_is_heard(friends, member, address):
    friends[0].client.force_login(member)
    present = waiter(friends)
    nearly_out_of_time()
    present.client.get(address.format(present.id))
    assert present.table.ending == "time"
    assert friends[present.table.winner] is present


def test_a_late_move_loses(friends):
    late = to_move(friends)
    nearly_out_of_time()
    assert late.error_code(f"{late.id}/moves/", moment=late.table.moment, do="pass") == "over"


def test_neither_a_spectator_nor_a_worker_runs_a_live_clock(friends):
    nearly_out_of_time()
    Caller().look(friends[0].id)
    tasks.sweep()
    assert not friends[0].table.over


def test_a_move_is_one_write(friends):
    let_pass(2, heard=False)
    mover = to_move(friends)
    with CaptureQueriesContext(connection) as queries:
        mover.move()
    assert sum(query["sql"].startswith('UPDATE "cardroom') for query in queries) == 1
    assert mover.table.seen_at(friends.index(mover)) > mover.table.seen_at(1 - friends.index(mover))


def test_a_casual_table_that_both_have_left_is_called_off_after_a_day(friends):
    let_pass(DAY + 1, heard=False)
    tasks.sweep()
    assert friends[0].table.ending == "called_off"


def test_a_league_match_that_both_have_left_waits_for_its_organiser(league_match, fixture, organiser, client):
    let_pass(30 * DAY, heard=False)
    tasks.sweep()
    client.force_login(organiser)
    assert not play.reread(league_match).over
    assert "Both players have left" in client.get(fixture.get_absolute_url()).text


def test_a_slow_clock_runs_with_nobody_at_the_table(ann, guest):
    guest.join(ann.open(clock={"days": 1})["code"])
    let_pass(DAY + 1, heard=False)
    tasks.sweep()
    assert ann.table.ending == "time"


def test_a_slow_clock_stops_while_the_site_is_down(ann, guest):
    guest.join(ann.open(clock={"days": 1})["code"])
    let_pass(5 * DAY, heard=False)
    Heartbeat.objects.create(at=ann.table.heard_at, next_by=ann.table.heard_at)
    tasks.sweep()
    assert seconds_left(ann) == pytest.approx(DAY, abs=100)


@pytest.mark.parametrize(("others_are_heard", "ending"), [(True, "time"), (False, "")])
def test_a_player_who_leaves_a_bot_loses_if_the_site_can_be_reached(friends, others_are_heard, ending):
    (quitter := Caller()).open(opponent="simple", clock={"seconds": 60})
    nearly_out_of_time()
    Table.objects.filter(version=None).update(due_at=timezone.now() + timedelta(hours=1))
    if others_are_heard:
        friends[0].look()
    tasks.sweep()
    assert quitter.table.ending == ending


@pytest.mark.parametrize("watched", [False, True])
def test_a_rated_game_that_is_left_to_a_bot_on_a_silent_site_is_lost_after_a_day(ann, member, watched):
    ann.open(opponent="simple", clock={"seconds": 60})
    ann.move()
    let_pass(DAY + 1, heard=False)
    if watched:
        Caller().look(ann.id)
    tasks.sweep()
    assert ann.table.ending == "time"
    assert member.bot_games.get().score == 0


@pytest.mark.parametrize("opponent", [{}, {"opponent": "simple"}])
def test_a_day_in_which_the_site_was_down_ends_no_live_game(ann, guest, opponent):
    code = ann.open(clock={"seconds": 60}, **opponent)["code"]
    if not opponent:
        guest.join(code)
    let_pass(2 * DAY, heard=False)
    Heartbeat.objects.create(at=ann.table.heard_at, next_by=ann.table.heard_at)
    tasks.sweep()
    assert not ann.table.over


def test_a_page_without_scripts_is_heard_before_each_silence(friends, member):
    friends[0].client.force_login(member)
    present = waiter(friends)
    [frame] = re.findall(r'<noscript><iframe src="(.*?)"', present.client.get(f"/tables/{present.id}/").text)
    assert int(present.client.get(frame)["Refresh"]) < clocks.SILENCE.seconds
    nearly_out_of_time()
    assert "Refresh" not in present.client.get(frame)
    assert present.table.ending == "time"


@pytest.mark.parametrize(("silent_for", "waiters", "movers"), [(0, 2.4, 4), (0.9, 1.5, 3.1)])
def test_a_page_is_told_to_check_in_before_a_silence_grows_too_long(friends, silent_for, waiters, movers):
    table, now = friends[0].table, timezone.now()
    table.heard_at = table.seen_at_0 = table.seen_at_1 = now - timedelta(seconds=silent_for)
    with time_machine.travel(now, tick=False):
        assert presence.check_in_seconds(table, 1 - table.turn) == waiters
        assert presence.check_in_seconds(table, table.turn) == movers
        assert presence.longest_wait(table, table.turn) == pytest.approx(waiters)


def test_a_move_keeps_what_was_heard_of_the_opponent_while_it_was_made(friends):
    table = play.reread(friends[0].table)
    presence.depart(table, opponent := 1 - table.turn)
    play.move(table, table.turn, table.moment, table.game.hand.legal_moves()[0])
    assert not friends[0].table.is_present(opponent)


def test_a_friends_game_waits_for_a_host_who_is_away(ann, guest):
    code = ann.open()["code"]
    let_pass(60)
    assert guest.join(code)["view"] is None
    assert "Waiting for member" in guest.client.get(f"/tables/{guest.id}/").text
    assert Caller().error_code("join/", code=code) == "full"
    assert len(ann.look()["view"]["hand"]) == 10


def test_a_host_who_closes_the_page_is_away_at_once(ann, guest):
    code = guest.open()["code"]
    guest.client.post(f"/tables/{guest.id}/presence/")
    assert ann.join(code)["view"] is None


def test_a_slow_game_begins_without_its_host(ann, guest):
    code = ann.open(clock={"days": 3})["code"]
    let_pass(DAY)
    assert guest.join(code)["view"]


def test_a_player_is_shown_whether_the_opponent_is_there(friends):
    ann, guest = friends
    let_pass(60, heard=False)
    assert guest.look()["present"] == [True, False]
    assert 'class="presence away"' in guest.client.get(f"/tables/{guest.id}/").text
    ann.look()
    assert guest.client.get(f"/tables/{guest.id}/presence/").json()["present"] == [True, True]


@pytest.mark.django_db(transaction=True)
def test_a_players_quiet_stream_ends_so_that_they_ask_again(friends, monkeypatch):
    monkeypatch.setattr(streams, "_watcher", streams.Watcher())
    monkeypatch.setattr(clocks, "CHECK_IN_SECONDS", 0)
    response = friends[0].client.get(f"/api/v1/tables/{friends[0].id}/events/")

    async def read():
        return [event async for event in response.streaming_content]

    assert asyncio.run(read())[1:] == [streams.ASK_AGAIN]


@pytest.mark.django_db(transaction=True)
def test_the_end_of_a_long_poll_is_not_hearing_from_its_caller(friends, monkeypatch, settings):
    async def wait_through_an_outage(poll):
        await Table.objects.aupdate(seen_at_0=None)
        return False  # So the view is asked again.

    settings.MIDDLEWARE = ["upcard.web.middleware.long_polls", *settings.MIDDLEWARE]
    monkeypatch.setattr(streams.LongPoll, "wait", wait_through_an_outage)
    client = AsyncClient()
    client.force_login(friends[0].table.sitters[0].user, "django.contrib.auth.backends.ModelBackend")
    assert async_to_sync(client.get)(f"/api/v1/tables/{friends[0].id}/changes/?moment=1").json()["seat"] == 0
    assert friends[0].table.seen_at(0) is None
