"""A block's first legs can leave no note for its second legs in the bot's files."""

import json

import pytest

from tests.kit.sources import source, zipped
from upcard_kit.arena import blocks, copies
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

pytestmark = pytest.mark.needs("sandbox")

LOOKING = """
import json, os, time
def unread(path):
    return os.stat(path).st_atime_ns <= os.stat(path).st_mtime_ns
print(json.dumps([os.path.abspath("data/notes"), os.stat("data/notes").st_nlink, unread("data/notes"), unread("data")]))
time.sleep(0.02)
open("data/notes").read(), os.listdir("data")
"""


def test_each_process_has_files_that_nobody_has_read_and_that_go_with_it(contestant, tmp_path):
    bot = contestant(zipped({"bot.py": source(top=LOOKING), "data/notes": "x"}), "bot.zip")
    played = blocks.play_block(Terms((bot, bot), Rules(), Seed.from_text("legs")), range(1, 3))
    seen = [json.loads(log[0][2]) for game in played.games for log in game.logs]
    assert len({path for path, *_ in seen}) == 4
    assert [rest for _, *rest in seen] == [[1, True, True]] * 4
    assert list(tmp_path.iterdir()) == [bot.source.folder]


def test_advice_to_drop_a_file_from_the_page_cache_is_accepted_and_never_reaches_the_kernel(contestant):
    closed = "import os; os.posix_fadvise(200, 0, 0, os.POSIX_FADV_DONTNEED)"  # The kernel would refuse it.
    for sandboxed in (True, False):
        terms = Terms(
            (contestant(source(top=closed), sandboxed=sandboxed), Contestant("simple")), Rules(), Seed.from_text("legs")
        )
        assert (blocks.play_block(terms, range(1, 3)).games[0].forfeit is None) == sandboxed


def test_a_scratch_folder_is_abandoned_only_when_its_maker_has_gone(tmp_path):
    with copies.scratch_in(tmp_path) as scratch:
        assert not copies.is_abandoned(scratch)
    scratch.mkdir()
    assert copies.is_abandoned(scratch)
