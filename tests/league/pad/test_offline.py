"""The pad in a real browser, by plain HTTP under a name that is not localhost: so with no secure context."""

import pytest
from playwright.sync_api import expect

from league import leagues, links
from league.draw import manual_pairings, rounds
from league.results import kept_hands, writes
from league.views.pad import score
from tests.league.factories import CANCELLED, knock, make_fixture, points
from tests.league.nights import named, night
from tests.league.pad.late import sheet
from tests.support.browser import enter_knock, scrolls_sideways
from tests.support.site import wait_until


def poll(pad):
    """Spare the test the wait for the pad's timer."""
    pad.evaluate("dispatchEvent(new Event('online'))")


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


@pytest.mark.slow
def test_two_pads_agree_or_ask(pad_of, players, fixture):
    ann, bob = map(pad_of, players[:2])
    bob.context.set_offline(True)
    for pad, second in ((ann, 30), (bob, 31)):
        enter_knock(pad, "Ann", 4, 18)
        enter_knock(pad, "Bob", 5, second)
    expect(ann.locator(".totals dd")).to_have_text(["14", "25"])
    bob.context.set_offline(False)
    bob.get_by_text("No, it went another way").click()
    bob.get_by_label("No. 2").select_option(label="Is hand 2: use mine")
    bob.get_by_role("button", name="That is how it went").click()
    expect(ann.locator(".totals dd")).to_have_text(["14", "26"])
    assert sheet(fixture) == [knock(0, 4, 18), knock(1, 5, 31)]


def test_an_offline_pad_scores_oklahoma_as_the_scorer_does(pad_of, players, event, league, fixture):
    leagues.change_league(league, preset="oklahoma")
    event.refresh_from_db()
    make_fixture(event, *players[2:])
    pad = pad_of(players[2])
    pad.context.set_offline(True)
    enter_knock(pad, "Cy", 6, 9, upcard="5S")
    expect(pad.locator("#outbox")).to_contain_text("the limit is 5")
    enter_knock(pad, "Cy", 5, 3, upcard="5S")
    expect(pad.locator(".unsent")).to_have_text("Unsent Di scores 54")


@pytest.mark.slow
def test_the_pad_works_with_no_script(pad_of, players, fixture):
    pad = pad_of(players[0], java_script_enabled=False)
    pad.get_by_text("Just the points").click()
    pad.get_by_role("group", name="Who scored?").get_by_text("Bob").click()
    pad.get_by_label("Points").fill("9")
    pad.get_by_role("button", name="Add the points").click()
    assert sheet(fixture) == [points(1, 9)]


@pytest.mark.slow
def test_text_and_targets_are_large_enough_for_older_eyes(pad_of, players, fixture):
    writes.record_hand(fixture, points(1, 9), by=None)
    pad = pad_of(players[0])
    pad.get_by_role("group", name="Who knocked?").get_by_text("Bob").click()
    seen = "all => all.filter(e => e.checkVisibility() && !e.matches('.visually-hidden, script'))"
    texts = f"{seen}.filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))"
    texts += ".map(e => parseFloat(getComputedStyle(e).fontSize))"
    assert min(pad.locator("main *").evaluate_all(texts)) >= 20
    targets = pad.locator("main :is(a, button, summary, .choices label, [type=number])")
    assert min(targets.evaluate_all(f"{seen}.map(e => e.offsetHeight)")) >= 56
    assert not scrolls_sideways(pad)


ANNS = [("Ann", 4, 22), ("Bob", 3, 15), ("Ann", None, 10)]
TRUE = [knock(0, 4, 22), knock(1, 3, 15), knock(0, 0, 10)]


@pytest.mark.parametrize("bobs", [1, 2])
@pytest.mark.slow
def test_a_pad_that_was_offline_is_asked_once_about_all_its_hands(pad_of, players, fixture, bobs):
    ann, bob = map(pad_of, players[:2])
    ann.context.set_offline(True)
    for number, hand in enumerate(ANNS):
        enter_knock(ann, *hand)
        if number == bobs:
            enter_knock(bob, *hand)
            expect(bob.locator(".read-back")).to_be_visible()
    ann.context.set_offline(False)
    expect(ann.locator(".question li")).to_have_count(3)
    assert not scrolls_sideways(ann)
    ann.get_by_role("button", name="Yes", exact=True).click()
    expect(ann.locator(".totals dd")).to_have_text(["53", "12"])
    expect(ann.locator("#outbox")).to_be_empty()
    assert sheet(fixture) == TRUE


