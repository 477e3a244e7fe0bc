import json
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from tests.kit.sources import source
from upcard_kit import Bot, duel
from upcard_kit.bot import BotError
from upcard_kit.house import shark
from upcard_kit.house.simple import Simple

LEARNS = source(
    more="""
    caution = 0
    def start_hand(self, view): self.upcard = view.upcard
    def end_hand(self, result): self.caution += result.winner == 1
    def knock(self, view): return deadwood(view.hand) <= (10 - self.caution - self.random.randrange(3)) % 11
    """,
)
HIDE_UNIX = """
import os, select, signal, sys
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "termios", "landlock", "pyseccomp"]))
for module, names in [(os, "fork killpg sched_getaffinity sched_setaffinity O_ACCMODE getuid sysconf"),
                      (select, "poll epoll POLLIN POLLOUT"), (signal, "SIGKILL SIGPROF SIGSTOP setitimer")]:
    for name in names.split():
        delattr(module, name)
import asyncio, concurrent.futures.process, ctypes, multiprocessing.popen_spawn_posix, numpy, sysconfig, tempfile
sysconfig.get_config_vars()  # The standard library is loaded first, as it would look for the real Windows.
sys.platform = "win32"
"""


@pytest.fixture
def run(tmp_path):
    def command(*arguments, before="", **options):
        code = f"{before}\nimport sys, upcard_kit.cli; sys.exit(upcard_kit.cli.main())"
        line = [sys.executable, "-c", code, *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=180, **options)

    (tmp_path / "mine.py").write_text(LEARNS)
    return command


def timeless(result):
    return {**result, "seconds": 0, "bots": 0}


@pytest.mark.needs("sandbox")
def test_a_duel_in_this_process_is_the_sandboxed_one(run, tmp_path):
    flags = ["--games=20", "--seed=a", "--json"]
    sandboxed, here = (
        json.loads(run("duel", "mine.py", "house:simple", *flags, *more).stdout) for more in ([], ["--in-process"])
    )
    result = duel(tmp_path / "mine.py", "house:simple", games=20, seed="a")
    assert timeless(result) == timeless(here) == timeless(sandboxed)
    assert (result.games, result.win_rate.value) == (20, result.wins[0] / 20)
    assert [sum(result.won_by[way]) for way in ("knock", "gin")] == [result.outcomes.knock, result.outcomes.gin]


def test_what_a_class_raises_reaches_its_author_with_its_traceback():
    class Broken(Simple):
        def knock(self, view):
            return 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        duel(Broken, Simple, games=2)
    assert traceback.extract_tb(raised.tb)[-1].name == "knock"
    with pytest.raises(BotError, match="not an instance"):
        duel(Simple(), Simple)


def test_a_breakpoint_stops_in_the_authors_own_file(run, tmp_path):
    (tmp_path / "stops.py").write_text(source("if not hasattr(Mine, 'once'): Mine.once = breakpoint()"))
    done = run(
        "duel", "stops.py", "house:simple", "--games=2", "--seed=1", "--in-process", input="p len(view.hand) * 111\nc\n"
    )
    assert done.returncode == 0
    assert f"{tmp_path / 'stops.py'}(" in done.stdout
    assert "1110" in done.stdout
    assert "forfeited" not in done.stdout


def test_quitting_the_debugger_prints_no_traceback(run, tmp_path):
    (tmp_path / "stops.py").write_text(source("breakpoint()"))
    done = run("duel", "stops.py", "house:simple", "--games=2", "--seed=1", "--in-process", input="q\n")
    assert done.returncode == 130
    assert "Traceback" not in done.stderr


def test_two_versions_keep_their_own_modules_and_data(tmp_path):
    for name, limit in (("old", 0), ("new", 10)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "limit.txt").write_text(str(limit))
        (tmp_path / name / "habits.py").write_text("LIMIT = int(open('limit.txt').read())")
        knock = "def knock(self, view): return deadwood(view.hand) <= LIMIT"
        (tmp_path / name / "bot.py").write_text(source(top="from habits import LIMIT", more=knock))
    knocks = duel(tmp_path / "old", tmp_path / "new", games=6, seed=1).won_by.knock
    assert knocks[0] == 0 < knocks[1]


