"""What the desk leads with, what it says of each write, and the words of the pages around it."""

import re
from datetime import date

import pytest
from django.urls import reverse

from league import events, links
from league.draw import entries, pairs, partnerships, rounds
from league.results import writes
from league.standings import cuts, tables
from league.standings.crosstable import crosstable
from tests.league.factories import play, points
from tests.league.nights import NAMES, named, night, play_out


@pytest.fixture
def browser(client, organiser):
    client.force_login(organiser)
    return client


def desk(event):
    return f"/events/{event.pk}/desk/"


def leading(browser, event):
    """The buttons in sight that are drawn solid."""
    page = re.sub(r"<details>.*?</details>", "", browser.get(desk(event)).text, flags=re.DOTALL)
    buttons = re.findall(r'<(?:button|a role="button")([^>]*)>([^<]+)<', page)
    return [words for attributes, words in buttons if "outline" not in attributes and "hidden" not in attributes]


def drawn_night(league):
    night(league, 0).delete()
    event = events.create_event(league, "Partners", partners="drawn")
    entries.change_field(event, arriving=[named(league, name) for name in NAMES[:8]])
    partnerships.draw(event)
    return event


def test_the_desk_leads_with_one_step_at_a_time(browser, league):
    event = night(league, 4, planned_rounds=2)
    assert leading(browser, event) == ["Pair round 1"]
    round = rounds.open_next_round(event)
    assert leading(browser, event) == ["Type in paper results"]
    play_out(round)
    assert leading(browser, event) == ["Pair round 2"]
    play_out(rounds.open_next_round(event))
    assert leading(browser, event) == ["Finish the event"]


def test_the_desk_of_a_later_night_waits_for_sign_ups(browser, league):
    assert "Members can sign up" in browser.get(desk(night(league, 0, date=date(2031, 3, 4)))).text


def test_the_desk_asks_for_cards_until_everyone_has_one(browser, league):
    event = night(league, 4)
    assert "players need their cards" in browser.get(desk(event)).text
    links.links_of(league, list(league.players.all()))
    assert "players need their cards" not in browser.get(desk(event)).text


def test_the_desk_stops_asking_for_cards_when_the_last_round_is_in(browser, league):
    play_out(rounds.open_next_round(event := night(league, 4, planned_rounds=1)))
    assert "players need their cards" not in browser.get(desk(event)).text


def test_the_desk_says_what_it_did(browser, league):
    event = night(league, 4)
    assert "Round 1 is paired." in browser.post(f"{desk(event)}?number=1", {"action": "pair"}, follow=True).text
    unpair = {"action": "unpair_round", "round": rounds.latest(event).pk}
    assert "Round 1 is unpaired." in browser.post(desk(event), unpair, follow=True).text


def test_partners_are_drawn_again_in_one_tap(browser, league):
    event = drawn_night(league)
    play_out(rounds.open_next_round(event))
    before = set(pairs.present(event))
    assert "The new partners are" in browser.post(desk(event), {"action": "redraw_partners"}, follow=True).text
    assert len(pairs.present(event)) == 4
    assert before.isdisjoint(pairs.present(event))


def test_partners_in_play_are_not_drawn_again(browser, league):
    event = drawn_night(league)
    rounds.open_next_round(event)
    before = set(pairs.present(event))
    assert "is still in play" in browser.post(desk(event), {"action": "redraw_partners"}, follow=True).text
    assert set(pairs.present(event)) == before


def test_a_drawn_nights_crosstable_has_each_persons_two_opponents(league):
    event = drawn_night(league)
    play_out(rounds.open_next_round(event))
    rows = list(tables.event_table(event))
    assert [sum(cell.games for cell in cells) for _, cells in crosstable(event, rows, rows)] == [2] * 8


def test_a_drawn_nights_playoff_ranks_its_pairs_by_their_people(league):
    event = drawn_night(league)
    play_out(rounds.open_next_round(event))
    partnerships.redraw(event)
    own = {row.player.pk: row.points for row in tables.event_table(event)}
    rows = cuts.candidates(event)
    assert rows[0].rank == 1
    assert [row.points for row in rows] == [sum(own[pk] for pk in row.player.partner_ids) for row in rows]


def test_a_partners_pad_offers_the_two_at_its_table(browser, league):
    fixture = rounds.open_next_round(drawn_night(league)).fixtures.first()
    page = browser.get(reverse("pad:score", args=[fixture.match_id])).context["tables"][0]
    offered = re.findall(r'required><span data-seat="\d">([^<]+)', browser.get(page["address"]).text)
    assert offered[:2] == [player.name for player in fixture.partners_at(0, 1)]


def test_a_void_match_has_no_score(client, fixture):
    writes.record_hand(fixture, points(0, 30), by=None)
    writes.void(fixture, by=None)
    assert "<span>v</span>" in client.get(fixture.get_absolute_url()).text


def test_a_ties_note_does_not_repeat_the_column_beside_it(client, event, players):
    play(event, *players[:2], totals=(100, 20))
    play(event, *players[2:], totals=(100, 70))
    page = client.get(event.get_absolute_url()).text
    assert "+80" in page
    assert "point difference +80" not in page


def test_the_home_pages_box_takes_a_members_code(client, players):
    assert 'name="code"' in client.get("/").text
    page = client.get(reverse("pad:code"), {"code": links.link_of(players[0]).spaced_code.lower()})
    assert page["Location"] == f"/players/{players[0].pk}/next/"


def test_an_unknown_code_is_refused(client, db):
    assert "No player, class or table has that code" in client.get(reverse("pad:code"), {"code": "ZZZZ"}).text
