"""A request that repeats its key changes nothing: on the pages, in the admin and in the API."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import F
from django.test import Client
from django.urls import reverse

from accounts import tokens
from accounts.models import User
from bots.models import Version
from core import idempotency
from core.models import RequestKey
from core.tasks import delete_expired_keys
from games.models import Hand
from league import events
from league.draw import entries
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
    return f"/leagues/{league.slug}/manage/new-event/?format=swiss"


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


def test_a_form_sent_again_much_later_says_so(client, new_event):
    form = EVENT | key_on(client, new_event)
    client.post(new_event, form)
    age(hours=1)
    assert idempotency.SENT_BEFORE in client.post(new_event, form, follow=True).text


def test_a_key_expires_after_a_day(client, new_event):
    form = EVENT | key_on(client, new_event)
    client.post(new_event, form)
    age(hours=25)
    client.post(new_event, form)
    assert Event.objects.count() == 2


def test_only_expired_keys_are_deleted(db):
    RequestKey.objects.create(digest="old")
    age(hours=25)
    RequestKey.objects.create(digest="new")
    delete_expired_keys()
    assert RequestKey.objects.get().digest == "new"


def test_a_key_from_before_the_table_moved_still_gives_its_response(transactional_db, client, new_event):
    form = EVENT | key_on(client, new_event)
    client.post(new_event, form)
    call_command("migrate", "accounts", "0003", verbosity=0)
    assert not RequestKey.objects.exists()
    call_command("migrate", verbosity=0)
    assert client.post(new_event, form)["Idempotent-Replayed"] == "true"


def test_a_form_that_saved_something_before_its_error_is_not_run_again(client, organiser, league):
    client.force_login(organiser)
    address = reverse("desk:event", args=[events.create_event(league, "Cup", format="swiss").pk])
    form = {"name": "Zoe", "action": "forfeit", "request_key": "k"}
    shown = client.post(address, form, follow=True).context["messages"]
    assert [message.level_tag for message in shown] == ["success", "error"]
    assert client.post(address, form)["Idempotent-Replayed"] == "true"


def test_an_admin_action_that_failed_can_be_sent_again(admin_client, league, players):
    event = events.create_event(league, "Cup", format="swiss")
    form = {"action": "open_next_round", "_selected_action": event.pk, "request_key": "k"}
    admin_client.post("/admin/league/event/", form)
    assert not event.rounds.exists()
    entries.change_field(event, arriving=players)
    admin_client.post("/admin/league/event/", form)
    assert event.rounds.count() == 1


@pytest.mark.parametrize(
    ("page", "posted"),
    [
        ("", None),
        ("league/player/", None),
        ("league/player/add/", None),
        ("accounts/user/{pk}/change/", None),
        ("accounts/user/{pk}/password/", None),
        ("accounts/user/{pk}/delete/", None),
        ("accounts/user/", "delete_selected"),
        ("accounts/user/", "make_password_links"),
        ("login/", None),
    ],
)
def test_every_form_in_the_admin_has_a_key_of_its_own(admin_client, member, page, posted):
    address = f"/admin/{page.format(pk=member.pk)}"
    if posted:
        response = admin_client.post(address, {"action": posted, "_selected_action": member.pk})
    else:
        response = (Client() if page == "login/" else admin_client).get(address)
    forms = re.findall(r'<form[^>]*method="post".*?</form>', response.text, re.DOTALL)
    keys = [re.findall(r'name="request_key" value="(.+?)"', form) for form in forms]
    assert {len(found) for found in keys} == {1}
    assert len({key for [key] in keys}) == len(forms)


def test_a_form_that_failed_can_be_sent_again(client, organiser, league):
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
    assert secret in again.text
    assert "no-store" in again["Cache-Control"]
    assert member.tokens.count() == 1
    stored = str(list(RequestKey.objects.values()))
    assert secret not in stored
    assert form["request_key"] not in stored
    client.force_login(organiser)
    assert secret not in client.post("/accounts/tokens/", form).text


def test_a_double_click_on_sign_up_signs_in_a_browser_that_dropped_the_first_answer(db):
    form = {"username": "zoe", "password1": "a long phrase", "password2": "a long phrase", "request_key": "k"}
    Client().post("/accounts/signup/", form)
    page = Client().post("/accounts/signup/", form, follow=True)
    assert "Welcome, zoe" in page.text
    assert page.context["user"].username == "zoe"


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
    assert again.status_code == 201
    assert again.json() == first.json()
    assert again["Idempotent-Replayed"] == "true"
    assert start_league("k", name="Plate").json()["error"]["code"] == "key_reused"
    assert start_league("k" * 256, name="Plate").status_code == 400
    assert League.objects.count() == 1


def test_a_revoked_token_is_not_given_the_answer(start_league, member):
    start_league("k", name="Cup")
    member.tokens.all().delete()
    assert start_league("k", name="Cup").status_code == 401


def test_a_request_that_was_cut_off_is_not_run_again(start_league, monkeypatch):
    start_league("k", name="Cup")
    RequestKey.objects.update(answer="")
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)
    assert start_league("k", name="Cup").json()["error"]["code"] == "in_progress"
    assert League.objects.count() == 1
    age(hours=1)
    assert start_league("k", name="Cup").json()["error"]["code"] == "cut_off"
    assert League.objects.count() == 1


def test_a_bot_is_uploaded_under_a_key(member):
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(member, 'script')}", "Idempotency-Key": "k"})
    answers = [
        client.post("/api/v1/versions/", {"name": "mine", "file": SimpleUploadedFile("bot.py", code.encode())})
        for code in (source("one"), source("one"), source("two"))
    ]
    assert [answer.status_code for answer in answers] == [201, 201, 422]
    assert Version.objects.count() == 1


def test_moves_under_new_keys_store_nothing(client, db):
    table = client.post("/api/v1/tables/", {"opponent": "simple"}, "application/json").json()
    move = {"moment": table["moment"], "move": table["legal_moves"][0]}
    for key in "abc":
        sent = client.post(
            f"/api/v1/tables/{table['id']}/moves/", move, "application/json", headers={idempotency.HEADER: key}
        )
        assert sent.status_code == 200
    assert not RequestKey.objects.exists()


@pytest.fixture
def room_for_one_key(monkeypatch):
    monkeypatch.setattr(idempotency, "ACCOUNTS_BYTES", replace(idempotency.ACCOUNTS_BYTES, count=100))


def test_past_the_limit_on_stored_responses_the_api_takes_only_repeats(client, organiser, room_for_one_key):
    client.force_login(organiser)

    def create(name):
        return client.post("/api/v1/leagues/", {"name": name}, "application/json", headers={idempotency.HEADER: name})

    assert [create(name).status_code for name in ("One", "Two", "One")] == [201, 429, 201]
    assert RequestKey.objects.count() == 1


def test_past_that_limit_a_form_goes_ahead_without_its_key(client, new_event, room_for_one_key):
    for name in ("One", "Two"):
        client.post(new_event, EVENT | {"name": name} | key_on(client, new_event))
    assert Event.objects.count() == 2
    assert RequestKey.objects.count() == 1
