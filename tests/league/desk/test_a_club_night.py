"""An organiser's night and season, walked in a real browser at a phone's width."""

import re

import pytest
from playwright.sync_api import expect

from league import members
from league.models import Event, League, Round
from league.standings import tables
from tests.league.factories import make_event, play
from tests.support.browser import enter_knock, scrolls_sideways, sign_in

MEMBERS = "Ann Bob Cy Di Ed Flo Gus Hal Ida Jo Kit Lena Max Nell Olga Pat Quin Rex".split()  # noqa: SIM905


def press(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").click()
    assert not scrolls_sideways(page)


def unfold(page, words):
    page.locator("summary", has_text=words).click()


def seated_in(number):
    return list(Round.objects.get(number=number).fixtures.for_display().order_by("table"))


def type_in(desk, leave_open=0):
    """The first-named player of each table wins."""
    press(desk, "Type in paper results")
    expect(desk.locator(".paper input:visible").first).to_be_focused()
    for _ in range(desk.locator(".paper").count() - leave_open):
        for score in ("104", "61"):
            desk.keyboard.type(score)
            desk.keyboard.press("Tab")
    press(desk, "Save the results")


@pytest.mark.slow
def test_a_night_with_a_guest_a_latecomer_a_leaver_a_typo_and_the_hall_closing(live_server, new_page, organiser):
    desk = new_page()
    sign_in(desk, live_server.url, organiser)
    desk.goto(live_server.url)
    desk.get_by_role("link", name="Start a club").first.click()
    desk.get_by_label("The club's name").fill("Tuesday Club")
    desk.get_by_label("Members").fill("Name\n" + "\n".join(f"{n}. {name} " for n, name in enumerate(MEMBERS, 1)))
    unfold(desk, "Our rules differ")
    desk.get_by_label("What is the bonus for gin?").fill("20")
    press(desk, "Start the club")
    home = desk.url

    # Thirteen come, and a guest.
    for name in MEMBERS[:13]:
        desk.get_by_label(name, exact=True).check()
    press(desk, "Save who is here")
    desk.get_by_label("A guest's name").fill("Zoë")
    press(desk, "Add")
    desk.get_by_role("button", name="Pair round 1").dblclick()
    expect(desk.locator("#floor h2")).to_have_text("Round 1: 7 still playing")
    one, two = seated_in(1)[0].home, seated_in(1)[1].home
    unfold(desk, "Change the pairings")
    swap = desk.locator("form", has_text="Swap them")
    swap.get_by_label("One player").select_option(one.name)
    swap.get_by_label("The other player").select_option(two.name)
    press(desk, "Swap them")
    first = seated_in(1)[0]
    assert first.home == two

    # One table scores on a phone, by the code on a printed card, and makes a typo. The others use paper.
    desk.get_by_role("link", name="QR cards").click()
    code = (
        desk.locator(".player-card", has=desk.get_by_role("heading", name=two.name, exact=True))
        .locator("code")
        .inner_text()
    )
    phone = new_page()
    phone.goto(live_server.url)
    phone.get_by_label("I have a code").fill(code)
    press(phone, "Go")
    expect(phone.get_by_role("heading", level=1)).to_have_text(f"Table 1, against {first.away}")
    enter_knock(phone, first.away.name, 2, 82)
    expect(phone.locator(".read-back")).to_contain_text(f"{first.away} scores 80")
    enter_knock(phone, first.away.name, None, 5)
    expect(phone.locator(".whats-next")).to_contain_text(f"{first.away} wins")
    desk.goto(home)
    type_in(desk)

    # One arrives late, and one leaves early.
    unfold(desk, "Who is here")
    desk.get_by_label("Nell", exact=True).check()
    desk.get_by_label(one.name, exact=True).uncheck()
    press(desk, "Save who is here")
    press(desk, "Pair round 2")
    seated = {player.name for table in seated_in(2) for player in table.players}
    assert ("Nell" in seated, one.name in seated) == (True, False)
    type_in(desk)
    press(desk, "Pair round 3")
    pairings = [(table.pk, table.home, table.away) for number in (2, 3) for table in seated_in(number)]

    # The typo turns up in round three.
    unfold(phone, "Something is wrong")
    phone.get_by_label("Tell the organiser what").fill("It was 28, not 82")
    press(phone, "Dispute the score")
    expect(desk.locator("#floor")).to_contain_text("It was 28, not 82")
    press(desk, "Look at it")
    desk.get_by_label("Change hand 1").click()
    desk.get_by_label("The defender's deadwood").fill("28")
    press(desk, "Preview")
    expect(desk.locator(".notice")).to_contain_text(
        re.compile("0–105 to 0–51.*no longer over.*keep their pairings", re.DOTALL)
    )
    press(desk, "Make the change")
    expect(desk.locator(".listing li").first).to_contain_text(
        re.compile("scores 26.*It was.*scores 80.*organiser", re.DOTALL)
    )
    press(desk, "End it as it stands")
    press(desk, "Make the change")
    press(desk, "Mark it settled")
    assert [(table.pk, table.home, table.away) for number in (2, 3) for table in seated_in(number)] == pairings

    # The hall closes in the middle of a game.
    type_in(desk, leave_open=1)
    last = seated_in(3)[-1]
    unfold(desk, str(last))
    press(desk, "Score")
    enter_knock(desk, last.home.name, 3, 30)
    expect(desk.locator(".totals dd")).to_have_text(["27", "0"])
    desk.goto(home)
    unfold(desk, "Out of time")
    press(desk, "Finish, and end them as they stand")

    event = Event.objects.get()
    played = {row.player.name: row.record.played for row in tables.event_table(event)}
    assert (event.finished, event.rounds.count(), len(played), sum(played.values())) == (True, 3, 15, 42)
    assert (played["Nell"], played[one.name], seated_in(3)[-1].winner) == (2, 1, last.home)
    for address in ("desk/print/pairings/", "desk/print/scorecards/", "desk/print/standings/", "room/"):
        desk.goto(f"{live_server.url}/events/{event.pk}/{address}")
        expect(desk.locator("main")).to_contain_text("Nell")
        assert not scrolls_sideways(desk)


@pytest.mark.slow
def test_a_season_with_a_make_up_a_double_entry_a_tie_and_a_new_organiser(
    live_server, page, league, players, organiser, outsider
):
    ann, bob, cy, di = players
    duplicate = members.add_player(league, "Annie")
    for number in range(12):
        night = make_event(league, name=f"Night {number + 1}", format="swiss", state="finished")
        play(night, duplicate if number == 3 else ann, (bob, cy, di)[number % 3])
    sign_in(page, live_server.url, organiser)

    page.goto(f"{live_server.url}/events/{night.pk}/desk/")
    unfold(page, "Add a make-up match")
    page.get_by_label("One player").select_option("Bob")
    page.get_by_label("The other player").select_option("Ann")
    press(page, "Add the match")
    type_in(page)
    press(page, "Yes, go on")

    manage = f"{live_server.url}/leagues/{league.slug}/manage/"
    page.goto(f"{manage}members/")
    page.get_by_role("link", name="Annie").click()
    press(page, "Merge with another")
    page.get_by_label("is the same person as").select_option("Ann")
    press(page, "Preview")
    press(page, "Yes, go on")
    assert tables.season_table(league.current_season())[:1][0].record.won == 12

    page.goto(f"{manage}play-off/?seats=3")
    expect(page.locator(".notice")).to_contain_text("2 players are level after every tiebreak, with room for 1")
    page.get_by_label("Di").check()
    press(page, "Seed the play-off")
    press(page, "Pair round 1")
    expect(page.locator("#floor")).to_contain_text("Bob v Di")

    page.goto(manage)
    page.get_by_role("link", name="Start a new season").click()
    press(page, "Start it")
    press(page, "Yes, go on")
    page.get_by_label("Their account's name").fill("Outsider")
    press(page, "Appoint")
    page.get_by_label("Remove organiser").click()
    assert (list(League.objects.get(pk=league.pk).organisers.all()), league.seasons.count()) == ([outsider], 2)
    assert page.goto(manage).status == 403
