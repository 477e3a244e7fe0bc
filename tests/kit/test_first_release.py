"""Bots written for the first release, which had the kit under other names."""

import subprocess
import sys

import pytest

from tests.kit.sources import source, zipped
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS

OLD_IMPORTS = """
import games.gin.melds, bots.kit, upcard_kit
from games.gin import cards, scoring
from games.gin.hand import Hand
from bots.house import house_bot
from bots.house.simple import Simple
from bots.kit.search import deal_unseen
assert Hand is bots.kit.Hand is upcard_kit.Hand and house_bot("simple") is Simple
assert games.gin.melds.least_deadwood(cards.mask_of(cards.parse_cards("AS 2S 3S KD"))) == 10
"""
OLD_BOT = source().replace("upcard_kit", "bots.kit")
UPLOADS = {
    "every old name": {"bot.py": OLD_BOT + OLD_IMPORTS},
    "a file called bots.py": {"bots.py": OLD_BOT},
    "a file called games.py": {"games.py": OLD_BOT + OLD_IMPORTS},
    "in a folder called bots": {"bots/__init__.py": "", "bots/mine.py": OLD_BOT, "games/notes.txt": ""},
    "its own packages": {
        "bot.py": source(top="from games.gin import OWN\nfrom bots.kit import ALSO\nimport bots\nbots.OWN"),
        "games/gin/__init__.py": "OWN = 1",
        "bots/__init__.py": "OWN = 1",
        "bots/kit.py": "ALSO = 1",
    },
    "its own module beside the old names": {
        "bot.py": OLD_BOT + OLD_IMPORTS + "from games import OWN",
        "games.py": "OWN = 1",
    },
}


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("upload", UPLOADS)
def test_it_plays_in_the_sandbox(contestant, upload):
    assert try_out(contestant(zipped(UPLOADS[upload]), "bot.zip"), PRESETS["classic"], Limits(), bool).problem == ""


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True).stderr


def test_the_old_names_work_in_plain_python_beside_the_site(tmp_path):
    assert python(f"{OLD_IMPORTS}\nimport sys; assert 'django' not in sys.modules", tmp_path) == ""


def test_a_project_with_packages_of_those_names_can_use_the_kit(tmp_path):
    for name in ("bots", "games"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("from upcard_kit import Bot")
    assert python("import upcard_kit.arena.referee, bots, games; assert bots.Bot is games.Bot", tmp_path) == ""