@pytest.mark.slow
def test_one_hand_that_ends_the_game_does_not_shut_out_those_before_it(pad_of, players, fixture):
    ann, bob = map(pad_of, players[:2])
    ann.context.set_offline(True)
    enter_knock(ann, "Ann", 4, 22)
    enter_knock(bob, "Bob", None, 80)
    expect(bob.locator(".whats-next")).to_contain_text("Bob wins")
    ann.context.set_offline(False)
    ann.get_by_text("No, it went another way").click()
    ann.get_by_role("button", name="A new hand, played before it").click()
    expect(ann.locator(".totals dd")).to_have_text(["18", "105"])


@pytest.mark.slow
def test_online_a_typing_error_is_asked_about_and_so_is_a_hand_that_happens_again(pad_of, players, fixture):
    ann, bob = map(pad_of, players[:2])
    enter_knock(ann, "Ann", 4, 22)
    expect(ann.locator(".totals dd")).to_have_text(["18", "0"])
    poll(bob)
    expect(bob.locator(".totals dd")).to_have_text(["18", "0"])
    enter_knock(bob, "Ann", 4, 23)
    bob.get_by_role("button", name="Yes", exact=True).click()
    expect(bob.locator("#outbox")).to_be_empty()

    enter_knock(ann, "Bob", 3, 15)
    enter_knock(ann, "Bob", 2, 9)
    expect(ann.locator(".totals dd")).to_have_text(["18", "19"])
    enter_knock(bob, "Bob", 3, 15)
    bob.get_by_text("No, it went another way").click()
    bob.locator(".question select").select_option(label="New, after hand 3")
    bob.get_by_role("button", name="That is how it went").click()
    expect(bob.locator(".totals dd")).to_have_text(["18", "31"])


@pytest.mark.slow
def test_offline_no_button_leaves_the_page_and_an_undo_is_queued(pad_of, players, fixture):
    pad = pad_of(players[0])
    pad.evaluate("delete Array.prototype.at; delete SubmitEvent.prototype.submitter")  # As in Safari before 15.4.
    enter_knock(pad, "Ann", 4, 22)
    enter_knock(pad, "Ann", 4, 81)
    expect(pad.locator(".totals dd")).to_have_text(["95", "0"])
    pad.context.set_offline(True)
    pad.get_by_role("link", name="Tap in the cards").click()
    expect(pad.locator("#outbox")).to_contain_text("That needs the wifi")
    pad.get_by_role("button", name="Undo the last hand").dblclick()
    enter_knock(pad, "Ann", 4, 18)
    expect(pad.locator(".unsent")).to_have_text(
        ["Unsent Take back: Ann scores 77 (knock: 81 − 4)", "Unsent Ann scores 14"]
    )
    expect(pad.locator("#outbox")).to_contain_text("Ann 32, Bob 0")
    pad.get_by_text("Something is wrong").click()
    pad.get_by_role("button", name="Dispute the score").click()
    expect(pad.locator("#outbox")).to_contain_text("That needs the wifi")
    pad.context.set_offline(False)
    expect(pad.locator(".totals dd")).to_have_text(["32", "0"])
    expect(pad.locator(".notice")).to_have_count(0)
    assert sheet(fixture) == [knock(0, 4, 22), knock(0, 4, 18)]


@pytest.mark.slow
def test_undoing_an_unsent_hand_that_had_arrived_takes_it_off_the_sheet(pad_of, players, fixture):
    pad = pad_of(players[0])
    pad.evaluate("window.real = fetch.bind(); window.fetch = (...request) => real(...request).then(() => null); 0")
    enter_knock(pad, "Ann", 4, 81)
    expect(pad.locator("#outbox")).to_contain_text("With these")
    pad.get_by_role("button", name="Undo the last unsent hand").click()
    enter_knock(pad, "Ann", 4, 18)
    pad.evaluate("window.fetch = real; 0")
    poll(pad)
    expect(pad.locator(".totals dd")).to_have_text(["14", "0"])
    assert sheet(fixture) == [knock(0, 4, 18)]


