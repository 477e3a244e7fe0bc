"""One key, one effect: on the pages, in the admin and in the API."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from accounts import tokens
from accounts.models import RequestKey, User
from accounts.tasks import forget_expired
from bots.models import Version
from core import idempotency
from games.models import Hand
from league.models import Event, League
from tests.kit.sources import source

EVENT = {"name": "Cup", "format": "swiss", "date": "2030-01-01", "length_kind": "games", "length_count": 1}
EVENT |= {"win_points": 1, "draw_points": 0, "bye_points": 1}


def key_on(client, address):
    return {"request_key": re.findall(r'name="request_key" value="(.+?)"', client.get(address).text)[-1]}


def age(**span):
    RequestKey.objects.update(sent_at=F("sent_at") - timedelta(**span))


@pytest.fixture
def new_event(client, organiser, league):
    client.force_login(organiser)
    return f"/leagues/{league.slug}/manage/new-event/"


def test_the_same_key_gives_the_first_answer_and_a_new_key_a_new_event(client, new_event):
    form = EVENT | key_on(client, new_event)
    assert client.post(new_event, form).url == client.post(new_event, form).url
    assert Event.objects.count() == 1
    client.post(new_event, form | key_on(client, new_event))
    client.post(new_event, EVENT)
    assert Event.objects.count() == 3


def test_a_form_changed_after_the_back_button_is_a_new_request(client, new_event):
    form = EVENT | key_on(client, new_event)
    for points in (1, 3, 3, 1):
        client.post(new_event, form | {"win_points": points})
    assert [event.win_points for event in Event.objects.order_by("pk")] == [1, 3, 1]


def test_a_form_sent_again_much_later_says_so_and_a_key_expires(client, new_event):
    form = EVENT | key_on(client, new_event)
    client.post(new_event, form)
    age(hours=1)
    assert idempotency.SENT_BEFORE in client.post(new_event, form, follow=True).text
    age(hours=24)
    client.post(new_event, form)
    assert Event.objects.count() == 2
    age(hours=25)
    forget_expired()
    assert not RequestKey.objects.exists()


def test_a_refused_form_can_be_sent_again(client, organiser, league):
    client.force_login(organiser)
    address, form = f"/leagues/{league.slug}/manage/organisers/", {"name": "zoe", "request_key": "k"}
    assert "No account has that name" in client.post(address, form, follow=True).text
    zoe = User.objects.create_user("zoe")
    client.post(address, form)
    assert zoe in league.organisers.all()


def test_a_reload_shows_the_same_token_which_is_stored_nowhere(client, member, organiser):
    client.force_login(member)
    form = {"name": "laptop"} | key_on(client, "/accounts/tokens/")
    secret = client.post("/accounts/tokens/", form).context["secret"]
    again = client.post("/accounts/tokens/", form)
    assert (secret in again.text, "no-store" in again["Cache-Control"], member.tokens.count()) == (True, True, 1)
    stored = str(list(RequestKey.objects.values()))
    assert secret not in stored
    assert form["request_key"] not in stored
    client.force_login(organiser)
    assert secret not in client.post("/accounts/tokens/", form).text


def test_a_double_click_on_sign_up_signs_in_a_browser_that_dropped_the_first_answer(db):
    form = {"username": "zoe", "password1": "a long phrase", "password2": "a long phrase", "request_key": "k"}
    Client().post("/accounts/signup/", form)
    page = Client().post("/accounts/signup/", form, follow=True)
    assert ("Welcome, zoe" in page.text, page.context["user"].username) == (True, "zoe")


def test_a_double_click_in_the_admin_records_one_hand(admin_client, fixture):
    address = "/admin/games/hand/add/"
    form = {"fixture": fixture.pk, "winner": 0, "points": 5} | key_on(admin_client, address)
    assert [admin_client.post(address, form).status_code for _ in range(2)] == [302, 302]
    assert Hand.objects.count() == 1


@pytest.fixture
def start_league(member):
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(member, 'script')}"})
    return lambda key, **body: client.post(
        "/api/v1/leagues/", body, content_type="application/json", headers={"Idempotency-Key": key}
    )


def test_the_api_repeats_its_answer_and_refuses_a_key_used_for_something_else(start_league):
    assert start_league("k", name="").status_code == 400
    first, again = start_league("k", name="Cup"), start_league("k", name="Cup")
    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")
    assert start_league("k", name="Plate").json()["error"]["code"] == "key_reused"
    assert start_league("k" * 256, name="Plate").status_code == 400
    assert League.objects.count() == 1


def test_a_revoked_token_is_not_given_the_answer(start_league, member):
    start_league("k", name="Cup")
    member.tokens.all().delete()
    assert start_league("k", name="Cup").status_code == 401


def test_a_request_that_was_cut_off_is_not_done_again_blindly(start_league, monkeypatch):
    start_league("k", name="Cup")
    RequestKey.objects.update(answer="")
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)
    assert (start_league("k", name="Cup").json()["error"]["code"], League.objects.count()) == ("in_progress", 1)
    age(hours=1)
    assert (start_league("k", name="Cup").json()["error"]["code"], League.objects.count()) == ("cut_off", 1)


def test_a_bot_is_uploaded_under_a_key(member):
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(member, 'script')}", "Idempotency-Key": "k"})
    answers = [
        client.post("/api/v1/versions/", {"name": "mine", "file": SimpleUploadedFile("bot.py", code.encode())})
        for code in (source("one"), source("one"), source("two"))
    ]
    assert ([answer.status_code for answer in answers], Version.objects.count()) == ([201, 201, 422], 1)
