import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit.sources import FORGETFUL, PROGRAMS, source
from upcard_kit import DECK, Game, Move, duel, position
from upcard_kit.arena import protocol
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.bot import BotError
from upcard_kit.gin.notation import read_move
from upcard_kit.house import next_move
from upcard_kit.workbench.parameters import split_parameters


@pytest.fixture
def upcard(tmp_path):
    command = [sys.executable, "-m", "upcard_kit"]
    return lambda *words: subprocess.run([*command, *words], cwd=tmp_path, capture_output=True, text=True)


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "bot.sh").write_text(f"#!/bin/sh\ntouch started\n{FORGETFUL}\n")
    path.chmod(0o755)
    return path


def test_a_shell_script_plays_a_duel_on_several_cores(upcard, script):
    done = upcard(
        "duel", "cmd:./bot.sh", "house:simple", "--no-sandbox", "--games=4", "--block=2", "--jobs=2", "--json"
    )
    result = json.loads(done.stdout)
    assert result["games"] == 4
    assert result["faults"] == []


def test_the_hint_for_a_script_can_be_pasted_whatever_its_name(upcard, script):
    script.rename(script.with_name("my bot.sh"))
    hint = upcard("duel", "my bot.sh", "house:simple").stderr.partition("write ")[2].partition(" and add")[0]
    assert upcard("duel", *shlex.split(hint), "house:simple", "--no-sandbox", "--games=2").returncode == 0


@pytest.mark.needs("cc")
def test_a_dynamic_executable_plays_a_gauntlet(upcard, tmp_path):
    subprocess.run(["cc", PROGRAMS / "plain.c", "-o", tmp_path / "plain"], check=True)
    assert "write cmd:" in upcard("duel", "plain", "house:simple", "--no-sandbox").stderr
    done = upcard("gauntlet", "cmd:./plain", "house:simple", "--no-sandbox", "--games=2", "--seed=1", "--json")
    [match] = json.loads(done.stdout)["matches"]
    assert match["wins"] == [0, 2]
    assert match["faults"] == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["duel", "cmd:./bot.sh", "house:simple"], "Add --no-sandbox"),
        (["duel", "cmd:./bot.sh", "house:simple", "--in-process"], "Add --no-sandbox"),
        (["gauntlet", "house:simple", "cmd:./bot.sh,depth=1"], "Add --no-sandbox"),
    ],
)
def test_a_command_line_is_never_started_unasked(upcard, script, words, cause):
    done = upcard(*words)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not script.with_name("started").exists()


@pytest.mark.parametrize("entry", ["", "cmd:./bot.sh"])
def test_an_upload_is_never_taken_for_a_command_line(script, entry):
    with pytest.raises(PackageError, match="There is no bot here"):
        pack(Upload("cmd:bot.sh", script.read_bytes()), entry)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "needs a command"),
        ("./absent", "There is no program ./absent"),
        ("./notes", "chmod"),
        ("bot.sh", "write ./bot.sh"),
        ("./bot.sh 'open", "no closing quotation"),
        ("./bot.sh | tee log", "needs a shell"),
        ("DEPTH=3 ./bot.sh", "needs a shell"),
    ],
)
def test_a_bad_command_line_is_explained(script, monkeypatch, line, cause):
    monkeypatch.chdir(script.parent)
    Path("notes").touch()
    with pytest.raises(BotError, match=cause):
        duel(f"cmd:{line}", "house:simple")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("cmd:./bot -x,depth=3,style=bold", ("cmd:./bot -x", {"depth": 3, "style": "bold"})),
        ("cmd:./bot --set a=1,b=2 -x", ("cmd:./bot --set a=1,b=2 -x", {})),
        ("cmd:./bot --set 'a=1,b=2'", ("cmd:./bot --set 'a=1,b=2'", {})),
    ],
)
def test_parameters_are_told_from_a_commands_arguments(name, parts):
    assert split_parameters(name) == parts


def test_every_question_at_every_table_carries_a_true_view(tmp_path):
    result = duel(f'cmd:"{FORGETFUL} {tmp_path}/asked"', "house:simple", games=8, seed=1, rules="eaai")
    questions = [json.loads(line) for line in (tmp_path / "asked").read_text().splitlines()]
    assert result.faults == []
    assert {question["type"] for question in questions} == {"offer", "draw", "discard"}
    assert any(question["view"]["scores"][1] for question in questions)
    for told in (question["view"] for question in questions[::10]):
        history = [f"{move['do']} {move.get('card', '')}" for move in told["history"]]
        given = {name: told[name] for name in ("hand", "drawn", "taken", "upcard", "scores")}
        view = position(**given, history=history, rules="eaai")
        assert told["discard_pile"] == [card.text for card in view.discard_pile]
        assert told["stock_count"] == view.stock_count
        assert told["is_dealer"] == view.is_dealer


def test_a_view_places_no_hidden_card():
    game = Game(seed="hidden")
    while not (hand := game.hand).over:
        told = json.loads(protocol.with_view(protocol.SYNC, hand, (0, 0), 1))["view"]
        assert [read_move(move) for move in told["legal_moves"]] == hand.legal_moves()
        shown = {play.card for play in hand.history}
        hidden = {card.text for card in (*hand.stock, *hand.cards(1 - hand.to_move)) if card not in shown}
        assert told.pop("unseen") == [card.text for card in DECK if card.text in hidden]
        assert not [text for text in hidden if f'"{text}"' in json.dumps(told)]
        game.play(Move("take") if not hand.log else next_move("simple", hand))


@pytest.mark.needs("sandbox")
def test_a_missing_package_names_the_setting(upcard, tmp_path):
    (tmp_path / "bot.py").write_text(source(top="import rich"))
    said = upcard("duel", "bot.py", "house:simple", "--games=2").stdout
    assert "UPCARD_BOT_PACKAGES" in said
    assert "Bots page" not in said


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("bot.py,cation=1", "bot.py,cation=1: Mine has no parameter cation. It has caution."),
        ("bot.py,caution=0,5", "Mine's parameter caution is a number, not '0,5'."),
        ("house:simple,cation=1", "Simple has no parameter cation."),
        (f"cmd:{FORGETFUL},dept=1", "no parameter dept. It has depth."),
    ],
)
def test_a_mistyped_parameter_stops_a_gauntlet_before_it_plays(upcard, tmp_path, bot, cause):
    (tmp_path / "bot.py").write_text(source(more="caution = 0"))
    done = upcard("gauntlet", "house:random", "bot.py,caution=2", bot, *["--no-sandbox"] * bot.startswith("cmd:"))
    assert done.returncode == 2
    assert cause in done.stderr
    assert "matches of" not in done.stderr
