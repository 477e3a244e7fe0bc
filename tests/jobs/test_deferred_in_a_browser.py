import pytest

from jobs import deferred
from jobs.models import RequestJob
from tests.sheets.importing import FINALS
from tests.support.browser import scrolls_sideways, sign_in
from tests.support.site import wait_until

GAMES = 5100


@pytest.mark.slow
def test_a_real_worker_previews_imports_and_exports_a_large_sheet(served, new_page, organiser, league):
    rows = (f"Player {game % 40},Player {40 + game % 7},{100 + game % 50},{game % 97}" for game in range(GAMES))
    wait_until(deferred.available)
    page = new_page(java_script_enabled=False)
    page.set_default_timeout(180_000)
    sign_in(page, served.url, organiser)
    page.goto(f"{served.url}/leagues/{league.slug}/import/")
    page.set_input_files(
        "[name=file]", {"name": "all.csv", "mimeType": "text/csv", "buffer": "\n".join([FINALS, *rows]).encode()}
    )
    page.get_by_role("button", name="Preview it").click()
    page.get_by_role("button", name="Import it").click()
    page.get_by_text(f"Added {GAMES:,} games").wait_for()

    page.goto(f"{served.url}/leagues/{league.slug}/export/")
    with page.expect_download() as download:
        page.get_by_label("matches as csv").first.click()
    assert download.value.path().read_bytes().count(b"\n") == GAMES + 1
    assert not scrolls_sideways(page)
    assert RequestJob.objects.filter(done=True).count() == 3
