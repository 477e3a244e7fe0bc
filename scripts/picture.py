"""Make the README's picture from the sample club: `.venv/bin/python -m scripts.picture`. It needs Chromium."""

import base64
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from drills.rig import Rig
from tests.support.browser import find_chromium
from tests.support.site import CHECKOUT

PICTURE = CHECKOUT / "docs" / "upcard.jpg"
PHONE = {"width": 360, "height": 640}


def set_the_scene() -> dict[str, str]:
    """It runs inside the installation, and gives the address of each page."""
    from django.core.management import call_command

    from bots.competitions import entries
    from cardroom import play, seating
    from league import links, sample
    from league.models import Fixture
    from upcard_kit.gin.game import Game
    from upcard_kit.house import next_move

    call_command("migrate", verbosity=0)
    league = sample.create()
    fixture = Fixture.objects.in_play().order_by("-match__hand_count", "pk")[0]
    shark = entries.house_bots().get(name="shark").versions.get()
    game = Game("classic", "picture")
    table = seating.open_table(seating.Sitter(None, "picture"), game.rules, shark)
    table.game = game  # The same cards in every picture.
    play.play(table, [])
    while not (table.game.hands and table.game.hand.turns > 5 and table.game.hand.phase == "discard"):
        play.play(table, [next_move("simple", table.game.hand)])
    return {
        "standings": league.get_absolute_url(),
        "pad": links.link_of(fixture.home).get_absolute_url(),
        "table": "/play/seat/picture/",
    }


def photograph(browser: Browser, address: str) -> str:
    page = browser.new_page(viewport=PHONE, device_scale_factor=1.5)
    page.goto(address)
    page.evaluate("document.fonts.ready")
    return f'<img width="360" src="data:image/png;base64,{base64.b64encode(page.screenshot()).decode()}">'


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), "embedded", UPCARD_MATCH_PROCESSES="1") as rig:
        pages = rig.run("scripts.picture.set_the_scene")
        rig.serve()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--no-proxy-server"])
            phones = "".join(photograph(browser, rig.url + address) for address in pages.values())
            page = browser.new_page(viewport={"width": 1176, "height": 688}, device_scale_factor=1.5)
            style = "body {display: flex; gap: 24px; margin: 24px} img {border-radius: 14px; outline: 2px solid gray}"
            page.set_content(f"<style>{style}</style>{phones}")
            page.screenshot(path=PICTURE, quality=85)


if __name__ == "__main__":
    main()
