"""A member's page on a phone, with a real mail server. The test's own process does the worker's part."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from core import outbox
from league import challenges, events, links, members, signups
from tests.support.browser import enter_knock, scrolls_sideways
from tests.support.timers import fire_timers

pytestmark = pytest.mark.slow

COUNT_BUZZES = "window.buzzes = 0; navigator.vibrate = () => ++window.buzzes"


def link_in(message):
    return re.search(r"http\S+/m/\S+", message.get_content())[0]


def test_a_member_goes_from_the_invitation_in_their_mail_to_their_result(
    live_server, page, smtp_server, settings, league, players, organiser, later
):
    settings.UPCARD_URL = live_server.url
    ann, bob = players[:2]
    members.change_player(bob, email="bob@example.org")
    members.send_links(league, by=organiser)
    outbox.deliver()
    [invitation] = smtp_server.inbox
    page.add_init_script(COUNT_BUZZES)
    page.goto(link_in(invitation))
    expect(page.get_by_role("heading", level=1)).to_have_text("Hello, Bob")

    start = timezone.now() + timedelta(hours=3)
    cup = events.create_event(league, "Winter Cup", starts_at=start, runs_itself=True, planned_rounds=1)
    page.get_by_role("button", name="I'm coming").click()
    expect(page.get_by_text("You have a place.")).to_be_visible()
    later(hours=2.5)
    page.get_by_role("button", name="Check me in").click()
    page.get_by_text("You are checked in.").click()  # A browser stays silent until it is touched.
    signups.check_self_in(cup, ann)

    later(hours=0.5)
    fire_timers()
    expect(page).to_have_title("Table 1: you play Ann · Upcard")
    expect(page.get_by_text("Winter Cup · Round 1")).to_be_visible()
    assert page.evaluate("window.buzzes") == 1
    assert not scrolls_sideways(page)

    page.get_by_role("button", name="Keep score").click()
    enter_knock(page, "Bob", None, 80)
    page.get_by_role("button", name="Back to your page").click()
    expect(page.get_by_text("Beat Ann")).to_be_visible()
    fire_timers()
    expect(page.get_by_text("You finished 1st of 2.")).to_be_visible()
    outbox.deliver()
    page.goto(link_in(smtp_server.inbox[-1]))
    expect(page.get_by_text("Bob wins Winter Cup.").first).to_be_visible()


def test_a_challenge_arrives_without_losing_the_opponent_who_was_chosen(live_server, page, event, players):
    ann, bob, cy, _ = players
    page.goto(live_server.url + links.link_of(bob).get_absolute_url())
    page.get_by_label("your opponent").select_option(label="Cy")
    challenges.challenge(event, ann, bob)
    expect(page).to_have_title("Ann challenges you · Upcard")
    expect(page.get_by_label("your opponent")).to_have_value(str(cy.pk))
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name="You play Ann")).to_be_visible()


def test_a_match_is_taken_back_from_its_pad(live_server, page, fixture, players):
    page.goto(live_server.url + links.link_of(players[1]).get_absolute_url())
    page.get_by_text("Not playing after all?").click()
    page.get_by_role("button", name="Take back Ann v Bob").click()
    expect(page.get_by_text("You have no match to play")).to_be_visible()
