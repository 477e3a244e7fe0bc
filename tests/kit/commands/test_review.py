import json
import subprocess
import sys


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
