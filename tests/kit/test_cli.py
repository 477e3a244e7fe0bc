import json
import subprocess
import sys

import pytest

from tests.kit.sources import source
from tests.support.site import CHECKOUT, environment, upcard


@pytest.fixture
def run(tmp_path):
    yield lambda *arguments: upcard(*arguments, env=environment(tmp_path / "data"))
    assert not (tmp_path / "data").exists()


def test_they_do_not_import_django():
    code = "import sys, upcard.cli, upcard_kit.cli as c; [__import__(f'upcard_kit.commands.{n}') for n in c.COMMANDS]"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; print('django' in sys.modules)"], cwd=CHECKOUT, capture_output=True
    )
    assert done.stdout == b"False\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_judge_answers_each_line_and_puts_an_error_in_a_bad_ones_place(run, tmp_path, encoding):
    lines = [
        '{"cards": ["10d", "J♦", "QD", "2s"]}',
        "",
        "nonsense",
        '{"hands": [{"knocker": 1, "knocker_deadwood": 0, "defender_deadwood": 5}]}',
    ]
    (tmp_path / "in").write_bytes("\r\n".join(lines).encode(encoding))
    done = run("judge", tmp_path / "in", "--set", "gin_bonus=20")
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert first["deadwood"] == 2
    assert third["totals"] == [0, 25]
    assert third["winner"] is None
    assert second["error"].startswith("Line 3: This is not JSON")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["judge", "absent.jsonl"], "cannot be read"),
        (["judge", "-", "--rules", "poker"], "The presets are"),
        (["duel", "house:simple", "house:whale"], "The house bots are"),
        (["duel", "simple", "house:simple"], "write house:simple"),
        (["duel", "house:simple", "house:simple", "--games", "7"], "must be even"),
        (["submit", "bot.py"], "--server"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(run, arguments, cause):
    done = run(*arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.needs("sandbox")
def test_a_new_bot_duels_and_is_never_written_over(run, tmp_path):
    assert run("new_bot", tmp_path / "mine").returncode == 0
    assert "already there" in run("new_bot", tmp_path / "mine.py").stderr
    result = json.loads(run("duel", tmp_path / "mine.py", "house:random", "--games", 4, "--seed", 1, "--json").stdout)
    assert result["games"] == 4
    assert result["wins"] == [4, 0]
    assert result["faults"] == []
    assert sum(result["outcomes"].values()) == result["hands"]


@pytest.mark.needs("sandbox")
def test_a_bots_log_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "bot.py").write_text(source(r"print('\x1b[2Jwiped'); 1 / 0"))
    done = run("duel", tmp_path / "bot.py", "house:simple", "--games", 2, "--seed", 1, "--log")
    assert r"\x1b[2Jwiped" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_sprt_stops_when_the_answer_is_clear(run):
    result = json.loads(run("duel", "house:simple", "house:patient", "--sprt", "--seed", 1, "--json").stdout)
    assert result["verdict"] == "worse"
    assert result["games"] <= 500
    assert result["win_rate"]["low"] < result["win_rate"]["value"] < result["win_rate"]["high"] < 0.5
    fixed = run("duel", "house:simple", "house:patient", "--games", result["games"], "--seed", 1, "--json")
    assert result["win_rate"]["low"] < json.loads(fixed.stdout)["win_rate"]["low"]


def test_a_saved_match_is_judged_and_verified_and_any_tampering_is_found(run, tmp_path):
    saved = tmp_path / "match.jsonl"
    run("duel", "house:simple", "house:patient", "--games", 4, "--seed", 1, "--rules", "traditional", "--save", saved)
    lines = [json.loads(line) for line in saved.read_text().splitlines()]
    judged = [json.loads(line) for line in run("judge", saved).stdout.splitlines()]
    assert sum("points" in line for line in lines) >= 20
    assert [line.get("points") for line in judged] == [line.get("points") for line in lines]
    assert run("verify", saved, "--hash", lines[0]["seed_hash"]).stdout.startswith("Verified: 4 games")
    assert "not the one published" in run("verify", saved, "--hash", "0" * 64).stdout

    stock = lines[1]["stock"]
    for tampered, cause in [
        ([lines[0], {**lines[1], "stock": [*stock[:-2], stock[-1], stock[-2]]}, *lines[2:]], "not the deal"),
        ([lines[0], {**lines[1], "points": 999}, *lines[2:]], "replays to"),
        ([*lines[:-1], {**lines[-1], "totals": [1, 2]}], "adds up to"),
        ([line for line in lines if line.get("game") != 4], "promises 4 games"),
    ]:
        saved.write_text("\n".join(map(json.dumps, tampered)))
        done = run("verify", saved)
        assert done.returncode == 1
        assert cause in done.stdout
