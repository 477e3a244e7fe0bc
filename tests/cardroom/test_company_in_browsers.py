import re

import pytest
from playwright.sync_api import expect

from cardroom.models import Table
from tests.cardroom.callers import Caller, play_until
from tests.support.browser import scrolls_sideways
from tests.support.web import Web

pytestmark = pytest.mark.slow

COUNT_BUZZES = "window.buzzes = 0; navigator.vibrate = () => ++buzzes"


@pytest.fixture
def web(site_environment, tmp_path):
    with Web(site_environment, tmp_path / "web.log") as web:
        yield web
    assert web.log.read_text() == ""


@pytest.fixture
def seated(web, new_page):
    """Two friends' pages, the one who moves first before the other."""
    host, friend = pages = new_page(has_touch=True), new_page(has_touch=True)
    for page in pages:
        page.add_init_script(COUNT_BUZZES)
    host.goto(f"{web.url}/play/?bot=friend")
    host.get_by_role("button", name="Deal").click()
    friend.goto(host.get_by_label("The link for your friend").input_value())
    friend.get_by_role("button", name="Sit down").click()
    expect(host.locator(".piles")).to_be_visible()
    return pages[::-1] if Table.objects.get().turn else pages


def draw(page):
    """Draw a card, and return the first that may be discarded."""
    page.get_by_role("button", name="from the Stock").click()
    expect(page.get_by_role("button", name="Discard", exact=True)).to_be_visible()
    page.wait_for_function("() => !document.getAnimations().length")
    return page.locator(".near .card").first


def centre(element):
    box = element.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def drag_by_finger(page, start, end):
    touch = page.context.new_cdp_session(page)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [start]})
    for step in range(1, 11):
        point = {axis: start[axis] + (end[axis] - start[axis]) * step / 10 for axis in "xy"}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_card_is_discarded_by_a_second_tap_or_a_drag(seated):
    first, second = seated
    card = draw(first)
    name = card.get_attribute("data-card")
    first.locator(".near .card").last.tap()
    card.tap()
    assert Table.objects.get().game.hand.phase == "discard"
    card.tap()
    expect(second.locator(".pile")).to_have_attribute("data-top", name)

    card = draw(second)
    name = card.get_attribute("data-card")
    drag_by_finger(second, centre(card), centre(second.locator(".pile")))
    expect(first.locator(".pile")).to_have_attribute("data-top", name)
    expect(second.get_by_role("button", name="My own order")).to_be_visible()


def test_a_players_turn_buzzes_until_they_switch_it_off(seated):
    first, second = seated
    second.locator(".terms span").click()
    first.get_by_label("Chime and buzz").uncheck()
    first.reload()
    expect(first.get_by_label("Chime and buzz")).not_to_be_checked()
    before = second.evaluate("buzzes")
    for page in seated:
        draw(page).click()
        page.get_by_role("button", name="Discard", exact=True).click()
    expect(first.locator("#room")).to_have_attribute("data-my-turn", "")
    assert second.evaluate("buzzes") == before + 1
    assert first.evaluate("buzzes") == 0


def test_greetings_arrive_and_leave_a_chosen_card_chosen(seated):
    first, second = seated
    draw(first).click()
    second.get_by_role("button", name="Good luck").click()
    expect(first.locator(".said")).to_contain_text("Good luck")
    expect(first.locator(".near :checked")).to_have_count(1)


def test_a_player_is_told_that_their_rematch_is_declined(seated):
    first, second = seated
    first.get_by_text("Resign", exact=True).click()
    first.locator("[value=resign]").click()
    expect(first.get_by_role("button", name="offer a rematch")).to_be_visible()
    first.wait_for_timeout(900)
    first.get_by_role("button", name="offer a rematch").click()
    expect(first.get_by_role("button", name="Withdraw the offer")).to_be_visible()
    expect(second.get_by_role("button", name="Decline")).to_be_visible()
    second.wait_for_timeout(900)
    second.get_by_role("button", name="Decline").click()
    expect(first.locator("#greeted")).to_have_text("No rematch this time.")


def test_both_pages_go_on_to_a_rematch(seated):
    first, second = seated
    first.get_by_text("Resign", exact=True).click()
    first.locator("[value=resign]").click()
    expect(second.get_by_role("heading", level=2)).to_contain_text("You win")
    first.wait_for_timeout(900)
    first.get_by_role("button", name="offer a rematch").click()
    expect(second.get_by_text("offers a rematch").last).to_be_visible()
    second.wait_for_timeout(900)
    second.get_by_role("button", name="Accept").click()
    for page in seated:
        expect(page.locator(".piles")).to_be_visible()
        assert page.url.endswith(Table.objects.latest("pk").get_absolute_url())


def test_the_hand_and_its_buttons_fit_small_screens(seated):
    page = seated[0]
    draw(page)
    for width, height in [(320, 480), (320, 568), (360, 640), (568, 320), (667, 375), (844, 390)]:
        page.set_viewport_size({"width": width, "height": height})
        for part in (".far .plate", ".piles", ".near .held", "[value=discard]"):
            expect(page.locator(part), f"{part} at {width} by {height}").to_be_in_viewport(ratio=0.99)
        assert not scrolls_sideways(page)
    expect(page.locator(".pile")).to_have_accessible_name(re.compile(r"Take the \w+ of \w+ from the Discards"))


def test_the_table_comes_back_into_view_after_a_greeting_and_for_a_turn(seated):
    first, second = seated
    second.set_viewport_size({"width": 360, "height": 640})

    def scroll_away():
        second.get_by_label("Chime and buzz").scroll_into_view_if_needed()
        expect(second.locator(".far .plate")).not_to_be_in_viewport()

    scroll_away()
    second.get_by_role("button", name="Good luck").click()
    expect(second.locator(".far .plate")).to_be_in_viewport()
    scroll_away()
    draw(first).click()
    first.get_by_role("button", name="Discard", exact=True).click()
    expect(second.locator(".far .plate")).to_be_in_viewport()
    second.evaluate("document.querySelector('main').style.paddingTop = '140px'; scrollTo(0, 0)")  # As for a notice.
    draw(second)
    expect(second.locator("[value=discard]")).to_be_in_viewport(ratio=0.99)


def test_a_spectator_moves_on_from_a_showdown(web, page, member):
    ann, guest = players = Caller(member), Caller()
    guest.join(ann.open(house_rules={"target": 500}, clock={"days": 1})["code"])
    page.goto(web.url + ann.table.get_absolute_url())
    play_until(players, lambda table: table.last_hand)
    expect(page.locator(".showdown")).to_be_visible()
    expect(page.locator(".piles")).to_be_visible()


def test_the_invitation_is_copied_and_shared(web, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.add_init_script("navigator.share = async (what) => { window.shared = what.url }")
    page.goto(f"{web.url}/play/?bot=friend")
    page.get_by_role("button", name="Deal").click()
    link = page.get_by_label("The link for your friend").input_value()
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == link
    page.get_by_role("button", name="Share").click()
    assert page.evaluate("shared") == link
