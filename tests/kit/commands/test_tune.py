import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.support.commands import kit_command
from upcard_kit.arena.tuning import Range, Spsa

PLANTED = """\
from upcard_kit import Bot, best_discard, can_meld


class Planted(Bot):
    caution, risk, idle = 0, 0.9, 1

    def take_discard(self, view):
        return can_meld(view.top_discard, view.hand)

    def discard(self, view):
        if self.random.random() < abs(self.caution - 6) / 12 + abs(self.risk - 0.3) / 2:
            return self.random.choice([card for card in view.hand if card != view.taken])
        return best_discard(view.hand, keep=view.taken)
"""
QUICK = ["--against=house:simple", "--seed=1", "--set=target=40"]


@pytest.fixture(autouse=True)
def planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(PLANTED)


def tune(*arguments):
    return json.loads(kit_command("tune", *arguments, *QUICK, "--json").out)


def test_it_finds_a_planted_optimum_within_its_budget():
    result = tune("bot.py", "caution=0..8", "risk=0.0..1.0", "--games=1500", "--in-process")
    assert result["best"]["caution"] == 6
    assert result["best"]["risk"] == pytest.approx(0.3, abs=0.12)
    assert result["better"] is True
    assert result["confirmation"]["gain"]["low"] > 0.2
    assert 1490 <= result["games"] <= 1500


def test_it_claims_no_gain_from_a_parameter_that_does_nothing():
    done = kit_command("tune", "bot.py,caution=6,risk=0.3", "idle=0..100", "--games=200", "--in-process", *QUICK)
    assert "No gain is shown" in done.out
    assert "+0.0%" in done.out
    assert "upcard submit" not in done.out


def test_it_says_when_the_starting_values_were_better():
    result = tune("bot.py,caution=6,risk=0.3", "caution=0..1", "--games=300", "--in-process")
    assert result["verdict"] == "worse"
    assert result["better"] is False
    assert result["bot"] == f"bot.py,caution={result['best']['caution']},risk=0.3"


@pytest.mark.parametrize("optimum", [0, 3, 7, 8])
def test_the_search_finds_a_whole_number_through_noise_even_at_an_end(optimum):
    random = Random(optimum)
    search = Spsa({"n": Range(0, 8)}, {}, 60, random)
    for _ in range(60):
        plus, minus = search.ask()
        search.tell(abs(minus["n"] - optimum) - abs(plus["n"] - optimum) + random.gauss(0, 1))
    assert search.best == {"n": optimum}


def test_the_search_leaves_a_plateau():
    search = Spsa({"n": Range(0, 8)}, {}, 40, Random(1))
    for _ in range(40):
        plus, minus = search.ask()
        search.tell((plus["n"] >= 7) - (minus["n"] >= 7))
    assert search.best["n"] >= 7


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_a_seed_gives_the_same_result_on_any_number_of_cores():
    one, several = (tune("bot.py", "risk=0.0..1.0", "--games=36", f"--jobs={jobs}") for jobs in (1, 3))
    assert one == several


@pytest.mark.needs("sandbox")
def test_a_mistyped_parameter_stops_it():
    done = kit_command("tune", "bot.py", "cation=0..8", "--jobs=1", *QUICK)
    assert done.status == 2
    assert "no parameter cation" in done.err


@pytest.mark.needs("sandbox")
def test_a_bot_that_only_crashes_stops_it():
    Path("bot.py").write_text(PLANTED.replace("/ 12", "/ 0"))
    done = kit_command("tune", "bot.py", "caution=0..8", "--games=20", "--jobs=1", *QUICK)
    assert done.status == 2
    assert "ZeroDivisionError" in done.err


@pytest.mark.parametrize(
    ("ranges", "cause"),
    [
        (["caution=3"], "is not a range"),
        (["caution=8..0"], "from a lower number to a higher"),
        (["risk=0..inf"], "is not a range"),
        (["risk=0..1", "risk=0..2"], "risk has two ranges"),
    ],
)
def test_a_bad_range_is_explained(ranges, cause):
    assert cause in kit_command("tune", "bot.py", *ranges).err


def test_ctrl_c_before_any_result_reports_no_values_as_found(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("upcard_kit.arena.blocks.play_block", interrupt)
    done = kit_command("tune", "bot.py", "caution=0..8", "--in-process", *QUICK)
    assert done.status == 130
    assert done.out == "Stopped before the first games had ended, so nothing was found.\n"


@pytest.mark.needs("sandbox")
def test_ctrl_c_gives_the_best_so_far_and_claims_nothing():
    command = [sys.executable, "-m", "upcard_kit", "tune", "bot.py", "caution=0..8", "--jobs=2", "--json", *QUICK]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        next(line for line in process.stderr if "of 3,000 games" in line)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "Traceback" not in err
    assert json.loads(out)["verdict"] == "unconfirmed"
    assert json.loads(out)["best"]["caution"] in range(9)
