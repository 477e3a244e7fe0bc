"""Hollywood and partnerships on the pad, in a real browser."""

import random

import pytest
from playwright.sync_api import expect

from league import events
from league.draw import manual_pairings, rounds
from league.results import writes
from tests.league.factories import points
from tests.league.results.test_hollywood import EXAMPLE
from tests.league.results.test_partners import night
from tests.support.browser import enter_knock, scrolls_sideways
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.rules import Rules


@pytest.mark.slow
def test_an_offline_pad_keeps_hollywoods_three_games_to_their_end(pad_of, players, event, fixture):
    events.change_event(event, length_kind="hollywood")
    for seat, scored in EXAMPLE[:5]:
        writes.record_hand(fixture, points(seat, scored), by=None)
    pad = pad_of(players[0])
    games = pad.locator(".three-games tbody td")
    expect(games).to_have_text(["105, the winner", "75", "35", "20", "45", "0"])

    luck = random.Random(1)
    sheets = [[luck.randint(-60, 60) for _ in range(luck.randint(0, 20))] for _ in range(200)]
    script = "async (all) => all.map((await import('/static/js/reckoning.js')).columns)"
    for won, columns in zip(sheets, pad.evaluate(script, sheets), strict=True):
        score = score_hollywood([points(int(each < 0), abs(each)) for each in won if each], Rules())
        assert columns == [list(column.score.totals) for column in score.columns]

    pad.context.set_offline(True)
    enter_knock(pad, "Ann", 2, 30)
    enter_knock(pad, "Bob", 1, 61)
    expect(pad.locator("#outbox")).to_contain_text("Game 2: 103–45 to Ann. Game 3: 63–60.")
    enter_knock(pad, "Bob", 3, 45)
    expect(pad.locator("#outbox")).to_contain_text("That ends the match: Ann wins 2–1.")
    pad.context.set_offline(False)
    expect(games).to_have_text(["105, the winner", "103, the winner", "63", "20", "45", "102, the winner"])
    expect(pad.locator("#entry")).to_be_hidden()
    assert not scrolls_sideways(pad)


@pytest.mark.slow
def test_one_table_scores_offline_while_the_other_goes_on(pad_of, league, players, fixture):
    manual_pairings.unpair(fixture)
    rounds.open_next_round(night(league, "drawn"))
    first, second = map(pad_of, players[:2])
    enter_knock(first, "Ann & Bob", 2, 14)
    expect(second.locator(".whats-next")).to_contain_text("Table A has entered deal 1. Deal 1 here: Bob v Di.")
    second.context.set_offline(True)
    enter_knock(second, "Cy & Di", 5, 15)
    enter_knock(second, "Ann & Bob", 1, 32)
    expect(second.locator("#outbox")).to_contain_text("Ann & Bob 2, Cy & Di 0. The other table's deal 2 has not")
    enter_knock(first, "Ann & Bob", 1, 41)
    expect(first.locator(".whats-next")).to_contain_text("Table B has yet to enter deal 1. Deal 3 here: Ann v Cy.")
    second.context.set_offline(False)
    for pad in (first, second):
        expect(pad.locator(".totals dd")).to_have_text(["73", "0"])
        assert not scrolls_sideways(pad)
