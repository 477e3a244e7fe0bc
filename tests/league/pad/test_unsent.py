"""In a real browser, hands that a pad could not send reach the sheet or the organiser, from any page.

Most of these use plain HTTP under a name that is not localhost, where there is no service worker.
"""

import os
import signal
from contextlib import contextmanager

import pytest
from django.db import OperationalError
from playwright.sync_api import expect

from games.models import Hand, Match
from league import events, leagues, links
from league.draw import manual_pairings, rounds
from league.models import Fixture, KeptHands
from league.results import endings, writes
from tests.league.factories import knock, points
from tests.league.nights import named, night, table_of
from tests.league.pad.late import sheet
from tests.league.results import test_partners
from tests.support.browser import INSECURE_HOST, enter_knock, scrolls_sideways, sign_in
from tests.support.site import free_port, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def table(league):
    return table_of(rounds.open_next_round(night(league, 4)), "Ann")


def win_offline(pad):
    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 4, 22)
    enter_knock(pad, "Ann", None, 70)
    expect(pad.locator(".unsent")).to_have_count(2)


def come_back(pad, path):
    """Close the pad while it is offline, and later open another page."""
    site = pad.evaluate("location.origin")
    pad.goto("about:blank")
    pad.context.set_offline(False)
    pad.goto(site + path)


def outbox_is_empty(page):
    return page.evaluate("localStorage.length") == 0


def test_a_game_won_while_the_site_was_down_counts_after_the_night_has_finished(
    table, organiser, site_environment, start_site, new_page
):
    port = free_port()
    url = f"http://{INSECURE_HOST}:{port}"
    site, pad = start_site(env=site_environment | {"UPCARD_URL": url}, port=port), new_page()
    card = url + links.link_of(table.home).get_absolute_url()
    pad.goto(card)
    assert not pad.evaluate("'serviceWorker' in navigator")
    site.kill()
    enter_knock(pad, "Ann", 4, 22)
    enter_knock(pad, "Ann", None, 70)
    expect(pad.locator(".unsent")).to_have_count(2)
    pad.goto("about:blank")
    events.finish_event(table.event, unfinished=endings.Unfinished.STOP)

    start_site(env=site.env, port=port)
    pad.goto(card)
    expect(pad.locator("main")).to_contain_text("Upcard has kept 2 hands of Ann v Cy")
    assert outbox_is_empty(pad)
    desk = new_page()
    sign_in(desk, url, organiser)
    desk.goto(f"{url}/events/{table.event_id}/desk/")
    expect(desk.locator(".kept")).to_contain_text("The match was void. It is now won by Ann.")
    assert not scrolls_sideways(desk)
    desk.get_by_role("button", name="Accept").click()
    expect(desk.get_by_role("status")).to_contain_text("Accepted.")
    assert Match.objects.get(pk=table.match_id).points == (113, 0)
    pad.reload()
    expect(pad.locator("main")).to_contain_text("The organiser has accepted 2 hands of Ann v Cy")


def test_the_next_rounds_pad_sends_the_last_rounds_hands_and_leads_to_its_dispute(pad_of, table):
    pad = pad_of(table.home)
    win_offline(pad)
    endings.call_time(table.event)
    rounds.open_next_round(table.event)
    come_back(pad, links.link_of(table.home).get_absolute_url())
    expect(pad.locator("#kept")).to_contain_text("Upcard has kept 2 hands of Ann v Cy")
    assert outbox_is_empty(pad)
    pad.get_by_text("What was sent").click()
    assert not scrolls_sideways(pad)
    pad.get_by_role("link", name="Tell the organiser more").click()
    pad.get_by_label("Tell the organiser what is wrong with Ann v Cy").fill("I won.")
    pad.get_by_role("button", name="Dispute the score").click()
    expect(pad.locator("#board")).to_contain_text("Ann has disputed this")
    assert Fixture.objects.exclude(disputed_by=None).get() == table


def test_an_open_pad_whose_table_was_swapped_hands_over_and_moves_on(pad_of, table, league):
    pad = pad_of(table.home)
    win_offline(pad)
    manual_pairings.swap(table.round, table.away, named(league, "Di"))
    pad.context.set_offline(False)
    expect(pad.locator("h1")).to_contain_text("against Di")
    expect(pad.locator("#kept")).to_contain_text("2 hands of Ann v Cy")


def test_an_open_pad_whose_event_was_deleted_says_where_its_hands_are(pad_of, table):
    pad = pad_of(table.home)
    win_offline(pad)
    events.delete_event(table.event)
    pad.context.set_offline(False)
    expect(pad.locator("#outbox")).to_contain_text("Upcard has kept 2 hands of Ann v Cy")


@pytest.mark.parametrize("path", ["/", "/leagues/tuesday-club/", "/manual/", "/no-such-page/"])
def test_any_page_sends_them(pad_of, players, fixture, path):
    pad = pad_of(players[0])
    win_offline(pad)
    come_back(pad, path)
    expect(pad.locator("#outbox")).to_contain_text("hands of Ann v Bob have reached the sheet")
    assert sheet(fixture) == [knock(0, 4, 22), knock(0, 0, 70)]


