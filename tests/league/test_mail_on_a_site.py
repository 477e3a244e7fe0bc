"""A running site, with its own workers, and a real mail server."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from core.models import Mail
from jobs.models import Timer
from jobs.timers import set_timer
from league import events, members
from tests.league.factories import play
from tests.support.browser import sign_in
from tests.support.mail import MailServer
from tests.support.site import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def mail_server():
    server = MailServer()
    server.start()
    yield server
    server.hangs = False
    server.stop()


def link_in(message):
    return re.search(r"http\S+/m/\S+", message.get_content())[0]


def test_an_invitation_outlasts_a_bad_mail_server_and_leads_to_the_result(
    site_environment, start_site, mail_server, new_page, settings, league, event, players, organiser
):
    variables = {"UPCARD_EMAIL_URL": mail_server.url, "UPCARD_CHORE_PROCESSES": "1"}
    site = start_site(env=site_environment | variables)
    settings.UPCARD_SENDS_MAIL, settings.UPCARD_URL = True, site.url
    ann, bob = players[:2]
    members.change_player(bob, email="bob@example.org")
    desk = new_page()
    sign_in(desk, site.url, organiser)
    desk.goto(f"{site.url}/leagues/{league.slug}/manage/members/")

    mail_server.hangs, mail_server.refuses = True, {"bob@example.org": "451 Try again later"}
    desk.get_by_role("button", name="Send everyone their link").click()
    wait_until(lambda: mail_server.hung, what="the mail server to be called")
    set_timer("sessions")  # The only chores process is free for it.
    wait_until(lambda: not Timer.objects.due(timezone.now()).filter(kind="sessions").exists(), what="another timer")
    mail_server.hangs = False
    wait_until(lambda: Mail.objects.filter(error__startswith="451").exists(), what="the refusal")
    mail_server.refuses = {}
    [invitation] = wait_until(lambda: mail_server.inbox, what="the next attempt")

    phone = new_page()
    phone.goto(link_in(invitation))
    expect(phone.get_by_role("heading", level=1)).to_contain_text("Bob")
    play(event, bob, ann)
    events.finish_event(event)
    [results] = wait_until(lambda: mail_server.inbox[1:], what="the results")
    assert results.get_content().startswith("You finished 1st of 4.")
    phone.goto(link_in(results))
    expect(phone.get_by_text("Bob wins Club night.").first).to_be_visible()
