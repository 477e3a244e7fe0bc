import re

import pytest
from playwright.sync_api import expect

from accounts import tokens
from bots.competitions import tournaments
from bots.models import Duel
from cardroom.sittings import Sitting
from games.templatetags.card_faces import card_name
from tests.bots.leagues import bot_league, work
from tests.kit.sources import source
from tests.support.browser import scrolls_sideways
from tests.support.site import upcard


@pytest.mark.needs("sandbox")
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
    expect(page.locator(".standings tr.mine")).to_contain_text(re.compile(r"1\s+ada's starter v1\s+\d+"))
    assert not scrolls_sideways(page)

    (tmp_path / "scripted.py").write_text(source())
    env = served.env | {"UPCARD_TOKEN": tokens.issue(django_user_model.objects.get(), "script")}
    done = upcard("submit", tmp_path / "scripted.py", "--server", served.url, "--league", "arena", env=env)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "scripted v1 is ready.")
    expect(page.locator(".standings")).to_contain_text("scripted")
    refused = upcard("submit", tmp_path / "scripted.py", "--server", served.url, "--token", "wrong", env=env)
    assert (refused.returncode, "mistyped or revoked" in refused.stderr) == (2, True)


def test_a_replay_steps_by_the_arrow_keys_and_leads_to_its_twin(live_server, page):
    tournaments.launch(bot_league("simple", "patient"), "Cup", format="round_robin")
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


def test_a_visitor_plays_a_hand_by_touch_and_keys_and_a_reload_resumes_it(live_server, page):
    page.goto(f"{live_server.url}/play/")
    page.get_by_label("Shark").check()
    page.get_by_role("button", name="Deal").click()
    page.get_by_role("button", name="Draw from the stock").click()
    expect(page.locator(".held .card")).to_have_count(11)
    before = page.locator(".held").inner_html()
    page.reload()
    assert page.locator(".held").inner_html() == before
    while not page.locator(".showdown").count():
        moment = page.input_value("[name=moment]")
        for key in ("ArrowLeft", "Enter") if page.locator(".held input").count() else "d":
            page.keyboard.press(key)
        expect(page.locator("[name=moment]")).not_to_have_value(moment)
    expect(page.locator(".held")).to_have_count(2)
    assert not scrolls_sideways(page)


@pytest.mark.parametrize("preset", ["modern", "oklahoma"])
def test_a_whole_game_shows_no_hidden_card_and_takes_a_double_tap_once(client, db, preset):
    client.post("/play/", {"bot": "simple", "preset": preset})
    while not (sitting := Sitting.load(client.session["sitting"])).game.over:
        hand, page = sitting.game.hand, client.get("/play/table/").text
        assert hand.over or not any(f'"{card_name(card)}"' in page for card in [*hand.cards(1), *hand.stock])
        move = None if hand.over else hand.legal_moves()[-1]
        fields = {
            "moment": sitting.moment,
            "do": move.do if move else "deal",
            **({"card": move.card} if move and move.card else {}),
        }
        client.post("/play/table/", fields)
        after = client.session["sitting"]
        client.post("/play/table/", fields)
        assert client.session["sitting"] == after != sitting.dump()
    assert "Play again" in client.get("/play/table/").text
