"""`changes/` and `events/`. tests/upcard/test_web.py has them on the real server."""

import asyncio
import json
import math
from dataclasses import replace
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import AsyncClient
from django.utils import timezone

from accounts import tokens
from accounts.models import Token
from cardroom import api, clocks, interruptions, places, play, presence, seating, streams
from cardroom.models import Table, new_key
from league import links, members
from tests.cardroom.callers import Caller, sit, to_move
from tests.support.site import wait_until
from upcard_kit.gin.rules import Rules

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def watcher(monkeypatch, settings):
    settings.MIDDLEWARE = ["upcard.web.middleware.long_polls", *settings.MIDDLEWARE]
    monkeypatch.setattr(streams, "_watcher", watcher := streams.Watcher())
    return watcher


def address(table, name, **query):
    return f"/api/v1/tables/{table.key}/{name}/?" + "&".join(f"{key}={value}" for key, value in query.items())


@async_to_sync
async def poll_during(table, change):
    """The response to the guest's long poll, which is waiting when `change` is called."""
    key = await table.seats.values_list("key", flat=True).aget(number=1)
    poll = asyncio.create_task(
        AsyncClient().get(address(table, "changes", moment=table.moment), headers={"Upcard-Seat": key})
    )
    await asyncio.to_thread(wait_until, lambda: streams._watcher.waiting)
    await sync_to_async(change)()
    return await poll


def test_a_long_poll_is_answered_with_the_change(friends):
    table = friends[0].table
    state = poll_during(table, to_move(friends).move).json()
    assert state["moment"] == table.moment + 1
    assert state["view"] == friends[1].look()["view"]


def test_a_long_poll_is_answered_with_a_greeting(friends):
    table = friends[0].table
    state = poll_during(table, lambda: friends[0].post(f"{table.key}/greetings/", greeting="hello")).json()
    assert state["moment"] == table.moment
    assert [each["greeting"] for each in state["greetings"]] == ["hello"]


def test_a_long_poll_for_a_table_that_is_deleted_gets_the_usual_error(friends):
    response = poll_during(friends[0].table, Table.objects.all().delete)
    assert response.status_code == 404
    assert response.json() == friends[0].look()


def test_a_long_poll_is_answered_unchanged_when_its_wait_is_over(friends):
    table = friends[0].table
    assert (
        friends[0].client.get(address(table, "changes", moment=table.moment, wait=1)).json()["moment"] == table.moment
    )


