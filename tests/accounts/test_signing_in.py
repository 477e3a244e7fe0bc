import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from accounts.models import User
from tests.support.mail import delivered

PASSWORD = "member's password"
NEW = {"new_password1": "seven of clubs", "new_password2": "seven of clubs"}


def sign_in(name="member", password=PASSWORD, url="/accounts/login/", address="127.0.0.1"):
    return Client(REMOTE_ADDR=address).post(url, {"username": name, "password": password}).status_code


def follow_reset_link(text):
    client = Client()
    form = client.get(re.search(r"/accounts/reset/[\w/-]+", text)[0], follow=True)
    return client.post(form.request["PATH_INFO"], NEW)


def test_a_name_signs_in_however_a_phone_capitalises_it(member):
    assert sign_in(" Member ") == 302
    assert sign_in(password="wrong") == 200


@pytest.mark.parametrize("url", ["/accounts/login/", "/admin/login/"])
def test_ten_wrong_passwords_lock_that_name_at_that_address_only(member, organiser, url):
    for name in ["member", "MEMBER"] * 5:
        sign_in(name, "wrong", url)
    assert sign_in() == 429
    assert sign_in(address="127.0.0.2") == 302
    assert sign_in("organiser", "organiser's password") == 302


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000, "ß" * 150])
def test_an_odd_name_is_just_a_wrong_name(db, name):
    assert sign_in(name) == 200


def test_a_mailed_link_sets_a_password_once_and_lifts_the_lock(member, settings, client):
    settings.UPCARD_SENDS_MAIL, settings.UPCARD_URL = True, "https://gin.example.org"
    User.objects.update(email="ann@example.org")
    for _ in range(10):
        sign_in(password="wrong")
    known = client.post("/accounts/forgotten/", {"email": "Ann@example.org"})
    unknown = client.post("/accounts/forgotten/", {"email": "bob@example.org"})
    assert known.url == unknown.url
    [mail] = delivered()
    assert "https://gin.example.org/accounts/reset/" in mail.body
    assert follow_reset_link(mail.body).status_code == 302
    assert sign_in(password="seven of clubs") == 302
    assert "no longer works" in follow_reset_link(mail.body).text


def test_reset_mails_to_one_address_are_rate_limited(member, settings, client):
    settings.UPCARD_SENDS_MAIL = True
    User.objects.update(email="ann@example.org")
    for _ in range(8):
        client.post("/accounts/forgotten/", {"email": "ann@example.org"})
    assert len(delivered()) == 5


def test_with_no_mail_an_administrator_makes_the_link(member, admin_client):
    assert "sends no mail" in Client().get("/accounts/forgotten/").text
    action = {"action": "make_password_links", "_selected_action": [member.pk]}
    follow_reset_link(admin_client.post("/admin/accounts/user/", action).text)
    assert sign_in(password="seven of clubs") == 302


def test_a_locked_out_administrator_gets_a_link_from_the_console(admin_user):
    call_command("admin_link", stdout=(printed := StringIO()))
    follow_reset_link(printed.getvalue())
    assert sign_in("admin", "seven of clubs") == 302


def test_changing_the_password_signs_out_the_other_devices(member, client):
    (phone := Client()).force_login(member)
    client.force_login(member)
    assert client.post("/accounts/password/", {"old_password": "wrong", **NEW}).status_code == 200
    assert client.post("/accounts/password/", {"old_password": PASSWORD, **NEW}).status_code == 302
    assert (client.get("/accounts/").status_code, phone.get("/accounts/").status_code) == (200, 302)


def test_changing_the_email_address_takes_the_password(member, client):
    client.force_login(member)
    client.post("/accounts/email/", {"email": "thief@example.org", "password": "wrong"})
    assert User.objects.get().email == ""
    client.post("/accounts/email/", {"email": "ann@example.org", "password": PASSWORD})
    assert User.objects.get().email == "ann@example.org"
