from playwright.sync_api import expect

from bots.competitions import tournaments
from league import leagues
from tests.bots.leagues import bot_league, play_next, work
from tests.support.browser import sign_in


def test_a_live_event_shows_its_rounds_and_its_end_and_then_stops_asking(live_server, new_page, organiser):
    league = bot_league("random", "simple", "patient")
    leagues.appoint(league, organiser)
    event = tournaments.launch(league, "Cup", format="round_robin")
    page, match = new_page(), new_page()
    page.clock.install()
    match.clock.install()
    sign_in(page, live_server.url, organiser)
    page.goto(live_server.url + event.get_absolute_url())
    match.goto(live_server.url + event.duels.get().get_absolute_url())
    match.get_by_text("Versions, seed and download").click()
    expect(page.locator(".rounds .open")).to_have_text("1")

    play_next()
    tournaments.advance(event)
    page.clock.run_for(3000)
    expect(page.locator(".rounds .open")).to_have_text("2")
    match.clock.run_for(3000)
    expect(match.get_by_role("link", name="Download the match")).to_be_visible()

    work()
    page.clock.run_for(3000)
    expect(page.get_by_text("Cup has finished.")).to_be_visible()
    expect(page.locator(".rounds .finished")).to_have_count(3)
    expect(page.locator("progress")).to_have_count(0)
    for gone in ("under way", "provisional", "Pause or cancel"):
        expect(page.get_by_text(gone, exact=True)).to_have_count(0)
    page.evaluate("window.asked = 0; document.addEventListener('htmx:beforeSend', () => asked++)")
    page.clock.run_for(30_000)
    assert page.evaluate("asked") == 0
