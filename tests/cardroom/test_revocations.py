"""A reader's open stream ends as soon as they are signed out, by whatever means."""

import asyncio

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import AsyncClient, Client

from accounts import tokens
from cardroom import streams
from cardroom.models import Table
from league import links
from league.models import League
from tests.cardroom.callers import sit
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def watcher(monkeypatch):
    monkeypatch.setattr(streams, "_watcher", streams.Watcher())
    monkeypatch.setattr("cardroom.clocks.CHECK_IN_SECONDS", 60)  # A player's stream would end by itself.


@pytest.fixture
def table(pair, fixture):
    League.objects.update(public=False)
    sit(pair, fixture)
    return pair[0].table


@async_to_sync
async def is_ended_by(change, table, client, **headers):
    """Whether the client's stream tells it to ask again, and sends nothing more, once `change` is called."""
    (reader := AsyncClient()).cookies = client.cookies
    address = f"{'/api/v1' if headers else ''}/tables/{table.key}/events/"
    stream = aiter((await reader.get(address, headers=headers)).streaming_content)
    await anext(stream)
    following = asyncio.ensure_future(anext(stream, None))
    await asyncio.to_thread(wait_until, lambda: streams._watcher.waiting)
    await sync_to_async(change)()
    now = await Table.objects.aget(pk=table.pk)
    return now.access_version > table.access_version and await following == streams.ASK_AGAIN


def sign_out(client):
    assert client.post("/accounts/logout/").status_code == 302


def change_password(user):
    user.set_password("another password")
    user.save()


@pytest.mark.parametrize("reader", ["member", "organiser", "admin_user"])
@pytest.mark.parametrize("how", ["signs out", "changes password", "revokes token"])
def test_an_accounts_stream_ends(table, client, request, reader, how):
    user, headers = request.getfixturevalue(reader), {}
    if how == "revokes token":
        headers = {"Authorization": f"Bearer {tokens.issue(user, 'stream')}"}
    else:
        client.force_login(user)
    change = {
        "signs out": lambda: sign_out(client),
        "changes password": lambda: change_password(user),
        "revokes token": user.tokens.all().delete,
    }[how]
    assert is_ended_by(change, table, client, **headers)


def test_signing_out_ends_the_stream_of_a_spectator_with_a_link(table, client, players):
    client.get(links.link_of(players[2]).get_absolute_url())
    assert is_ended_by(lambda: sign_out(client), table, client)


def test_signing_out_ends_the_stream_of_a_guests_seat(friends):
    guest = friends[1]
    assert is_ended_by(lambda: sign_out(guest.client), guest.table, guest.client)


def test_deleting_an_account_ends_its_stream(friends, client, member):
    client.force_login(member)
    member.tokens.all().delete()
    assert is_ended_by(member.delete, friends[0].table, client)


def test_an_organiser_who_is_removed_stops_watching(table, client, league, organiser):
    client.force_login(organiser)
    league.refresh_from_db()
    assert is_ended_by(lambda: league.organisers.remove(organiser), table, client)


def test_a_strangers_signing_out_disturbs_no_table(pair, table, client, outsider):
    client.force_login(outsider)
    sign_out(client)
    sign_out(Client())
    assert pair[0].table.access_version == table.access_version


def test_signing_in_disturbs_no_table(pair, table, client, member):
    client.force_login(member)
    assert pair[0].table.access_version == table.access_version
