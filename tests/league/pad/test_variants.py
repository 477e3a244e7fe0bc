"""Hollywood and partnerships on the pad, in a real browser."""

import json
import random
from itertools import product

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
from upcard_kit.gin.partnership import net
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import score_game

SMALL_TARGET = 3
SMALL_SCORES = (-3, -1, 0, 1, 2)
"""Signed points. With the small target they give exact and overshot targets, cancelled hands and level deals."""


def hands(signed_points):
    return [points(int(each < 0), abs(each)) for each in signed_points]


def random_sheet(dice):
    return [dice.randint(-60, 60) for _ in range(dice.randint(0, 25))]


def in_browser(pad, function, calls):
    """What a function of offline_scores.js returns for each list of arguments."""
    script = """async ([name, calls]) => {
        const module = await import("/static/js/offline_scores.js");
        return JSON.stringify(JSON.parse(calls).map((args) => module[name](...args)));
    }"""
    return json.loads(pad.evaluate(script, [function, json.dumps(calls)]))


def test_the_pad_adds_up_hollywood_as_the_kit_does(pad_of, players, fixture):
    dice = random.Random(1)
    calls = [(won, SMALL_TARGET) for won in product(SMALL_SCORES, repeat=5)]
    calls += [(random_sheet(dice), dice.choice([50, 100, 250])) for _ in range(500)]
    rules = {target: Rules().changed({"target": target}) for target in (SMALL_TARGET, 50, 100, 250)}
    for (won, target), totals in zip(calls, in_browser(pad_of(players[0]), "hollywoodTotals", calls), strict=True):
        columns = score_hollywood(hands(won), rules[target]).columns
        assert totals == [list(column.score.hand_points) for column in columns], (won, target)


@pytest.mark.parametrize("hand_limit", [None, 2])
def test_the_pad_nets_partners_deals_as_the_kit_does(pad_of, players, fixture, hand_limit):
    dice = random.Random(1)
    short = [won for length in range(4) for won in product(SMALL_SCORES, repeat=length)]
    cases = [(won, beside, SMALL_TARGET) for won in short for beside in dice.sample(short, 15)]
    cases += [(random_sheet(dice), random_sheet(dice), 100) for _ in range(500)]
    calls = [(won, beside, None if hand_limit else target, hand_limit) for won, beside, target in cases]
    rules = {target: Rules().changed({"target": target}) for target in (SMALL_TARGET, 100)}
    for (won, beside, target), found in zip(
        cases, in_browser(pad_of(players[0]), "partnersTotals", calls), strict=True
    ):
        deals = [net(deal, rules[target]) for deal in zip(hands(won), hands(beside), strict=False)]
        game = score_game(deals, rules[target], hand_limit=hand_limit)
        assert found == {"totals": list(game.hand_points), "deals": len(game.lines), "over": game.over}, (won, beside)


@pytest.mark.slow
def test_an_offline_pad_keeps_hollywoods_three_games_to_their_end(pad_of, players, event, fixture):
    events.change_event(event, length_kind="hollywood")
    for seat, scored in EXAMPLE[:5]:
        writes.record_hand(fixture, points(seat, scored), by=None)
    pad = pad_of(players[0])
    games = pad.locator(".three-games tbody td")
    expect(games).to_have_text(["105, the winner", "75", "35", "20", "45", "0"])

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
    enter_knock(first, "Ann", 2, 14)
    expect(second.locator(".whats-next")).to_contain_text("Table A has entered deal 1. Deal 1 here: Bob v Di.")
    second.context.set_offline(True)
    enter_knock(second, "Di", 5, 15)
    expect(second.get_by_role("group", name="Who knocked?").locator("label")).to_have_text(["Bob", "Cy"])
    enter_knock(second, "Bob", 1, 32)
    expect(second.locator("#outbox")).to_contain_text("Ann & Bob 2, Cy & Di 0. The other table's deal 2 has not")
    enter_knock(first, "Ann", 1, 41)
    expect(first.locator(".whats-next")).to_contain_text("Table B has yet to enter deal 1. Deal 3 here: Ann v Cy.")
    second.context.set_offline(False)
    for pad in (first, second):
        expect(pad.locator(".totals dd")).to_have_text(["73", "0"])
        assert not scrolls_sideways(pad)
