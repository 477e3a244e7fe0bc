"""The pad in a real browser, by plain HTTP under a name that is not localhost: so with no secure context."""

import pytest
from playwright.sync_api import expect

from league import clubs, links
from league.scoring import scorekeeping
from tests.league.factories import CANCELLED, knock, make_fixture, points
from tests.support.browser import INSECURE_HOST, enter_knock, scrolls_sideways


@pytest.fixture
def pad_of(live_server, new_page, fixture, settings):
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, INSECURE_HOST]

    def open_pad(player, **options):
        page = new_page(**options)
        page.goto(live_server.url.replace("localhost", INSECURE_HOST) + links.link_of(player).get_absolute_url())
        return page

    return open_pad


def sheet(fixture):
    return [hand.facts for hand in scorekeeping.hands_of(fixture.match)]


def test_hands_taken_offline_go_in_order_after_a_reload(pad_of, players, fixture):
    pad = pad_of(players[0])
    assert not pad.evaluate("isSecureContext")
    enter_knock(pad, "Ann", 4, 18)
    expect(pad.locator(".read-back")).to_contain_text("Ann scores 14")

    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 8, 6)
    pad.get_by_role("button", name="Hand cancelled").dblclick()
    enter_knock(pad, "Bob", None, 10)
    expect(pad.locator(".unsent")).to_have_text(["Unsent Bob scores 27", "Unsent Cancelled", "Unsent Bob scores 35"])
    expect(pad.locator("#outbox")).to_contain_text("Ann 14, Bob 62")
    assert len(sheet(fixture)) == 1

    address = pad.url
    pad.goto("about:blank")
    pad.context.set_offline(False)
    pad.goto(address)
    expect(pad.locator(".totals dd")).to_have_text(["14", "62"])
    expect(pad.locator(".unsent")).to_have_count(0)
    assert sheet(fixture) == [knock(0, 4, 18), knock(0, 8, 6), CANCELLED, knock(1, 0, 10)]


def test_an_answer_that_is_lost_on_the_way_back_doubles_nothing(pad_of, players, fixture):
    pad = pad_of(players[0])
    pad.evaluate(
        """() => {
        const real = fetch;
        window.fetch = async (...request) => { await real(...request); window.fetch = real; throw Error(); };
    }"""
    )
    enter_knock(pad, "Ann", 4, 18)
    expect(pad.locator(".totals dd")).to_have_text(["14", "0"])
    expect(pad.locator(".unsent")).to_have_count(0)
    assert sheet(fixture) == [knock(0, 4, 18)]


def test_two_pads_agree_or_ask(pad_of, players, fixture):
    ann, bob = map(pad_of, players[:2])
    bob.context.set_offline(True)
    for pad, second in ((ann, 30), (bob, 31)):
        enter_knock(pad, "Ann", 4, 18)
        enter_knock(pad, "Bob", 5, second)
    expect(ann.locator(".totals dd")).to_have_text(["14", "25"])
    bob.context.set_offline(False)
    bob.get_by_role("button", name="Same hand: use mine").click()
    expect(ann.locator(".totals dd")).to_have_text(["14", "26"])
    assert sheet(fixture) == [knock(0, 4, 18), knock(1, 5, 31)]


def test_an_offline_pad_reckons_oklahoma_as_the_scorer_does(pad_of, players, event, league, fixture):
    clubs.change_league(league, preset="oklahoma")
    event.refresh_from_db()
    make_fixture(event, *players[2:])
    pad = pad_of(players[2])
    pad.context.set_offline(True)
    enter_knock(pad, "Cy", 6, 9, upcard="5S")
    expect(pad.locator("#outbox")).to_contain_text("the limit is 5")
    enter_knock(pad, "Cy", 5, 3, upcard="5S")
    expect(pad.locator(".unsent")).to_have_text("Unsent Di scores 54")


def test_it_is_large_enough_for_older_eyes_and_works_with_no_script(pad_of, players, fixture):
    pad = pad_of(players[0], java_script_enabled=False)
    pad.get_by_text("Just the points").click()
    pad.get_by_role("group", name="Who scored?").get_by_text("Bob").click()
    pad.get_by_label("Points").fill("9")
    pad.get_by_role("button", name="Add the points").click()
    assert sheet(fixture) == [points(1, 9)]

    pad = pad_of(players[0])
    pad.get_by_role("group", name="Who knocked?").get_by_text("Bob").click()
    seen = "all => all.filter(e => e.checkVisibility() && !e.matches('.visually-hidden, script'))"
    texts = f"{seen}.filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))"
    texts += ".map(e => parseFloat(getComputedStyle(e).fontSize))"
    assert min(pad.locator("main *").evaluate_all(texts)) >= 20
    targets = pad.locator("main :is(a, button, summary, .choices label, [type=number])")
    assert min(targets.evaluate_all(f"{seen}.map(e => e.offsetHeight)")) >= 56
    assert not scrolls_sideways(pad)
