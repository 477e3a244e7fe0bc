"""A guest whose answer was lost sends the same request again, and gets the seat back."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from cardroom.models import Table
from core.models import RequestKey

KEY = "6f1c2a9e-58d3-4b7a-9c41-0e2d7b5a8f63"


def send(path, body, key=KEY, client=None, **sender):
    headers = {"Idempotency-Key": key}
    return (client or Client()).post(f"/api/v1/tables/{path}", body, "application/json", headers=headers, **sender)


def a_minute_passes():
    RequestKey.objects.update(sent_at=F("sent_at") - timedelta(minutes=1))


@pytest.mark.parametrize("key", [KEY, "1"])
def test_a_repeated_join_gets_the_seat_back(ann, key):
    body = {"code": ann.open()["code"]}
    first, again = send("join/", body, key), send("join/", body, key)
    assert (again.status_code, again["Idempotent-Replayed"]) == (200, "true")
    assert again.json()["seat_key"] == first.json()["seat_key"]


def test_a_repeat_from_another_network_gets_the_session_too(ann, guest):
    body = {"code": ann.open()["code"]}
    send("join/", body)
    a_minute_passes()
    send("join/", body, client=guest.client, REMOTE_ADDR="192.0.2.1")
    assert guest.look(ann.id)["seat"] == 1


def test_a_short_key_gives_no_seat_to_another_address(ann):
    body = {"code": ann.open()["code"]}
    send("join/", body, "1")
    assert send("join/", body, "1", REMOTE_ADDR="192.0.2.1").status_code == 409


@pytest.mark.parametrize("kept_cookie", [False, True])
def test_a_repeat_opens_no_second_table(guest, kept_cookie):
    first = send("", {"opponent": "simple"}, client=guest.client)
    again = send("", {"opponent": "simple"}, client=guest.client if kept_cookie else None)
    assert (again.status_code, again.json()) == (201, first.json())
    assert Table.objects.count() == 1


def test_a_guest_with_a_session_of_their_own_does_not_get_anothers_table(guest):
    guest.open()
    assert send("", {}, "1").json()["id"] != send("", {}, "1", client=guest.client).json()["id"]


def test_a_newcomers_key_is_for_one_request(db):
    send("", {"opponent": "simple"})
    assert send("", {"opponent": "shark"}).status_code == 422


def test_a_form_that_is_sent_again_after_its_answer_was_lost_gets_the_seat(ann, guest):
    address = f"/play/join/{ann.open()['code']}/"
    Client().post(address, {"request_key": KEY})
    a_minute_passes()
    guest.client.post(address, {"request_key": KEY})
    assert guest.look(ann.id)["seat"] == 1