def test_a_long_poll_counts_once_against_the_rate_limit(friends, monkeypatch):
    monkeypatch.setattr(api, "CALLS", replace(api.CALLS, what="polls", count=1))
    url = address(table := friends[0].table, "changes", moment=table.moment, wait=1)
    assert [friends[0].client.get(url).status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("query", [{}, {"moment": 0}, {"moment": 1, "wait": 0}])
def test_a_poll_with_nothing_to_wait_for_is_answered_even_when_nobody_may_wait(friends, monkeypatch, query):
    monkeypatch.setattr(places, "MOST_WAITING", 0)
    assert friends[0].client.get(address(friends[0].table, "changes", **query)).json()["moment"] == 1


@pytest.mark.parametrize(("name", "query"), [("changes", {"moment": 1}), ("events", {})])
def test_too_many_waiting_get_a_429(friends, monkeypatch, name, query):
    monkeypatch.setattr(places, "MOST_WAITING", 0)
    response = friends[0].client.get(address(friends[0].table, name, **query))
    assert response.status_code == 429
    assert response["Retry-After"] == "10"


@pytest.mark.parametrize("name", ["changes", "events"])
def test_a_wrong_token_gets_a_401(friends, client, name):
    assert (
        client.get(address(friends[0].table, name, moment=1), headers={"Authorization": "Bearer x"}).status_code == 401
    )


@pytest.mark.parametrize("name", ["changes", "events"])
def test_an_unknown_table_gets_a_404_in_json(name):
    assert Caller().client.get(f"/api/v1/tables/nothing/{name}/").json()["error"]["code"] == "not_found"


def test_a_stream_starts_with_the_table_as_the_caller_sees_it(friends):
    ann = friends[0]
    response = ann.client.get(address(ann.table, "events"), headers={"Accept": "text/event-stream"})

    async def first_event():
        return await anext(response.streaming_content)

    assert json.loads(asyncio.run(first_event()).removeprefix(b"data: "))["view"] == ann.look()["view"]


def test_one_look_reads_the_changed_tables_together_and_renders_each_once_for_an_audience(django_assert_num_queries):
    tables = [a_slow_table() for _ in range(5)]
    for table in tables[1:]:
        play.move(play.reread(table), table.turn, table.moment, table.game.hand.legal_moves()[0])
    rendered = []
    spectators = streams.Audience(lambda table: rendered.append(table.pk) or " v ".join(table.names), "spectators")
    waits = [streams.Wait(table, spectators, math.inf, False, news=None) for table in tables * 3]
    with django_assert_num_queries(3):
        told = streams._look(waits)
    assert [news.text for _, news in told] == ["Ann v Bob"] * 12
    assert sorted(rendered) == [table.pk for table in tables[1:]]


def test_a_table_that_cannot_be_rendered_holds_up_no_other(caplog):
    broken, sound = (
        streams.Wait(a_slow_table(), streams.Audience(render, "all"), 0, True, news=None)
        for render in (lambda table: 1 / 0, str)
    )
    told = dict(streams._look([broken, sound]))
    assert told[broken] is None
    assert told[sound].text == "Ann v Bob"
    assert caplog.messages == ["table.not_rendered"]


def a_slow_table():
    table = seating.open_table(seating.Sitter(None, new_key(), "Ann"), Rules(), clock=clocks.slow())
    return play.reread(seating.join(table, seating.Sitter(None, new_key(), "Bob")))


@async_to_sync
async def poll_as(client, table, change, **headers):
    """The response to a client's long poll, which is waiting when `change` is called and the table moves on."""
    poll = asyncio.create_task(client.get(address(table, "changes", moment=table.moment), headers=headers))
    await asyncio.to_thread(wait_until, lambda: streams._watcher.waiting)
    await sync_to_async(change)()
    await Table.objects.aupdate(moment=table.moment + 1)
    return await poll


def test_a_token_that_is_revoked_during_a_long_poll_gets_a_401(friends):
    table = friends[0].table
    token = tokens.issue(table.sitters[0].user, "poll")
    response = poll_as(AsyncClient(), table, Token.objects.all().delete, Authorization=f"Bearer {token}")
    assert response.status_code == 401


@pytest.mark.parametrize(("signs_out", "seat"), [(False, 0), (True, None)])
def test_a_long_poll_shows_a_seat_only_if_its_session_is_still_signed_in(friends, signs_out, seat):
    table, client = friends[0].table, AsyncClient()
    client.force_login(table.sitters[0].user, "django.contrib.auth.backends.ModelBackend")
    response = poll_as(client, table, client.logout if signs_out else lambda: None)
    assert response.json()["seat"] == seat


def test_a_page_stream_refuses_a_post(friends, client):
    assert client.post(f"/tables/{friends[0].id}/events/").status_code == 405


@async_to_sync
async def events_during(table, key, change):
    """What a seat's stream sends after its first event, if `change` is called while it waits."""
    response = await AsyncClient().get(f"/tables/{table.key}/events/", headers={"Upcard-Seat": key})
    stream = aiter(response.streaming_content)
    await anext(stream)

    async def rest():
        return [event async for event in stream]

    reading = asyncio.create_task(rest())
    await asyncio.to_thread(wait_until, lambda: streams._watcher.waiting)
    await sync_to_async(change)()
    return await reading


@pytest.mark.parametrize("how", ["revoked", "left", "freed"])
def test_a_stream_ends_as_soon_as_its_seat_is_lost(pair, fixture, players, organiser, how):
    key, bob = sit(pair, fixture)[1]["seat_key"], players[1]
    change = {
        "revoked": lambda: links.revoke(bob),
        "left": lambda: members.change_player(bob, active=False),
        "freed": lambda: interruptions.free_seat(fixture, 1, by=organiser),
    }[how]
    assert events_during(pair[0].table, key, change) == [streams.ASK_AGAIN]


def test_a_spectators_page_sees_a_player_leave_though_nobody_moves(friends, monkeypatch):
    monkeypatch.setattr(presence, "STAY_PRESENT_SECONDS", 0.01)
    table = friends[0].table

    @async_to_sync
    async def two_events():
        stream = aiter((await AsyncClient().get(f"/tables/{table.key}/events/")).streaming_content)
        first = await anext(stream)
        await sync_to_async(presence.depart)(table, 1)
        return first, await anext(stream)

    Table.objects.update(seen_at_0=(soon := timezone.now() + timedelta(minutes=1)), seen_at_1=soon)
    before, after = two_events()
    assert b"presence away" not in before
    assert b"presence away" in after


def status_while_spectators_wait(table, client, **sender):
    with places.Place("127.0.0.1", table.key, None).held():
        return client.get(address(table, "events"), **sender).status_code


def test_one_address_cannot_take_the_places_of_other_spectators(friends, client, monkeypatch):
    monkeypatch.setattr(places, "MOST_AT_AN_ADDRESS", 1)
    assert status_while_spectators_wait(friends[0].table, client) == 429
    assert status_while_spectators_wait(friends[0].table, client, REMOTE_ADDR="192.0.2.1") == 200


@pytest.mark.parametrize("limit", ["MOST_AT_AN_ADDRESS", "MOST_SPECTATORS"])
def test_spectators_cannot_take_a_players_place(friends, client, monkeypatch, limit):
    monkeypatch.setattr(places, limit, 1)
    assert status_while_spectators_wait(friends[0].table, client) == 429
    assert status_while_spectators_wait(friends[0].table, friends[0].client) == 200


def test_a_waiting_poll_holds_one_of_its_seats_places_until_it_is_answered(friends, monkeypatch):
    monkeypatch.setattr(places, "MOST_FOR_A_SEAT", 1)
    table, statuses = friends[0].table, []

    def open_streams():
        statuses.append([friend.client.get(address(table, "events")).status_code for friend in friends])

    poll_during(table, lambda: (open_streams(), to_move(friends).move()))
    open_streams()
    assert statuses == [[200, 429], [200, 200]]
