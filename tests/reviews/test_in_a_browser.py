import re

import pytest
from playwright.sync_api import expect

from cardroom import play
from cardroom.models import Table
from games.templatetags.card_faces import card_name
from tests.reviews.games import play_out
from tests.reviews.test_views import worst_of
from tests.support.browser import scrolls_sideways, sign_in


@pytest.mark.slow
def test_a_practice_game_is_hinted_reviewed_by_a_real_worker_and_retried(served, page, member):
    sign_in(page, served.url, member)
    page.goto(f"{served.url}/play/")
    page.get_by_label("Practice").check()
    page.get_by_role("button", name="Deal").click()
    page.wait_for_url("**/tables/*/")  # Until its scripts have loaded, the link opens a whole page.
    page.get_by_role("link", name="Hint").click()
    expect(page.locator(".hint")).to_contain_text("Try ")
    table = play_out(play.reread(Table.objects.get()))
    expect(page.locator(".hint")).to_have_count(0)

    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Review this game").click()
    expect(page.get_by_role("row", name="Luck")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("link", name=re.compile("A (mistake|blunder) by")).last.click()
    expect(page.locator(".better")).to_contain_text("Better was")

    worst = worst_of(table)
    page.goto(served.url + worst.url)
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile(f"step={worst.step.number - 1}"))
    page.get_by_role("button", name="Next mistake").click()
    expect(page.locator(".better")).to_contain_text(worst.why)
    assert not scrolls_sideways(page)
    page.get_by_role("link", name="Retry it").click()
    do, card, _ = worst.decision.best
    if card:
        page.locator(".held").get_by_label(card_name(card), exact=True).locator("..").first.click()
    page.locator(f"button[value={do}]").click()
    expect(page.get_by_role("status")).to_contain_text("is the best move")
    assert not member.bot_games.exists()
