"""Signing in through a real OpenID Connect provider, Node's oidc-provider, which runs on this machine."""

import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
import requests
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from accounts.models import User
from bots.competitions import enrolment
from bots.courses import roster
from tests.bots.classes import make_contest
from tests.support.needs import PROVIDER

pytestmark = [pytest.mark.django_db, pytest.mark.needs("node", "provider")]

CALLBACK = "http://testserver/accounts/oidc/callback/"
CY = {"email": "Cy@example.edu", "email_verified": True, "preferred_username": "cyoung"}


@pytest.fixture(scope="module")
def issuer():
    command = ["node", Path(__file__).with_name("provider") / "server.mjs", PROVIDER, CALLBACK]
    with pytest.MonkeyPatch.context() as patch, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        patch.setenv("no_proxy", "127.0.0.1")
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            server.terminate()


@pytest.fixture(autouse=True)
def _provider(issuer, settings):
    settings.UPCARD_OIDC_ISSUER = issuer
    settings.UPCARD_OIDC_CLIENT_ID, settings.UPCARD_OIDC_CLIENT_SECRET = "upcard", "secret"


@pytest.fixture
def place(organiser):
    contest = make_contest(organiser, admission="roster", public=False)
    return enrolment.add_students(contest, [("Cy Young", "20261235", "cy@example.edu")])[0]


def visit_provider(client, claims=CY, onward="/", refuse=False):
    """Sign in at the provider and consent, and return the address to which it sends the browser back."""
    address = client.get("/accounts/oidc/", {"next": onward})["Location"]
    forms = iter([{"prompt": "login", "login": "cy", "password": "any"}, {"prompt": "consent"}])
    with requests.Session() as browser:
        browser.put(urljoin(address, "/people/cy"), json=claims).raise_for_status()
        while not address.startswith(CALLBACK):
            response = browser.get(address, allow_redirects=False)
            if not response.is_redirect and refuse:
                response = browser.get(f"{address}/abort", allow_redirects=False)
            elif not response.is_redirect:
                response = browser.post(address, next(forms), allow_redirects=False)
            address = urljoin(address, response.headers["Location"])
    return address


def sign_in(client, *args, **kwargs):
    return client.get(visit_provider(client, *args, **kwargs), follow=True)


def holder(place):
    place.refresh_from_db()
    return place.user


def test_a_verified_address_takes_its_place_on_the_roster_with_no_code(client, place):
    page = sign_in(client, onward="/leagues/cs/")
    assert page.request["PATH_INFO"] == "/leagues/cs/"
    assert "You are on the roster of CS as Cy Young" in page.text
    assert holder(place) == get_user(client)
    assert holder(place).username == "cyoung"


@pytest.mark.parametrize("claims", [{**CY, "email_verified": False}, {"email": "cy@example.edu"}])
def test_an_unverified_address_takes_nothing(client, place, claims):
    sign_in(client, claims)
    assert get_user(client).email == ""
    assert holder(place) is None


@pytest.mark.parametrize(("claims", "placed"), [({}, True), ({"email_verified": False}, False)])
def test_the_universitys_own_domain_stands_in_for_a_missing_claim(client, place, settings, claims, placed):
    settings.UPCARD_OIDC_DOMAINS = ["example.edu"]
    sign_in(client, {"email": "cy@example.edu", **claims})
    assert bool(holder(place)) == placed


def test_a_person_keeps_their_account_when_their_address_changes(client):
    sign_in(client)
    sign_in(later := Client(), {**CY, "email": "young@example.edu"})
    assert get_user(later) == get_user(client)


def test_a_place_made_after_signing_in_is_offered_on_the_page_for_joining(client, request):
    sign_in(client)
    place = request.getfixturevalue("place")
    assert "CS has a place for you" in client.get("/join/").text
    client.post("/join/", {"by_address": "1"})
    assert holder(place) == get_user(client)


def test_a_row_made_by_the_classs_link_is_merged_into_the_place(client, place, organiser):
    sign_in(client, {**CY, "email_verified": False})
    enrolment.enrol(place.league, get_user(client))
    sign_in(client)
    assert list(place.league.students.all()) == [place]
    assert not roster.is_code(place.code)


