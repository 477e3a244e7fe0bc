"""A table's page when a player leaves, goes offline, comes back, or opens many."""

import pytest
from playwright.sync_api import expect

from cardroom import play
from cardroom.models import Table
from league import links
from league.models import League
from tests.cardroom.test_in_two_browsers import at_moment, web  # noqa: F401
from tests.support.site import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def url(web):  # noqa: F811
    return web.url


def deal(page, url, opponent):
    page.goto(f"{url}/play/")
    page.locator(f"[name=bot][value={opponent}]").check()
    page.get_by_role("button", name="Deal").click()
    expect(page.locator("#room")).to_be_visible()
    return Table.objects.latest("pk")


def move_elsewhere(table):
    return play.move(play.reread(table), table.turn, table.moment, table.game.hand.legal_moves()[0]).moment


def test_friends_come_and_go(url, new_page):
    ann, bob = new_page(), new_page(viewport={"width": 1200, "height": 800})
    table = deal(ann, url, "friend")
    ann.goto("about:blank")
    wait_until(lambda: not play.reread(table).is_present(0))
    bob.goto(f"{url}/play/join/{table.code}/")
    bob.get_by_role("button", name="Sit down").click()
    expect(bob.locator("#room")).to_contain_text("Waiting for Guest")

    ann.goto(url + table.get_absolute_url())
    expect(bob.locator(".far .presence")).to_have_text("here")

    ann.context.set_offline(True)
    expect(ann.get_by_role("alert")).to_contain_text("cannot be reached")
    clock = ann.locator(".clock.running")
    expect(clock).not_to_have_text(clock.inner_text())
    expect(bob.locator(".far .presence")).to_have_text("away")

    ann.context.set_offline(False)
    expect(ann.get_by_role("alert")).to_be_hidden()
    expect(bob.locator(".far .presence")).to_have_text("here")


@pytest.mark.parametrize("public", [True, False])
def test_an_open_page_loses_its_cards_when_its_link_is_revoked(url, page, pair, fixture, public):
    League.objects.update(public=public)
    pair[0].open(match=fixture.match_id)
    page.goto(url + links.link_of(fixture.away).get_absolute_url())
    page.get_by_role("button", name="Play online").click()
    expect(page.locator("#room")).to_be_visible()
    pair[0].look()
    expect(page.locator(".near [data-card]")).to_have_count(10)
    links.revoke(fixture.away)
    expect(page.locator("#room [data-card]")).to_have_count(0)


def test_a_tab_whose_stream_died_is_up_to_date_on_coming_back(url, page):
    dead = []
    page.route("**/events/*", lambda route: route.continue_() if dead else dead.append(route))
    table = deal(page, url, "simple")
    wait_until(lambda: page.wait_for_timeout(10) or dead)
    moment = move_elsewhere(table)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    at_moment(page, moment)


def test_many_tabs_keep_three_connections_and_all_follow_play(url, page):
    streams = set()
    page.context.on("request", lambda request: "/events/" in request.url and streams.add(request))
    for ending in ("requestfinished", "requestfailed"):
        page.context.on(ending, lambda request: streams.discard(request))
    table = deal(page, url, "simple")
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs[1:]:
        tab.goto(page.url)
    wait_until(lambda: page.wait_for_timeout(10) or len(streams) == 3, 20, "three streams")
    moment = move_elsewhere(table)
    for tab in tabs:
        at_moment(tab, moment)
