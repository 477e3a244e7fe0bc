"""What someone with no account can make the site keep, or work at."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts import sessions
from bots.competitions import tournaments
from core import downloads
from core.models import RequestKey
from tests.bots.leagues import bot_league, work

STARTS = [
    ("pad:demo", {"action": "restart", "preset": "classic"}),
    ("cardroom:start", {"bot": "simple", "preset": "classic"}),
]


def lasts():
    return round((Session.objects.get().expire_date - timezone.now()) / timedelta(hours=1))


@pytest.mark.parametrize(("route", "form"), STARTS[:1])
def test_a_guest_session_lasts_hours_until_its_owner_signs_in(client, member, route, form):
    client.post(reverse(route), form)
    assert lasts() == 6
    client.post(reverse("accounts:login"), {"username": "member", "password": "member's password"})
    client.post(reverse(route), form)
    assert lasts() == 14 * 24


@pytest.mark.parametrize(("route", "form"), STARTS)
def test_an_address_can_start_only_so_many_and_those_begun_go_on(client, db, monkeypatch, route, form):
    monkeypatch.setattr(sessions, "FROM_ONE_ADDRESS", replace(sessions.FROM_ONE_ADDRESS, count=2))
    visitors = (client, Client(), Client(), client, Client(REMOTE_ADDR="192.0.2.1"))
    assert [each.post(reverse(route), form).status_code for each in visitors] == [302, 302, 429, 302, 302]
    assert Session.objects.count() == 3


def test_a_guests_moves_leave_no_rows_behind(client, db):
    for route in ("pad:demo", "cardroom:play"):
        assert client.post(reverse(route), {"action": "restart", "request_key": route}).status_code == 302
    assert not RequestKey.objects.exists()


def test_exports_are_rate_limited_by_their_cost_but_not_for_organisers(client, league, fixture, organiser, monkeypatch):
    def export(name="hands.xlsx", **sender):
        return client.get(f"/leagues/{league.slug}/export/{name}", **sender)

    monkeypatch.setattr(downloads, "EACH", replace(downloads.EACH, count=1))
    first = export()
    assert (b"".join(first)[:2], first["Content-Disposition"][-11:]) == (b"PK", 'hands.xlsx"')
    assert [export(name).status_code for name in ("hands.xlsx", "matches.csv", "standings.csv")] == [429, 429, 200]
    with downloads._ONE_AT_A_TIME["strangers"]:
        assert export(REMOTE_ADDR="192.0.2.1").status_code == 429
    assert export(REMOTE_ADDR="192.0.2.1").status_code == 200
    client.force_login(organiser)
    assert [export().status_code for _ in range(2)] == [200, 200]


def test_a_match_file_is_rate_limited_too(client, db, monkeypatch):
    event = tournaments.launch(bot_league("simple", "random"), "Cup", format="round_robin")
    work()
    monkeypatch.setattr(downloads, "EACH", replace(downloads.EACH, count=1))
    first, second = (client.get(reverse("bots:transcript", args=[event.duels.get().pk])) for _ in range(2))
    assert (b"house:simple" in b"".join(first), second.status_code) == (True, 429)