@pytest.mark.parametrize("cookie", ["csrftoken", "sessionid", None])
def test_they_go_when_a_cookie_or_every_cookie_has_expired(pad_of, players, fixture, league, cookie):
    leagues.change_league(league, public=False)
    pad = pad_of(players[0])
    win_offline(pad)
    pad.context.clear_cookies(name=cookie)
    pad.context.set_offline(False)
    expect(pad.locator(".totals dd")).to_have_text(["113", "0"])
    assert outbox_is_empty(pad)


def test_several_tabs_send_each_hand_once(pad_of, players, fixture):
    pad = pad_of(players[0])
    tabs = [pad.context.new_page() for _ in range(2)]
    for tab, address in zip(tabs, (pad.url, pad.evaluate("location.origin")), strict=True):
        tab.goto(address)
    win_offline(pad)
    expect(tabs[1].locator("#outbox")).to_be_attached()
    writes.void(fixture, by=None)
    pad.context.set_offline(False)
    for tab in (pad, *tabs):
        expect(tab.locator(".unsent")).to_have_count(0)
    assert len(KeptHands.objects.get().hands) == 2


def test_both_tables_of_partners_go_from_one_page(pad_of, league):
    table = rounds.open_next_round(test_partners.night(league, "fixed")).fixtures.get()
    first = pad_of(named(league, "Ann"))
    second = first.context.new_page()
    second.goto(first.url.replace("/a/", "/b/"))
    first.context.set_offline(True)
    for pad in (first, second):
        pad.get_by_role("button", name="Hand cancelled").click()
    expect(second.locator(".unsent")).to_have_count(2)
    second.close()
    come_back(first, table.event.get_absolute_url())
    expect(first.locator("#outbox .good")).to_have_count(2)
    assert sorted(Hand.objects.values_list("table", flat=True)) == [0, 1]


def test_a_question_is_asked_on_any_page_and_the_hands_are_safe_meanwhile(pad_of, players, fixture):
    pad = pad_of(players[0])
    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 4, 22)
    writes.record_hand(fixture, points(1, 9), by=None)
    come_back(pad, "/leagues/tuesday-club/")
    expect(pad.locator(".question")).to_be_visible()
    assert not scrolls_sideways(pad)
    assert KeptHands.objects.get().asking
    pad.get_by_text("No, it went another way").click()
    pad.get_by_role("button", name="A new hand, played before it").click()
    expect(pad.locator("#outbox")).to_contain_text("have reached the sheet")
    assert sheet(fixture) == [knock(0, 4, 22), points(1, 9)]


def test_a_phone_holds_on_to_its_hands_while_the_server_fails(pad_of, players, fixture):
    pad = pad_of(players[0])
    win_offline(pad)
    pad.route("**/pad/", lambda route: route.fulfill(status=502, body="Bad gateway"))
    come_back(pad, "/")
    expect(pad.locator(".unsent")).to_have_count(2)
    pad.unroute("**/pad/")
    expect(pad.locator("#outbox")).to_contain_text("have reached the sheet")


def test_an_outbox_that_was_stored_as_one_list_is_sent(pad_of, players, fixture):
    pad = pad_of(players[0])
    common = {"url": f"/matches/{fixture.match_id}/pad/", "match": "Ann v Bob", "typed": 0, "seen": 0, "words": "Hand"}
    stored = [{"key": key, "fields": {"winner": "0", "points": key}, **common} for key in "93"]
    come_back(pad, "/")
    store = (
        "hands => localStorage.setItem('upcard-outbox-2', JSON.stringify(hands.map(h => ({...h, typed: Date.now()}))))"
    )
    pad.evaluate(store, stored)
    pad.reload()
    expect(pad.locator("#outbox")).to_contain_text("have reached the sheet")
    assert sheet(fixture) == [points(0, 9), points(0, 3)]
    assert outbox_is_empty(pad)


def keep_a_copy(page, card):
    page.goto(card)
    copied = "async () => !!(await caches.match(location.pathname, {ignoreVary: true}))"
    wait_until(lambda: page.evaluate(copied) and page.evaluate("!!navigator.serviceWorker.controller"))
    page.goto("about:blank")


def test_a_card_opens_the_copy_of_the_pad_when_the_site_answers_with_an_error(
    live_server, page, players, fixture, monkeypatch
):
    def fail(*arguments):
        raise OperationalError

    keep_a_copy(page, card := live_server.url + links.link_of(players[0]).get_absolute_url())
    monkeypatch.setattr(links, "find", fail)
    assert page.request.get(card).status == 503
    page.goto(card)
    expect(page.locator("h1")).to_have_text("Against Bob")


@contextmanager
def frozen(site):
    """The site's port still takes connections, and nothing answers them."""
    processes = site.processes()
    for pid in processes:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in processes:
            os.kill(pid, signal.SIGCONT)


def test_a_card_opens_the_copy_of_the_pad_when_the_site_hangs(players, fixture, served, page):
    keep_a_copy(page, card := served.url + links.link_of(players[0]).get_absolute_url())
    with frozen(served):
        page.goto(card)
        enter_knock(page, "Ann", 4, 22)
        expect(page.locator(".unsent")).to_have_text("Unsent Ann scores 18")
    expect(page.locator(".totals dd")).to_have_text(["18", "0"])
