import re

import pytest
from playwright.sync_api import expect

from accounts import tokens
from bots.competitions import tournaments
from bots.models import Duel
from tests.bots.leagues import bot_league, work
from tests.kit.sources import source
from tests.support.browser import scrolls_sideways
from tests.support.site import upcard


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_from_sign_up_through_upload_to_a_row_in_the_standings(served, page, tmp_path, django_user_model):
    tournaments.launch(bot_league("random", length_count=10), "Ladder", format="ladder")
    page.goto(served.url)
    page.get_by_role("button", name="Enter the starter bot").click()
    page.get_by_role("link", name="Sign up").click()
    page.fill("[name=username]", "ada")
    for field in page.locator("[type=password]").all():
        field.fill("a long password")
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("button", name="Enter it").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("ready")

    page.get_by_role("button", name="Upload a new version").click()
    page.set_input_files(
        "[type=file]", {"name": "bot.py", "mimeType": "text/plain", "buffer": source("1 / 0").encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("pre").first).to_contain_text("ZeroDivisionError")

    page.goto(f"{served.url}/leagues/arena/")
    expect(page.locator(".standings tr.mine")).to_contain_text(re.compile(r"1\s+ada's starter v1\s+by ada\s+\d+"))
    assert not scrolls_sideways(page)

    (tmp_path / "scripted.py").write_text(source())
    env = served.env | {"UPCARD_TOKEN": tokens.issue(django_user_model.objects.get(), "script")}
    done = upcard("submit", tmp_path / "scripted.py", "--server", served.url, "--league", "arena", env=env)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "scripted v1 is ready.")
    expect(page.locator(".standings")).to_contain_text("scripted")
    refused = upcard("submit", tmp_path / "scripted.py", "--server", served.url, "--token", "wrong", env=env)
    assert (refused.returncode, "mistyped or revoked" in refused.stderr) == (2, True)


def test_a_replay_steps_by_the_arrow_keys_and_leads_to_its_other_leg(live_server, page):
    tournaments.launch(bot_league("simple", "patient"), "Cup", format="round_robin", independent_deals=False)
    Duel.objects.update(seed="arrows")  # Some deals end in a knock on the first turn.
    work()
    page.goto(live_server.url + Duel.objects.get().get_absolute_url())
    page.locator(".sheet a").first.click()
    dealt = [
        seat.locator("svg").evaluate_all("all => all.map(e => e.ariaLabel)") for seat in page.locator(".held").all()
    ]
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".news")).to_contain_text("discarded")
    page.keyboard.press("End")
    expect(page.locator(".showdown")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="The twin deal").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Game 2, hand 1")
    assert [
        seat.locator("svg").evaluate_all("all => all.map(e => e.ariaLabel)") for seat in page.locator(".held").all()
    ] == dealt[::-1]
    page.get_by_role("navigation", name="Whose cards").get_by_text("house:simple").click()
    expect(page.locator(".face-down")).to_have_count(1)