@pytest.mark.slow
def test_an_open_pad_follows_a_swap_and_then_clears_the_notice(pad_of, league):
    round = rounds.open_next_round(night(league, 4, length_kind="hands", length_count=5))
    pad = pad_of(named(league, "Cy"))
    expect(pad.locator("h1")).to_contain_text("against Ann")
    manual_pairings.swap(round, named(league, "Ann"), named(league, "Bob"))
    poll(pad)
    expect(pad.locator("h1")).to_contain_text("against Bob")
    expect(pad.get_by_role("status")).to_contain_text("The pairings have been changed")
    pad.context.set_offline(True)
    enter_knock(pad, "Bob", None, 90)
    expect(pad.get_by_role("status")).to_have_count(0)
    expect(pad.locator("#outbox")).to_contain_text("Bob 115, Cy 0. They are kept")  # This match has no target.


@pytest.mark.parametrize("positions", [(1, 2), (None, None)])
def test_hands_stored_in_the_old_format_are_converted_and_delivered(pad_of, players, fixture, positions):
    pad = pad_of(players[0])
    common = {"url": f"/matches/{fixture.match_id}/pad/", "match": "Ann v Bob", "points": 0, "words": "A hand"}
    fields = [{"knocker": "0", "knocker_deadwood": "4", "defender_deadwood": "22"}, {"cancelled": "1"}]
    stored = [
        {"key": f"k{index}", "fields": fields[index], "position": position, "refusal": "Reload.", **common}
        for index, position in enumerate(positions)
    ]
    pad.evaluate("hands => localStorage.setItem('upcard-outbox-1', JSON.stringify(hands))", stored)
    pad.reload()
    expect(pad.locator(".totals dd")).to_have_text(["18", "0"])
    assert sheet(fixture) == [knock(0, 4, 22), CANCELLED]
    assert pad.evaluate("localStorage.getItem('upcard-outbox-1')") is None


def test_an_open_pad_reloads_when_the_protocol_changes_and_loses_nothing(pad_of, players, fixture, monkeypatch):
    pad = pad_of(players[0])
    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 4, 22)
    monkeypatch.setattr(score, "PROTOCOL", score.PROTOCOL + 1)
    with pad.expect_event("load"):
        pad.context.set_offline(False)
    expect(pad.locator(".totals dd")).to_have_text(["18", "0"])
    assert sheet(fixture) == [knock(0, 4, 22)]


@pytest.mark.slow
def test_in_a_secure_context_a_pad_opens_with_no_network(live_server, page, players, fixture):
    card = live_server.url + links.link_of(players[0]).get_absolute_url()
    page.goto(card)
    enter_knock(page, "Ann", 4, 22)
    kept = (
        "async () => (await (await caches.match(location.pathname, {ignoreVary: true}))?.text())?.includes('scores 18')"
    )
    wait_until(lambda: page.evaluate(kept) and page.evaluate("!!navigator.serviceWorker.controller"))
    page.context.set_offline(True)
    writes.record_hand(fixture, CANCELLED, by=None)  # Only a page from the site could know of this.
    page.goto("about:blank")
    page.goto(card)
    expect(page.locator(".read-back")).to_contain_text("Ann scores 18")
    enter_knock(page, "Bob", 3, 15)
    expect(page.locator("#outbox")).to_contain_text("Ann 18, Bob 12")
    assert page.locator(".totals").evaluate("totals => getComputedStyle(totals).display") == "grid"
    page.context.set_offline(False)
    page.get_by_text("No, it went another way").click()
    page.get_by_role("button", name="A new hand, played after it").click()
    expect(page.locator(".totals dd")).to_have_text(["18", "12"])


@pytest.mark.slow
def test_hands_that_the_server_has_no_room_for_stay_until_they_are_thrown_away(pad_of, players, fixture, monkeypatch):
    monkeypatch.setattr(kept_hands, "MAX_WAITING", 0)
    pad = pad_of(players[0])
    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 4, 22)
    writes.record_totals(fixture, (0, 100), by=None)
    pad.context.set_offline(False)
    expect(pad.locator("#outbox")).to_contain_text("Not saved: Ann scores 18")
    pad.get_by_role("button", name="Throw away: Ann scores 18").click()
    expect(pad.locator("#outbox")).to_be_empty()
