import json

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from core import outbox, site_settings
from core.models import Mail
from tests.bots.leagues import bot_league

PNG = (settings.ASSETS / "static/icon-192.png").read_bytes()


@pytest.fixture
def change(admin_client):
    return lambda **fields: admin_client.post("/admin/core/sitesettings/", fields)


def test_every_page_has_the_name_contact_and_notice(change, client):
    change(name="Elm <Street>", contact="pat@example.org", notice="The hall is <shut>.")
    page = client.get("/accounts/login/").text
    assert "· Elm &lt;Street&gt;</title>" in page
    assert "mailto:pat@example.org" in page
    assert "The hall is &lt;shut&gt;." in page


def test_the_logo_is_served_until_it_is_removed(change, client):
    change(new_logo=SimpleUploadedFile("logo.png", PNG))
    address = site_settings.current().logo_url
    change(name="Elm Street")
    assert address in client.get("/").text
    assert client.get(address).content == PNG
    change(remove_logo="on")
    assert client.get(address).status_code == 404


@pytest.mark.parametrize(
    ("data", "error"), [(b"<svg/>", "not a PNG"), (PNG + bytes(2**20), "1 MB at most")], ids=["svg", "large"]
)
def test_a_bad_logo_is_refused(change, data, error):
    assert error in change(new_logo=SimpleUploadedFile("logo.png", data)).text


def test_a_league_is_the_home_page_for_those_who_can_see_it(change, client, league):
    change(home_league=league.pk)
    assert client.get("/").context["league"] == league
    assert "Start a club" in client.get("/leagues/").text
    league.public = False
    league.save()
    assert "Start a club" in client.get("/").text


def test_the_bots_side_can_be_hidden(change, client, admin_client):
    bot_league()
    change(hide_bots="on")
    page = client.get("/").text
    assert "/bots/" not in page
    assert "Arena" not in page
    assert "/admin/bots/bot/" not in admin_client.get("/admin/").text


def test_mail_and_the_manifest_use_the_name(change, client, sends_mail, mailoutbox, players):
    change(name="Elm Street")
    outbox.queue([Mail(address="ann@example.org", subject="Hello", sender_name=name) for name in ("", "Tuesday Club")])
    outbox.deliver()
    assert [mail.from_email.partition(" <")[0] for mail in mailoutbox] == ["Elm Street", "Tuesday Club via Elm Street"]
    assert json.loads(client.get(reverse("pad:manifest", args=[players[0].pk])).content)["name"] == "Elm Street"


def test_they_are_read_again_only_after_a_change_by_any_process(transactional_db, change, django_assert_num_queries):
    change(name="Elm Street")
    site_settings.current()
    with django_assert_num_queries(0):
        assert site_settings.current().name == "Elm Street"
    kept_by_another_process = dict(site_settings._kept)
    change(name="Oak Lane")
    site_settings._kept.update(kept_by_another_process)
    assert site_settings.current().name == "Oak Lane"


@pytest.mark.parametrize(("address", "words"), [("/", "contests"), ("/accounts/signup/", "enter a bot")])
def test_hiding_the_bots_takes_their_words_off_the_first_pages(client, change, league, address, words):
    assert words in client.get(address).text
    change(hide_bots="on")
    assert words not in client.get(address).text
