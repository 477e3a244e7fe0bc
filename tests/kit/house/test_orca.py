import pytest

from upcard_kit import PRESETS, Rules, duel
from upcard_kit.house.orca.stakes import winning_chance


@pytest.mark.parametrize("rules", [*PRESETS, Rules(target=1), Rules(knock_limit=100, gin_bonus=1000, target=1500)])
def test_it_plays_any_rules(rules):
    assert duel("house:orca", "house:random", games=2, seed="orca", rules=rules).wins == [2, 0]


def test_it_waits_for_gin_only_where_the_rules_pay_for_it():
    def won_by(bonus):
        rules = Rules(gin_bonus=bonus, undercut_bonus=bonus)
        ways = duel("house:orca", "house:patient", games=6, seed="orca", rules=rules).won_by
        return ways.gin[0] / (ways.gin[0] + ways.knock[0])

    assert won_by(0) < 0.35 < 0.6 < won_by(50)


@pytest.mark.parametrize("target", [100, 10_000])
def test_the_chance_of_winning_is_even_when_level_and_grows_with_the_lead(target):
    chances = [winning_chance(Rules(target=target), (score, 30)) for score in (0, 30, 60, target - 1, target)]
    assert chances == sorted(chances)
    assert (chances[1], chances[-1]) == (pytest.approx(0.5), 1)
    assert chances[0] + winning_chance(Rules(target=target), (30, 0)) == pytest.approx(1)
