from dataclasses import replace
from random import Random
from statistics import fmean, stdev

import pytest

from upcard_kit import PRESETS, Bot, Hand, Move, duel
from upcard_kit.arena import luck_adjustment
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.statistics import Leg, Luck, SequentialTest, Tally, Verdict
from upcard_kit.gin.deal import DEALS, Deal
from upcard_kit.gin.packing import pack
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move
from upcard_kit.house.simple import Simple
from upcard_kit.luck.games import luck_of_pairs
from upcard_kit.luck.habits import Habits
from upcard_kit.luck.hands import Timeline, measure_luck

EAAI = PRESETS["eaai"]
WON, LOST = Leg(0, 60, 9), Leg(1, -60, 9)


def luck_of(*hands):
    return measure_luck([Timeline(pack(hand), (20, 45), hand.rules, Habits()) for hand in hands])


def played(a, b, games, rules=EAAI, **options):
    terms = Terms((Contestant(a), Contestant(b)), rules, Seed.from_text("luck"))
    return luck_adjustment.play_block(terms, range(1, games + 1), **options)


def is_about_zero(numbers):
    return abs(fmean(numbers)) < 3 * stdev(numbers) / len(numbers) ** 0.5


@pytest.mark.parametrize("preset", ["classic", "oklahoma", "straight"])
def test_the_luck_of_a_draw_sums_to_zero_over_the_cards_that_could_have_come(preset):
    def drawing(deal):
        hand = Hand(deal, PRESETS[preset])
        while len(hand.stock) > 27 or hand.phase != "draw":
            hand.play(next_move("patient", hand))
        hand.play(Move("draw"))
        return hand

    cards = Deal.from_number(10**60).cards
    deals = [Deal.from_cards([*cards[:25], *cards[at:], *cards[25:at]]) for at in range(25, 52)]
    lucks = [hand.draws[-1][1] for hand in luck_of(*map(drawing, deals))]
    assert sum(lucks) == pytest.approx(0, abs=1e-5)
    assert max(lucks) > 0.005


def test_the_luck_of_each_seats_deal_averages_zero_and_a_good_hand_is_lucky():
    chance = Random(1)
    dealt = luck_of(*(Hand(Deal.from_number(chance.randrange(DEALS)), EAAI) for _ in range(400)))
    assert all(is_about_zero([hand.deal[seat] for hand in dealt]) for seat in (0, 1))
    good, cards = ["AS", "2S", "3S", "7H", "7D", "7C", "JD", "QD", "2C", "2H"], Deal.from_number(10**60).cards
    deal = Deal.from_cards([*good, *(card for card in cards if card.text not in good)])
    first, second = luck_of(Hand(deal, EAAI, dealer=1), Hand(deal, EAAI, dealer=0))
    assert min(first.deal[0], second.deal[1]) > 0.05


def test_taking_out_the_luck_narrows_the_interval_and_changes_no_game():
    plain, fair = (played("patient", "simple", 200, luck=when) for when in ("never", "always"))
    assert (plain.games, plain.tally) == (fair.games, replace(fair.tally, luck=Luck()))
    assert plain.tally.corrected_win_rate is None
    wide, narrow = fair.tally.win_rate, fair.tally.corrected_win_rate
    assert narrow.high - narrow.low < 0.85 * (wide.high - wide.low)
    assert wide.low < narrow.value < wide.high


def test_a_bot_that_gives_up_on_a_bad_card_does_not_seem_lucky():
    class Sulky(Simple):
        def discard(self, view):
            return view.unseen[0] if view.drawn and view.drawn.value == 10 else super().discard(view)

    terms = Terms((Contestant(Sulky), Contestant("simple")), EAAI, Seed.from_text("luck"))
    games = [game for at in range(1, 400, 2) for game in luck_adjustment.play_block(terms, range(at, at + 2)).games]
    cut_short = [game for game in games if game.forfeit and game.forfeit.moves]
    assert len(cut_short) > 300
    assert is_about_zero(list(luck_of_pairs(games, EAAI)))
    assert any(luck_of_pairs([game for game in cut_short if not game.hands][:2], EAAI))


def test_it_is_measured_where_a_bot_thinks():
    class Lazy(Bot):
        def take_discard(self, view):
            return False

        def discard(self, view):
            return view.drawn

    assert played("shark", "simple", 2).tally.luck != Luck()
    assert played("patient", "simple", 2).tally.luck == played(Lazy, "simple", 2).tally.luck == Luck()
    assert duel("house:patient", "house:simple", games=2).corrected_win_rate is None


def test_the_test_goes_by_the_corrected_figure_whoever_won_more():
    pairs = [(WON, WON)] * 60 + [(LOST, LOST)] * 58
    plain = Tally.of(pairs)
    fair = replace(plain, luck=Luck.of([(2, 2.3)] * 60 + [(-2, -1.7)] * 58))
    assert fair.corrected_win_rate.value == pytest.approx(0.5 - 0.3 / 4)
    test = SequentialTest()
    verdicts = [test.verdict(each) for each in (plain, fair, fair.swapped())]
    assert verdicts == [Verdict.UNDECIDED, Verdict.WORSE, Verdict.BETTER]
    assert not plain.significant
    assert fair.significant
    assert fair.win_rate == plain.win_rate


def test_luck_that_tells_nothing_is_not_shown():
    swept = replace(Tally.of([(WON, WON)] * 50), luck=Luck.of([(2, 1), (2, -1)] * 25))
    assert swept.corrected_win_rate is None
