from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from accounts import administrators, lockouts, signup
from accounts.models import Invitation, User
from bots.models import Contest
from tests.bots.classes import make_contest

pytestmark = pytest.mark.django_db
PASSWORD = "ten of diamonds"


def sign_up(name, url="/accounts/signup/", client=None, **fields):
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD, **fields}
    return (client or Client()).post(url, fields)


def test_signing_up_signs_in_and_goes_on_to_the_page_that_asked(client):
    assert sign_up("ann", client=client, next="/bots/new/").url == "/bots/new/"
    assert client.get("/accounts/").context["user"].username == "ann"
    assert not User.objects.get().is_staff


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/", "/\\example.org", "nonsense"])
def test_signing_up_never_redirects_to_another_site(target):
    assert sign_up("ann", next=target).url == "/"


def test_a_name_is_taken_in_every_letter_case():
    sign_up("ann")
    assert "That name is taken." in sign_up("ANN").text
    with pytest.raises(ValidationError, match="just been taken"):
        signup.sign_up(User(username="Ann"))


def test_a_common_password_is_refused():
    assert "too common" in sign_up("ann", password1="password", password2="password").text


def test_a_class_of_sixty_signs_up_from_one_address_though_each_gets_the_form_wrong_twice():
    for _ in range(120):
        lockouts.SIGN_UPS.spend("127.0.0.1")
    assert {sign_up(f"student{number}").status_code for number in range(60)} == {302}


def test_a_flood_of_sign_ups_is_told_to_wait():
    for _ in range(lockouts.SIGN_UPS.count):
        lockouts.SIGN_UPS.spend("127.0.0.1")
    response = sign_up("ann")
    assert response.status_code == 429
    assert 0 < int(response["Retry-After"]) <= 3600
    assert sign_up("bob", client=Client(REMOTE_ADDR="127.0.0.2")).status_code == 302


def test_closed_sign_up_makes_no_account_and_is_not_offered(settings, client):
    settings.UPCARD_SIGNUP = "closed"
    assert sign_up("ann").status_code == 403
    assert not User.objects.exists()
    assert "/accounts/signup/" not in client.get("/accounts/login/").text


class TestByInvitation:
    @pytest.fixture(autouse=True)
    def by_invitation(self, settings):
        settings.UPCARD_SIGNUP = "invitation"

    def test_a_code_admits_as_many_as_it_says_however_it_is_typed(self):
        Invitation.objects.create(code="ABCDE23456", uses_left=2)
        assert sign_up("nobody").status_code == 200
        assert sign_up("ann", code=" abcde-23456 ").status_code == 302
        assert sign_up("bob", code="ABCDE23456").status_code == 302
        assert "used up" in sign_up("cy", code="ABCDE23456").text
        assert User.objects.count() == 2

    def test_an_unlimited_code_works_until_it_expires(self):
        Invitation.objects.create(code="OPEN", uses_left=None)
        assert sign_up("ann", code="open").status_code == sign_up("bob", code="open").status_code == 302
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
        assert "out of date" in sign_up("cy", code="open").text

    def test_a_sign_up_that_fails_does_not_use_the_code(self, member):
        Invitation.objects.create(code="ONCE")
        with pytest.raises(ValidationError):
            signup.sign_up(User(username="member"), "once")
        assert Invitation.objects.get().uses_left == 1

    def test_a_contests_code_admits_an_account(self, organiser):
        make_contest(organiser)
        Contest.objects.update(code="CLASS101")
        assert sign_up("ann", code="class 101").status_code == 302
        assert sign_up("bob", code="class 102").status_code == 200

    def test_the_admin_hands_out_a_link_that_fills_in_the_code(self, admin_client):
        reply = admin_client.post("/admin/accounts/invitation/add/", {"uses_left": 1}, follow=True)
        invitation = Invitation.objects.get()
        assert invitation.get_absolute_url() in reply.text
        assert f'value="{invitation.code}"' in Client().get(invitation.get_absolute_url()).text


class TestTheFirstAdministrator:
    def test_the_link_works_once_even_with_sign_up_closed(self, settings, client):
        settings.UPCARD_SIGNUP = "closed"
        link = administrators.setup_path()
        sign_up("ann", link, client)
        assert client.get("/admin/").status_code == 200
        assert sign_up("bob", link).status_code == 403
        assert sign_up("bob", administrators.setup_path()).status_code == 403

    def test_a_wrong_key_is_refused(self):
        assert sign_up("ann", "/accounts/setup/guess/").status_code == 403

    def test_a_used_link_stays_dead_when_no_administrator_is_left(self):
        link = administrators.setup_path()
        sign_up("ann", link)
        User.objects.update(is_active=False)
        assert sign_up("bob", link).status_code == 403
        assert sign_up("bob", administrators.setup_path()).status_code == 302
