"""Each runtime plays, and meets the same walls. The trespasses aim at the test's own file and listener."""

import json
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.kit.sources import source
from upcard_kit.arena import blocks, runtimes
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.bot import BotError
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.starters import STARTERS, starter
from upcard_kit.workbench.parameters import check_parameters

pytestmark = pytest.mark.needs("sandbox")

C_BOT = Path(__file__).parents[1] / "programs/plain.c"
NODE_TRESPASS = """
const got = [], attempt = (name, act) => { try { act(); got.push(name + " "); } catch {} };
attempt("read", () => require("fs").readFileSync("%(secret)s"));
attempt("write", () => require("fs").writeFileSync("notes", ""));
require("net").connect(%(port)d, "127.0.0.1").on("connect", () => end("connect ")).on("error", () => end(""));
function end(word) {
  got.push(word);
  attempt("start", () => require("child_process").execFileSync("/bin/true", { stdio: "ignore" }));
  console.error(got.join("") + "tried");
  process.exit(3);
}
"""
JAVA_TRESPASS = """
class Bot {
    static void attempt(String name, java.util.concurrent.Callable<?> act) {
        try { act.call(); System.err.print(name + " "); } catch (Throwable refused) {}
    }
    public static void main(String[] arguments) {
        attempt("read", () -> new java.io.FileReader("%(secret)s"));
        attempt("write", () -> new java.io.FileWriter("notes"));
        attempt("connect", () -> new java.net.Socket("127.0.0.1", %(port)d));
        attempt("start", () -> new ProcessBuilder("/bin/true").start().waitFor());
        System.err.println("tried");
    }
}
"""


def needs(tool, *values):
    return pytest.param(*values, marks=pytest.mark.needs(tool))


def terms(bot, rules="eaai", **limits):
    return Terms((bot, Contestant("simple")), PRESETS[rules], Seed.from_text("languages"), Limits(**limits))


def first_game(bot, **limits):
    with Referee(terms(bot, **limits)) as referee:
        return referee.play_game(1)


def compiled(tmp_path, *flags, code=C_BOT):
    subprocess.run(["cc", code, "-o", tmp_path / "plain", *flags], check=True)
    return (tmp_path / "plain").read_bytes()


@pytest.mark.parametrize("language", ["python", needs("node", "javascript"), needs("java", "java")])
@pytest.mark.slow
def test_a_starter_holds_its_own_against_simple(contestant, language):
    played = blocks.play_block(terms(contestant(starter(language), STARTERS[language])), range(1, 41))
    assert [game.forfeit for game in played.games if game.forfeit] == []
    assert played.tally.wins >= 14


@pytest.mark.parametrize("language", ["python", needs("node", "javascript"), needs("java", "java")])
@pytest.mark.slow
def test_a_starter_takes_its_parameter_and_refuses_a_mistyped_one(contestant, language):
    bot = contestant(starter(language), STARTERS[language])
    with pytest.raises(BotError, match=r"no parameter cation\. It has caution"):
        check_parameters(replace(bot, parameters={"cation": 10}), PRESETS["eaai"], Limits())
    bold, wary = (first_game(replace(bot, parameters={"caution": caution})) for caution in (0, 10))
    assert wary.forfeit is None
    assert wary.hands != bold.hands


@pytest.mark.needs("java")
@pytest.mark.slow
def test_a_jar_plays(contestant, tmp_path):
    (tmp_path / "Bot.java").write_bytes(starter("java"))
    subprocess.run("javac Bot.java && jar cfe bot.jar Bot Bot.class", shell=True, cwd=tmp_path, check=True)
    assert first_game(contestant((tmp_path / "bot.jar").read_bytes(), "bot.jar")).forfeit is None


@pytest.mark.needs("cc")
def test_a_c_bot_written_from_the_protocol_plays_and_must_be_static(contestant, tmp_path):
    game = first_game(contestant(compiled(tmp_path, "-static"), "plain"))
    assert game.forfeit is None
    assert game.score(PRESETS["eaai"]).over
    with pytest.raises(PackageError, match="linked dynamically"):
        contestant(compiled(tmp_path), "plain")


@pytest.mark.parametrize(("sandboxed", "log"), [(True, "tried\n"), (False, "read write connect start tried\n")])
@pytest.mark.parametrize("name", [needs("node", "bot.js"), needs("java", "Bot.java"), needs("cc", "plain")])
def test_the_walls_hold_in_every_runtime_and_are_missed_when_down(contestant, tmp_path, name, sandboxed, log):
    (tmp_path / "secret").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        aims = {"secret": tmp_path / "secret", "port": listener.getsockname()[1]}
        if name == "plain":
            program = compiled(tmp_path, "-static", f'-DSECRET="{aims["secret"]}"', f"-DPORT={aims['port']}")
        else:
            program = (NODE_TRESPASS if name == "bot.js" else JAVA_TRESPASS) % aims
        game = first_game(contestant(program, name, sandboxed=sandboxed))
    assert "".join(text for _, _, text in game.logs[0]) == log


@pytest.mark.parametrize(
    ("name", "greedy", "spinning"),
    [
        needs("node", "bot.js", "Buffer.alloc(400 << 20, 1)", "while (process.cpuUsage().user < 3e6);"),
        needs(
            "java",
            "Bot.java",
            "class Bot { public static void main(String[] a) { System.exit(new byte[400 << 20].length); } }",
            "class Bot { public static void main(String[] a) { long end = System.nanoTime() + (long) 2e10;"
            " while (System.nanoTime() < end); } }",
        ),
        needs(
            "cc",
            "plain",
            "#include <stdio.h>\n#include <stdlib.h>\nint main() { malloc(400 << 20); perror(0); return 1; }",
            "#include <time.h>\nint main() { while (clock() < 3 * CLOCKS_PER_SEC); }",
        ),
    ],
)
def test_the_limits_hold_in_every_runtime(contestant, tmp_path, name, greedy, spinning):
    for code, limit, reason in (
        (greedy, {"memory_mb": 256}, "memory"),
        (spinning, {"start_seconds": 0.5}, "out of time"),
    ):
        if name == "plain":
            (tmp_path / "code.c").write_text(code)
            code = compiled(tmp_path, "-static", code=tmp_path / "code.c")
        assert reason in first_game(contestant(code, name), **limit).forfeit.reason


def test_a_python_bot_compiles_none_of_the_kit_even_where_python_is_told_to_write_no_bytecode(tmp_path):
    shutil.copytree(runtimes.KIT, tmp_path / "kit/upcard_kit", ignore=shutil.ignore_patterns("__pycache__"))
    spy = """
        import sys
        sys.addaudithook(lambda event, of: event == "compile" and "upcard_kit" in str(of[1]) and print(of[1]))
        import upcard_kit.gin.game, upcard_kit.house.shark
        raise SystemExit("imported")
    """
    (tmp_path / "bot.py").write_text(source(top=spy))
    command = [sys.executable, "-B", "-m", "upcard_kit", "duel", "../bot.py", "house:random", "--games=2", "--json"]
    done = subprocess.run(command, cwd=tmp_path / "kit", capture_output=True, text=True)
    assert json.loads(done.stdout)["faults"][0]["log"].split() == ["imported"]
