import pytest
from playwright.sync_api import expect

from cardroom.models import Table
from games.templatetags.card_faces import card_name
from tests.support.browser import scrolls_sideways
from tests.support.web import Web
from upcard_kit.gin.rules import Rules
from upcard_kit.house import next_move

SEED = f"{149:064x}"
"""Under it, a game to 40 is two short hands."""
SMALL_PHONE = {"width": 360, "height": 640}


@pytest.fixture
def web(site_environment, tmp_path):
    with Web(site_environment, tmp_path / "web.log") as web:
        yield web
    assert web.log.read_text() == ""


def at_moment(page, moment):
    expect(page.locator("#room")).to_have_attribute("data-moment", str(moment))


def held(page):
    return page.locator(".near .card").evaluate_all("cards => cards.map(card => card.dataset.card)")


def tap(page, move):
    """Each tap is a double one."""
    if move.card:
        page.get_by_label(card_name(move.card), exact=True).locator("..").first.click()
    page.locator(f"button[value={move.do}]").dblclick()


def press(page, move):
    while move.card and page.evaluate("document.querySelector('.held :checked')?.value") != move.card.text:
        page.keyboard.press("ArrowRight")
    page.keyboard.press({"draw": "d", "take": "t", "discard": "Enter", "knock": "k"}[move.do])


@pytest.mark.slow
def test_two_friends_play_a_whole_game_by_thumb_and_by_keys(web, new_page, member):
    ann, bob = pages = new_page(viewport=SMALL_PHONE), new_page(reduced_motion="reduce")
    bob.add_init_script("delete AbortSignal.any")  # Safari has it only from 17.4.
    ann.goto(f"{web.url}/play/")
    ann.get_by_label("A friend").check()
    ann.get_by_label("Your name").fill("Ann <b>")
    ann.get_by_role("button", name="Deal").click()
    link = ann.get_by_label("The link for your friend").input_value()
    Table.objects.update(rule_settings=Rules(target=40).to_dict(), seed=SEED)
    bob.goto(link)
    expect(bob.get_by_role("heading", level=1)).to_have_text("Play Ann <b>")
    bob.get_by_label("Your name").fill("Maximiliana Featherstonehaugh")
    bob.get_by_role("button", name="Sit down").click()
    at_moment(ann, 1)

    first, *others = held(ann)
    ann.locator(".near .card").first.drag_to(ann.locator(".near .card").last)
    ann.reload()
    expect(ann.get_by_role("button", name="Group in melds")).to_be_visible()
    assert held(ann) == [*others, first]
    assert len({card.bounding_box()["y"] for card in ann.locator(".near .card").all()}) == 1
    for page in pages:
        page.evaluate("""() => {
            const animate = Element.prototype.animate;
            window.flown = [];
            Element.prototype.animate = function (...how) {
                flown.push(`${this.dataset.by} ${this.dataset.do}`);
                return animate.apply(this, how);
            };
        }""")

    other_tab, anns_moves = ann.context.new_page(), 0
    while not (table := Table.objects.get()).over:
        page, move = pages[table.turn], next_move("simple", table.game.hand)
        anns_moves += page is ann
        if page is ann and anns_moves == 1:
            ann.context.set_offline(True)
            tap(ann, move)
            expect(ann.get_by_role("alert")).to_contain_text("cannot be reached")
            ann.context.set_offline(False)
        else:
            if page is ann and anns_moves == 2:
                other_tab.goto(f"{web.url}/accounts/login/")
                other_tab.fill("[name=username]", "member")
                other_tab.fill("[name=password]", "member's password")
                other_tab.get_by_role("button", name="Sign in").click()
                expect(other_tab.get_by_role("link", name="Account")).to_be_visible()
                other_tab.goto(ann.url)
            (tap if page is ann else press)(page, move)
        for each in [*pages, other_tab] if anns_moves > 1 else pages:
            at_moment(each, table.moment + 1)
        if (now := Table.objects.get()).last_hand != table.last_hand and not now.over:
            ann.wait_for_timeout(900)
            for each in pages:
                expect(each.locator(".showdown")).to_be_visible()
                each.get_by_role("button", name="Next hand").click()
                expect(each.locator(".piles")).to_be_visible()

    assert table.hands.count() == 2
    loser, winner = sorted(table.game.score.totals)
    expect(pages[table.winner].get_by_role("heading", level=2)).to_have_text(f"You win, {winner}–{loser}")
    ann.evaluate("scrollTo(0, 0)")
    expect(ann.get_by_role("button", name="Play again")).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(ann)
    assert ("far discard" in ann.evaluate("flown"), bob.evaluate("flown")) == (True, [])
    ann.locator("#sheet a").first.click()
    expect(ann.get_by_role("button", name="Forward")).to_be_in_viewport(ratio=1)
