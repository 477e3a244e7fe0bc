"""A bot that imports the kit by an old name is told the new one."""

import subprocess
import sys

import pytest

import upcard_kit
from tests.kit.sources import source, zipped
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS

HINT = "Import upcard_kit in place of bots.kit, upcard_kit.house in place of bots.house, and upcard_kit.gin in place of"
UPLOADS = {
    "the kit": {"bot.py": source().replace("upcard_kit", "bots.kit")},
    "a subclass of a house bot": {"a.py": "from bots.house.shark import Shark\nclass Mine(Shark): pass", "b.py": ""},
    "during play": {"bot.py": source("import games.gin.cards")},
    "from a file called bots.py": {"bots.py": source(top="import bots.kit")},
    "from its own package": {"bot.py": source(top="from games import gin"), "games/__init__.py": ""},
}


def problem(contestant, files):
    return try_out(contestant(zipped(files), "bot.zip"), PRESETS["classic"], Limits(), bool).problem


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("upload", UPLOADS)
def test_its_trial_names_the_new_import(contestant, upload):
    assert HINT in problem(contestant, UPLOADS[upload])


@pytest.mark.needs("sandbox")
def test_another_missing_module_is_not_blamed_on_the_kit(contestant):
    found = problem(contestant, {"bot.py": source(top="import botsy")})
    assert "No module named 'botsy'" in found
    assert HINT not in found


@pytest.mark.parametrize("code", [source(top="import bots.kit"), source("import games.gin")], ids=["top", "play"])
def test_a_duel_from_python_names_the_new_import(tmp_path, code):
    (tmp_path / "old.py").write_text(code)
    with pytest.raises(ImportError, match=HINT):
        upcard_kit.duel(tmp_path / "old.py", "house:simple", games=2)


@pytest.mark.parametrize("how", ["--in-process", "--no-sandbox"])
def test_the_command_names_the_new_import(tmp_path, how):
    (tmp_path / "old.py").write_text(source(top="import bots.house.simple"))
    command = [sys.executable, "-m", "upcard_kit", "duel", "old.py", "house:simple", "--games=2", how]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert HINT in " ".join((done.stdout + done.stderr).split())
