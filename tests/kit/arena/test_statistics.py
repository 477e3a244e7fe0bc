import json
import subprocess
import sys

import numpy as np
import pytest

from upcard_kit.arena.statistics import Leg, SequentialTest, Tally, Verdict

WON, LOST, DRAWN = Leg(0, 60, 9), Leg(1, -60, 9), Leg(None, 0, 20)


def tally(swept=0, split=0, lost=0):
    return Tally.of([(WON, WON)] * swept + [(WON, LOST)] * split + [(LOST, LOST)] * lost)


def test_a_draw_counts_half():
    record = Tally.of([(WON, DRAWN), (WON, LOST)])
    assert (record.games, record.wins, record.losses, record.draws) == (4, 2, 1, 1)
    assert record.win_rate.value == 0.625


def test_the_interval_is_over_pairs_not_games():
    # Both records are 1,000 games each, but luck decided far fewer of the first one's pairs.
    steady, wild = tally(100, 800, 100).win_rate, tally(500, 0, 500).win_rate
    assert steady.high - 0.5 == pytest.approx(1.96 * (0.05 / 1000) ** 0.5, rel=0.01)
    assert wild.high - 0.5 == pytest.approx(1.96 * (0.25 / 1000) ** 0.5, rel=0.01)


@pytest.mark.parametrize("pairs", [1, 2, 5, 50, 5000])
@pytest.mark.parametrize("kind", ["swept", "split", "lost"])
def test_a_record_with_no_variety_still_has_an_interval_around_its_value(kind, pairs):
    record = tally(**{kind: pairs})
    rate, points = record.win_rate, record.points_a_hand
    assert 0 <= rate.low <= rate.value <= rate.high <= 1
    assert 0.5 / pairs < rate.high - rate.low <= 3 / pairs
    assert points.low < points.value < points.high


def test_nothing_played_says_nothing():
    assert Tally().win_rate == (0.5, 0, 1)
    assert Tally().points_a_hand is None
    assert not Tally().significant
    assert SequentialTest().verdict(Tally()) is Verdict.UNDECIDED


def test_forfeits_before_the_first_hand_have_no_points_a_hand():
    assert Tally.of([(Leg(0, 0, 0), Leg(0, 0, 0))]).points_a_hand is None


def test_points_a_hand_weighs_every_hand_alike():
    record = Tally.of([(Leg(0, 100, 2), Leg(0, 100, 2)), (Leg(1, -20, 18), Leg(1, -20, 18))])
    assert record.points_a_hand.value == 4


def test_blocks_add_up_to_the_whole():
    assert tally(3, 1, 0) + tally(2, 4, 6) == tally(5, 5, 6)


def test_swapping_gives_the_other_bots_side():
    assert tally(7, 2, 1).swapped() == tally(1, 2, 7)


def test_a_tally_survives_storage_and_refuses_another_format():
    stored = json.loads(json.dumps(tally(7, 2, 1).to_dict()))
    assert Tally.from_dict(stored) == tally(7, 2, 1)
    with pytest.raises(ValueError, match="format 2"):
        Tally.from_dict(stored | {"format": 2})


@pytest.mark.parametrize(
    ("record", "significant"),
    [((3, 0, 0), False), ((14, 25, 11), False), ((22, 22, 6), True), ((6, 22, 22), True)],
)
def test_only_a_one_sided_record_is_significant(record, significant):
    assert tally(*record).significant is significant


@pytest.mark.parametrize(
    ("record", "sentence"),
    [
        ((50, 0, 0), "new is better than old."),
        ((0, 0, 50), "new is worse than old."),
        ((0, 100, 0), "new and old are level: neither wins as much as 53%."),
        ((14, 25, 11), "100 games are too few to tell new and old apart."),
        ((0, 0, 10), "20 games are too few for the test, though old leads."),
    ],
)
def test_the_sequential_test_explains_its_verdict(record, sentence):
    test = SequentialTest()
    assert test.explain(tally(*record), "new", "old") == sentence
    assert (test.progress(tally(*record)) < 1) is ("too few" in sentence)


@pytest.mark.parametrize("settings", [{"margin": 0}, {"margin": 3}, {"error": 0}, {"error": float("nan")}])
def test_a_senseless_test_is_refused(settings):
    with pytest.raises(ValueError, match="between 0 and"):
        SequentialTest(**settings)


def test_statistics_load_without_numpy():
    check = "import sys, upcard_kit.arena.statistics; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def stopped_tests(rate, trials):
    """Flip two coins for each pair of games, until the test has a verdict."""
    rng, test, kinds = np.random.default_rng(1), SequentialTest(margin=0.05), (tally(1), tally(0, 1), tally(0, 0, 1))
    for _ in range(trials):
        counts, record = np.zeros(3, int), Tally()
        while test.verdict(record) is Verdict.UNDECIDED:
            counts += rng.multinomial(50, [rate**2, 2 * rate * (1 - rate), (1 - rate) ** 2])
            sums = counts @ [list(kind.to_dict().values())[1:] for kind in kinds]
            record = Tally(*sums.tolist(), sequential=True)
        yield record, test.verdict(record)


@pytest.mark.parametrize("rate", [0.5, 0.5125, 0.55])
def test_the_interval_beside_a_verdict_allows_for_the_early_stop(rate):
    # A plain interval holds the second of these win rates only 88% of the time.
    held = [record.win_rate.low <= rate <= record.win_rate.high for record, _ in stopped_tests(rate, 600)]
    assert 0.95 <= np.mean(held) < 0.995


def test_the_interval_agrees_with_the_verdict():
    for record, verdict in stopped_tests(0.525, 200):
        _, low, high = record.win_rate
        assert {Verdict.BETTER: low > 0.5, Verdict.WORSE: high < 0.5, Verdict.LEVEL: 0.45 < low < high < 0.55}[verdict]


def test_every_interval_of_a_sequential_test_is_wider():
    plain = tally(14, 25, 11)
    stopped = Tally(sequential=True) + plain
    assert stopped.points_a_hand.high > plain.points_a_hand.high
    assert stopped.win_rate.high > plain.win_rate.high
    assert stopped.to_dict() == plain.to_dict()
