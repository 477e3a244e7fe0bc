import ast
import json
import re
import subprocess
import sys

import pytest

from upcard_kit import Game
from upcard_kit.house import next_move
from upcard_kit.review.decisions import CLOSE, judge
from upcard_kit.review.pytest_files import mistake_as_test

RECKLESS = """\
from upcard_kit import Bot, deadwood

class Reckless(Bot):
    reckless = False

    def __init__(self):
        assert self.reckless
        open("data.txt").close()

    def take_discard(self, view):
        return False

    def discard(self, view):
        return max(view.hand, key=lambda card: deadwood([each for each in view.hand if each != card]))
"""


def test_the_command_tells_a_poor_player_from_a_good_one(tmp_path):
    def upcard(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "upcard_kit", *arguments], cwd=tmp_path, capture_output=True
        ).stdout

    upcard("duel", "house:random", "house:orca", "--games=2", "--seed=1", "--save=match.jsonl")
    poor, good = json.loads(upcard("review", "match.jsonl", "--games=1", "--json"))["players"]
    assert poor["loss_a_hand"] > 0.05
    assert good["loss_a_hand"] < 0.002
    assert good["costliest"] == []
    costs = [each["cost"] for each in poor["costliest"]]
    assert costs == sorted(costs, reverse=True) != []
    assert "position(" in poor["costliest"][0]["test"]


def run(folder, *arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True)


def review(folder, *arguments, file="match.jsonl"):
    return run(folder, "upcard_kit", "review", file, "--games=1", "--tests", *arguments)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with a bot that breaks its melds, and a match in which it played second."""
    folder = tmp_path_factory.mktemp("played")
    (folder / "my-bot").mkdir()
    (folder / "my-bot/data.txt").touch()
    (folder / "my-bot/bot.py").write_text(RECKLESS)
    sides = ("house:simple", "my-bot,reckless=true", "--in-process", "--set=gin_bonus=7")
    run(folder, "upcard_kit", "duel", *sides, "--games=2", "--seed=1", "--save=match.jsonl")
    return folder


def renamed(played, *names):
    heading, *lines = (played / "match.jsonl").read_text().splitlines()
    (played / "renamed.jsonl").write_text("\n".join([json.dumps(json.loads(heading) | {"bots": names}), *lines]))
    return "renamed.jsonl"


@pytest.mark.parametrize(("flags", "outcome"), [([], "9 failed"), (["--bot=house:orca", "--player=2"], "9 passed")])
def test_pytest_runs_the_tests_which_fail_for_the_bot_that_erred(played, monkeypatch, flags, outcome):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    done = review(played, *flags)
    (played / "test_x.py").write_text(done.stdout)
    said = run(played, "pytest", "-q", "--tb=line", "test_x.py").stdout
    assert "9 tests from the mistakes of my-bot,reckless=true." in done.stderr
    assert said.splitlines()[-1].startswith(f"{outcome} in")
    assert "Error" not in said.replace("AssertionError", "")


def test_the_tests_are_of_one_players_mistakes(played):
    [player] = json.loads(review(played, "--json", "--player=my-bot").stdout)["players"]
    tested = re.findall(r"def test_game_1_hand_(\d+)_move_(\d+)", review(played).stdout)
    assert player["name"] == "my-bot,reckless=true"
    assert tested == [(str(each["hand"]), str(each["move"])) for each in player["costliest"]] != []
    assert "def test_" not in review(played, "--player=simple").stdout


def test_a_name_in_the_match_file_cannot_add_code(played):
    code = review(played, file=renamed(played, "x\nraise SystemExit\r1/0\0", "my-bot")).stdout
    kinds = [type(node).__name__ for node in ast.parse(code).body]
    assert kinds == ["Expr", "ImportFrom", "Assign", *["FunctionDef"] * 9]


@pytest.mark.parametrize(
    ("names", "flags", "cause"),
    [
        (["simple v1", "gone v2"], [], "no Python bot gone v2 here"),
        (["house:random", "cmd:./bot"], [], "with --bot PATH"),
        (["a", "b"], ["--player=c"], "Give 1 for a, or 2 for b."),
    ],
)
def test_tests_that_could_not_run_are_not_written(played, names, flags, cause):
    done = review(played, *flags, file=renamed(played, *names))
    assert done.returncode == 2
    assert cause in done.stderr
    assert done.stdout == ""


def test_a_test_accepts_exactly_the_moves_that_are_close_calls():
    game, several = Game(seed="close"), 0
    while not (hand := game.hand).over:
        view = game.view(hand.to_move)
        close = {str(move) for move in hand.legal_moves() if judge(view, move).cost < CLOSE}
        assert set(re.findall(r'"(.+?)"', mistake_as_test(view, "it").splitlines()[-1])) == close
        several += len(close) > 1
        game.play(next_move("simple", hand))
    assert several