@pytest.fixture
def namesake(member):
    member.email = "cy@example.edu"
    member.save()
    return member


def test_an_account_is_never_taken_over_by_its_address(client, namesake, place):
    assert "Do you have an account here?" in sign_in(client).text
    assert get_user(client).is_anonymous
    client.post("/accounts/oidc/connect/")
    assert get_user(client) == holder(place) != namesake
    assert not namesake.identities.exists()


def test_a_username_is_never_taken_over(client, member):
    sign_in(client, {**CY, "preferred_username": "Member"})
    assert get_user(client).username == "Member2"


def test_only_its_password_connects_an_existing_account(client, namesake, place):
    sign_in(client)
    client.post("/accounts/login/", {"username": "member", "password": "member's password"})
    assert "That is not your password" in client.post("/accounts/oidc/connect/", {"password": "guess"}).text
    client.post("/accounts/oidc/connect/", {"password": "member's password"})
    sign_in(later := Client())
    assert get_user(later) == holder(place) == namesake


@pytest.mark.parametrize(
    ("policy", "address", "admitted"),
    [
        ("invitation", "cy@example.edu", True),
        ("invitation", "eve@example.edu", False),
        ("closed", "cy@example.edu", False),
        ("closed", "al@own.example.edu", True),
    ],
)
def test_the_sites_sign_up_policy_holds(client, place, settings, policy, address, admitted):
    settings.UPCARD_SIGNUP, settings.UPCARD_OIDC_DOMAINS = policy, ["own.example.edu"]
    sign_in(client, {**CY, "email": address})
    assert get_user(client).is_authenticated == admitted


def test_a_shut_account_stays_shut(client):
    sign_in(client)
    User.objects.update(is_active=False)
    assert "has been shut" in sign_in(Client()).text


def test_an_answer_works_only_in_the_browser_that_asked(client):
    page = (other := Client()).get(visit_provider(client))
    assert "begun in another browser" in page.text
    assert get_user(other).is_anonymous


def test_a_code_that_was_issued_for_another_sign_in_is_refused(client):
    theirs, mine = (parse_qs(urlsplit(visit_provider(each)).query) for each in (Client(), client))
    assert client.get("/accounts/oidc/callback/", {"code": theirs["code"], "state": mine["state"]}).status_code == 403
    assert not User.objects.exists()


def test_a_wrong_client_secret_signs_nobody_in(client, settings):
    settings.UPCARD_OIDC_CLIENT_SECRET = "mistyped"
    assert "gave no valid answer" in sign_in(client).text
    assert not User.objects.exists()


def test_a_refusal_at_the_provider_is_explained(client):
    assert "cancelled or refused" in sign_in(client, refuse=True).text


def test_an_issuer_that_is_not_a_provider_gives_an_error_page(client, settings, issuer):
    settings.UPCARD_OIDC_ISSUER = f"{issuer}/mistyped"
    assert client.get("/accounts/oidc/").status_code == 503


def test_signing_in_leads_to_no_other_site(client):
    assert client.get(visit_provider(client, onward="//example.org/"))["Location"] == "/"


@pytest.mark.parametrize(("minutes", "deleted"), [(1, True), (11, False)])
def test_an_account_with_no_password_is_deleted_only_just_after_signing_in(client, minutes, deleted):
    sign_in(client)
    User.objects.update(last_login=timezone.now() - timedelta(minutes=minutes))
    client.post("/accounts/delete/", {"request_key": "k"})
    assert User.objects.exists() != deleted


def test_the_sign_in_page_offers_the_provider_only_if_there_is_one(client, settings):
    assert "Sign in with your university account" in client.get("/accounts/login/").text
    settings.UPCARD_OIDC_ISSUER = ""
    assert "/accounts/oidc/" not in client.get("/accounts/login/").text


@pytest.mark.parametrize(
    ("issuer_set", "cause"),
    [("http://login.example.edu", "such as https://"), ("https://login.example.edu", "Set all of")],
)
def test_a_wrong_setting_is_refused_by_name(issuer_set, cause):
    env = os.environ | {"UPCARD_OIDC_ISSUER": issuer_set}
    done = subprocess.run([sys.executable, "-c", "import upcard.settings"], env=env, capture_output=True, text=True)
    assert cause in done.stderr