def test_python_bots_play_where_unix_is_missing(run):
    done = run("duel", "mine.py", "house:shark", "--games=2", "--seed=1", "--in-process", before=HIDE_UNIX)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    assert "mine.py won" in done.stdout
    assert "--in-process" in run("duel", "mine.py", "house:shark", before=HIDE_UNIX).stderr


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_a_gauntlet_ranks_variants_and_names_a_renamed_copy(run, tmp_path):
    (tmp_path / "fish.py").write_text(Path(shark.__file__).read_text().replace("Shark", "Fish"))
    bots = ["fish.py", "mine.py", "mine.py,caution=5", "house:random"]
    done = run("gauntlet", *bots, "--games=6", "--block=2", "--jobs=1", "--seed=g", "--json")
    result = json.loads(done.stdout)
    assert (len(result["matches"]), result["ranking"][-1]["bot"], result["crosstable"][-1]) == (
        6,
        bots[-1],
        [0, 0, 0, None],
    )
    assert {"bots": ["fish.py", "house:shark"], "agreement": 1} in result["alike"]
    assert not any("fish.py" in pair["bots"] and "mine.py" in pair["bots"] for pair in result["alike"])
    assert timeless(result["matches"][4]) != timeless(result["matches"][5])
    assert "2 of 36 games" in done.stderr


@pytest.mark.parametrize(("options", "independent"), [([], True), (["--duplicate-deals"], False)])
def test_a_gauntlet_deals_independently_unless_told_not_to(run, options, independent):
    done = run("gauntlet", "house:random", "house:simple", "--games=2", "--jobs=1", "--json", *options)
    assert json.loads(done.stdout)["matches"][0]["independent_deals"] is independent


def test_the_first_bot_alone_can_run_the_gauntlet(run):
    printed = run(
        "gauntlet", "house:random", "house:simple", "house:patient", "--first-only", "--games=2", "--seed=1"
    ).stdout
    assert printed.splitlines()[3].split()[1:2] + printed.splitlines()[3].split()[-4:] == [
        "house:random",
        "4",
        "0%",
        "0%",
        "·",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["duel", "mine.py,cation=1", "house:simple", "--in-process"], "no parameter cation. It has caution"),
        (["duel", "house:simple", "house:simple", "--margin=0.03"], "percentage"),
        (["gauntlet", "house:simple"], "from 2 to"),
        (["replay", "mine.py"], "Line 1: This is not JSON"),
    ],
)
def test_a_mistake_is_named(run, arguments, cause):
    done = run(*arguments)
    assert done.returncode == 2
    assert cause in done.stderr


def test_wider_bounds_end_a_version_test_sooner(run):
    line = ["duel", "house:simple", "house:simple", "--seed=s", "--block=10", "--jobs=1", "--json"]
    wide, narrow = (json.loads(run(*line, f"--margin={margin}", "--error=10").stdout) for margin in (25, 10))
    assert wide["verdict"] == "level"
    assert wide["games"] < narrow["games"]


def test_a_saved_match_opens_as_one_page_whose_tests_pass(run, tmp_path, page):
    name = "<b>mine.py"
    (tmp_path / name).write_text(source())
    run("duel", name, name, "--games=2", "--rules=eaai", "--seed=r", "--in-process", "--save=match.jsonl")
    assert run("replay", "match.jsonl").stdout == "Wrote match.html.\n"
    page.goto((tmp_path / "match.html").as_uri() + "#2.2.0")
    assert (page.locator("h1").text_content(), page.locator(".card").count()) == (f"{name} v {name}", 21)
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
    exec(source(), bot := {})
    decisions = 0
    while code := page.locator("#test").text_content():
        exec(code.replace("from mine import MyBot", ""), names := {"MyBot": bot["Mine"]})
        next(test for called, test in names.items() if called.startswith("test_game_2_hand_2"))()
        page.keyboard.press("ArrowRight")
        decisions += 1
    assert decisions >= 6
    assert "scores" in page.locator("#news").text_content()


@pytest.mark.parametrize(("bot", "cause"), [("simple", "house:simple"), (Bot, "no method take_discard")])
def test_what_is_no_bot_is_refused_with_the_way_out(bot, cause):
    with pytest.raises(BotError, match=cause):
        duel(bot, "house:simple")


def test_a_breakpoint_in_a_process_of_its_own_says_how_to_stop_there(run, tmp_path):
    (tmp_path / "stops.py").write_text(source("breakpoint()"))
    assert (
        "upcard duel --in-process"
        in run("duel", "stops.py", "house:simple", "--games=2", "--seed=1", "--no-sandbox").stdout
    )
