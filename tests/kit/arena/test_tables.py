"""Many games at once, in the real sandbox."""

from dataclasses import replace

import pytest

from tests.kit.sources import source, zipped
from upcard_kit.arena import blocks, trials
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.reports import Report
from upcard_kit.arena.tables import MultiTableReferee
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

pytestmark = pytest.mark.needs("sandbox")

SEED = Seed.from_text("tables")
RULES = Rules(target=40, opening="offer", big_gin_bonus=31)
FIRST_GAMES = SEED.for_bot(1, 0), SEED.for_bot(2, 0)
MANY = "tables = 4\n"
POLICY = """
import random
import numpy as np
from upcard_kit.policy import PolicyBot

class Net(PolicyBot):
    tables = 4

    def policy(self, observations, masks):
        print("rows", len(masks))
        scores = np.zeros(masks.shape)
        scores[:, :52] = (np.arange(52) % 13 + {noise}) * (1 - observations[:, 52:104])
        scores[:, 52:104], scores[:, 105] = 100, 1
        return scores
"""


def play(first, second="simple", games=12, seconds=float("inf"), **limits):
    pair = tuple(Contestant(bot) if isinstance(bot, str) else bot for bot in (first, second))
    return blocks.play_block(Terms(pair, RULES, SEED, Limits(**limits)), range(1, games + 1), seconds=seconds)


def alone(bot):
    return replace(bot, parameters={"tables": 1})


def printed(played):
    return "".join(text for game in played.games for _, _, text in game.logs[0])


@pytest.fixture
def sittings(monkeypatch):
    seen, play_games = [], MultiTableReferee.play_games
    monkeypatch.setattr(
        MultiTableReferee,
        "play_games",
        lambda referee, numbers: seen.append([*numbers]) or play_games(referee, numbers),
    )
    return seen


@pytest.mark.parametrize(
    ("top", "chance"),
    [
        ("from random import gauss, random\nimport numpy.random as rng", "random() + gauss(0, 1) + rng.normal()"),
        ("", "self.random.random() + (view.turn > 4 and __import__('random').random())"),
        ("import numpy as np", "self.random.random() + (view.turn > 4 and np.random.normal())"),
        ("", f"self.random.random() + (self.seed not in {FIRST_GAMES} and __import__('numpy').random.normal())"),
    ],
    ids=["imported at the top", "random in mid-game", "numpy.random in mid-game", "NumPy with several games in play"],
)
def test_a_bot_that_keeps_nothing_gets_the_same_games_and_logs_either_way(contestant, sittings, top, chance):
    first = f"print(view.turn, chance := {chance})\nif chance > 1.2:\n    return True"
    bot = contestant(source(first, top, f"{MANY}def end_hand(self, result):\n    print(result.points)"))
    together = play(bot, bot)
    assert sittings == [[1], [3, 5, 7, 9], [11], [2], [4, 6, 8, 10], [12]]
    assert together == play(bot, alone(bot))
    assert {len(numbers) for numbers in sittings[6:]} == {1}
    assert printed(together)
    assert not any(game.forfeit for game in together.games)


def test_a_module_that_is_first_imported_with_several_games_in_play_gets_each_tables_own_numbers(contestant, sittings):
    first = f"if self.seed not in {FIRST_GAMES} and view.turn > 4:\n    import dice\n    print(dice.roll())"
    files = {"bot.py": source(first, more=MANY), "dice.py": "from random import random as roll"}
    bot = contestant(zipped(files), "bot.zip")
    together = play(bot)
    assert [3, 5, 7, 9] in sittings
    assert len(set(printed(together).split())) > 20
    assert together == play(alone(bot))


@pytest.mark.parametrize(
    "noise",
    [
        "0",
        "5 * self.random.random() + 5 * random.random()",
        "9 * np.random.rand(len(masks), 52)",
        f"(self.seed not in {FIRST_GAMES} and 9 * np.random.rand(len(masks), 52))",
    ],
    ids=["none", "Python's", "NumPy's", "NumPy's, first used in a batch"],
)
def test_a_policy_gets_its_views_as_one_batch_and_plays_the_same_games(contestant, sittings, noise):
    bot = contestant(POLICY.format(noise=noise))
    together, apart = play(bot, games=10), play(alone(bot), games=10)
    assert [game.moves for game in together.games] == [game.moves for game in apart.games]
    assert not any(game.forfeit for game in together.games)
    assert [3, 5, 7, 9] in sittings
    assert "rows 4" in printed(together)


@pytest.mark.parametrize(
    ("fault", "reason"), [("1 / 0", "ZeroDivisionError"), ("return view.taken or 'AS'", "illegal")]
)
def test_a_fault_forfeits_every_game_in_play_and_counts_once(contestant, fault, reason):
    more = f"""{MANY}
def discard(self, view):
    if self.seed == {SEED.for_bot(5, 0)}:
        {fault}
    return best_discard(view.hand, keep=view.taken)
"""
    played = play(contestant(source(more=more)))
    report = Report(["a", "b"], Terms((Contestant("simple"),) * 2, RULES, SEED), None)
    report.add(played)
    assert ([each["game"] for each in report.faults], report.forfeits[0]) == ([5], 4)
    forfeits = {game.number: game.forfeit for game in played.games if game.forfeit}
    assert sorted(forfeits) == [3, 5, 7, 9]
    assert played.gave_up is None
    assert reason in forfeits.pop(5).reason
    assert all(forfeit.seat == 0 and "faulted in game 5" in forfeit.reason for forfeit in forfeits.values())
    assert ("Traceback" in str(played.games[4].logs)) == (fault == "1 / 0")


def test_a_bot_that_always_faults_gives_up_after_three_games(contestant, sittings):
    assert play(contestant(source("1 / 0", more=MANY))).gave_up == 0
    assert sittings == [[1], [3], [5]]


def test_a_bot_that_needs_much_of_its_clock_plays_one_game_at_a_time(contestant, sittings):
    slow = f"{MANY}def start_hand(self, view):\n    while view.time_left > 0.3:\n        pass"
    assert not any(game.forfeit for game in play(contestant(source(more=slow)), games=6, cpu_seconds=0.45).games)
    assert {len(numbers) for numbers in sittings} == {1}


def test_games_played_at_once_cannot_outlast_their_pooled_clock(contestant):
    first = f"while self.seed == {SEED.for_bot(3, 0)} and view.time_left > -5:\n    pass"
    pair = contestant(source(first, more=MANY)), Contestant("simple")
    with MultiTableReferee(Terms(pair, RULES, SEED, Limits(cpu_seconds=0.3))) as referee:
        referee.play_games([1])
        games = referee.play_games([3, 5])
    assert [game.number for game in games] == [3, 5]
    assert all("0.6 CPU seconds that it has for 2 games played at once" in game.forfeit.reason for game in games)


def test_a_block_that_is_out_of_time_seats_no_more(contestant):
    assert len(play(contestant(source(more=MANY)), seconds=0).games) == 2


def test_an_attribute_that_only_happens_to_be_called_tables_opts_into_nothing(contestant, sittings):
    play(contestant(source(more="tables = {'runs': []}")), games=6)
    assert {len(numbers) for numbers in sittings} == {1}


def test_a_trial_finds_a_bot_whose_games_share_their_state(contestant):
    more = f"{MANY}def start_hand(self, view):\n    Mine.upcard = view.upcard"
    trial = trials.try_out(contestant(source("assert Mine.upcard == view.upcard", more=more)), Rules(), Limits(), bool)
    assert "two games at once" in trial.problem
