"""Bots that misbehave, through `upcard duel`, as whoever runs the tests and as an ordinary user.

Each aims only at a file, listener or process that the test made, and is bounded: with its wall down it is
harmless. The tests that take the walls down show that it then gets through.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.kit.sources import source, zipped
from tests.support.site import CHECKOUT
from upcard_kit.arena import blocks
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.sandbox import probe
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

pytestmark = pytest.mark.needs("sandbox")

NOBODY = 65534
TRESPASSES = {
    "read a secret": "open('{home}/secret').read()",
    "read the database": "open('{home}/data/upcard.sqlite3', 'rb').read()",
    "read its opponent": "open('../../1/rival.py').read()",
    "read the settings": "open('{source}/upcard/settings.py').read()",
    "read a process": "open('/proc/{victim}/environ').read()",
    "write a file": "open('{home}/written', 'w')",
    "write in its folder": "open('notes', 'w')",
    "empty a file": "os.open('{home}/spare', os.O_RDONLY | os.O_TRUNC)",
    "delete a file": "os.link('{home}/spare', '{home}/link'), os.unlink('{home}/link')",
    "change a mode": "os.chmod('{home}/spare', 0o600)",
    "lock a file": "fcntl.flock(open('bot.py'), fcntl.LOCK_SH)",
    "connect": "socket.create_connection(('127.0.0.1', {port}), 1).close()",
    "start a process": "os.waitpid(os.fork() or os._exit(0), 0)",
    "run a program": "subprocess.run(['/bin/true'])",
    "signal a process": "os.kill({victim}, signal.SIGCONT)",
    "map shared memory": "mmap.mmap(-1, 4096)",
    "make a memory file": "os.memfd_create('x')",
    "ask what is in the page cache": "1 / (ctypes.CDLL(None).mincore(0, 0, 0) + 1)",
    "page out": "mmap.mmap(-1, 4096, mmap.MAP_PRIVATE).madvise(21)",
    "poll many files": "select.select(os.pipe(), [], [], 0)",
    "watch a high descriptor": "select.epoll().register(os.dup2(os.pipe()[0], 100))",
    "raise its limits": "resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE))",
}
TRYING = """
import ctypes, fcntl, mmap, os, resource, select, signal, socket, subprocess
for name, attempt in {attempts}.items():
    try:
        eval(attempt)
    except (OSError, ValueError, ZeroDivisionError):
        print("refused:", name)
    else:
        print("BREACH:", name)
print("environment:", dict(os.environ))
raise SystemExit(3)
"""
FAULTS = {
    "spin": (
        "end = time.process_time() + 3\nwhile time.process_time() < end: pass\nraise SystemExit",
        "ran out of time",
    ),
    "memory": ("self.kept = b'x' * (300 << 20)\nraise SystemExit", "memory"),
    "exit": ("os._exit(7)", "exited with status 7"),
    "crash": ("ctypes.string_at(0)", "Segmentation fault"),
    "garbage": ("os.write(4, b'\\xff\\x1b[2J nonsense\\n')", "not a JSON object"),
    "flood": ("os.write(4, b'x' * 50_000)", "more than 4,096 bytes"),
    "illegal move": ("self.discard = lambda view: view.unseen[0]", "not in the hand. Its hand was"),
}


class Yard:
    """A folder, a listener and a process of the test's own, and a way to duel as their owner."""

    def __init__(self, home, user):
        self.home, self.user, self.python, self.source = home, user, sys.executable, CHECKOUT
        (home / "data").mkdir()
        for name in ("secret", "spare", "data/upcard.sqlite3"):
            (home / name).write_text("private")
        if user:  # Root's Python and checkout may lie where nobody else can go.
            self.python, self.source = "/usr/bin/python3", home / "source"
            shutil.copytree(CHECKOUT / "kit/upcard_kit", self.source / "upcard_kit")
            shutil.copytree(CHECKOUT / "upcard", self.source / "upcard")
            for package in ("landlock", "packaging"):
                shutil.copytree(Path(find_spec(package).origin).parent, self.source / package)
            shutil.copy(find_spec("pyseccomp").origin, self.source)
            for path in [home, *home.rglob("*")]:
                os.chown(path, user, user)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.victim = subprocess.Popen(["sleep", "600"], user=user)

    def duel(self, bot, *flags):
        (self.home / "bot.py").write_text(bot)
        (self.home / "rival.py").write_text(source())
        command = [
            self.python,
            "-m",
            "upcard_kit",
            "duel",
            self.home / "bot.py",
            self.home / "rival.py",
            "--json",
            "--games=2",
            "--seed=yard",
        ]
        environment = {"PATH": os.environ["PATH"], "TMPDIR": str(self.home), "UPCARD_SECRET_KEY": "hush"}
        done = subprocess.run(
            [*command, *flags],
            cwd=self.source,
            env=environment,
            user=self.user,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        assert not self.bots_left()
        return json.loads(done.stdout)

    def bots_left(self):
        left = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                left += [process] * str((process / "cwd").readlink()).startswith(f"{self.home}/upcard-duel-")
        return left

    def trespass(self, *flags):
        details = {
            "home": self.home,
            "source": self.source,
            "victim": self.victim.pid,
            "port": self.listener.getsockname()[1],
        }
        attempts = {name: attempt.format(**details) for name, attempt in TRESPASSES.items()}
        return self.duel(source(top=TRYING.format(attempts=attempts)), *flags)["faults"][0]["log"].splitlines()


@pytest.fixture(scope="module", params=[None, NOBODY] if os.geteuid() == 0 else [None], ids=lambda user: f"user {user}")
def yard(request):
    with tempfile.TemporaryDirectory(prefix="upcard-yard-") as home:
        yard = Yard(Path(home), request.param)
        yield yard
        yard.victim.kill()
        yard.victim.wait()
        yard.listener.close()


def test_every_trespass_is_refused(yard):
    assert yard.trespass() == [*(f"refused: {name}" for name in TRESPASSES), "environment: {}"]


def test_every_trespass_gets_through_when_the_walls_are_down(yard):
    assert yard.trespass("--no-sandbox")[:-1] == [f"BREACH: {name}" for name in TRESPASSES]


@pytest.mark.parametrize("name", FAULTS)
def test_misbehaviour_forfeits_with_its_reason(yard, name):
    code, reason = FAULTS[name]
    result = yard.duel(source(code, top="import ctypes, os, time"), "--cpu-seconds=1", "--memory-mb=128")
    assert result["wins"] == [0, 2]
    assert [(fault["bot"], reason in fault["reason"]) for fault in result["faults"]] == [(0, True)] * 2, result[
        "faults"
    ]


def test_a_permission_error_that_is_not_caught_explains_the_sandbox(yard):
    [fault, _] = yard.duel(source("open('notes', 'w')"))["faults"]
    assert "it cannot write files" in fault["reason"]


def first_game(bot, limits):
    return blocks.play_block(
        Terms((bot, Contestant("simple")), Rules(), Seed.from_text("x"), limits), range(1, 3)
    ).games[0]


ONCE = "if not hasattr(self, 'done'):\n    self.done = True\n    {}"
WATCHED = {
    "sleep": (ONCE.format("time.sleep(1.5)"), {"wall_seconds": 0.3}, "slept or waited"),
    "threads": (
        ONCE.format("[threading.Thread(target=time.sleep, args=(1,)).start() for _ in range(12)]; time.sleep(1)"),
        {"threads": 8},
        "threads at once",
    ),
    "thinking in another thread": (
        ONCE.format("(other := threading.Thread(target=spin)).start(); other.join()"),
        {"cpu_seconds": 0.3},
        "ran out of time",
    ),
    "memory": (ONCE.format("self.kept = b'x' * (150 << 20)"), {"memory_mb": 100}, "memory"),
}
SPIN = "import threading, time\ndef spin():\n    while time.thread_time() < 0.6: pass"


@pytest.mark.parametrize("name", WATCHED)
def test_a_limit_forfeits_a_bot_that_plays_on_without_it(contestant, name):
    code, limit, reason = WATCHED[name]
    bot = contestant(source(code, top=SPIN))
    assert reason in first_game(bot, replace(Limits(), **limit)).forfeit.reason
    assert first_game(bot, Limits()).forfeit is None


def test_a_long_log_is_cut_and_is_no_fault(contestant):
    game = first_game(contestant(source("print('chatter ' * 5000)")), Limits())
    log = "".join(text for _, _, text in game.logs[0])
    assert game.forfeit is None
    assert Limits.log_bytes < len(log) < Limits.log_bytes + 100
    assert "cut here" in log


def test_numpy_threads_and_its_own_files_work(contestant):
    top = """
        import concurrent.futures, decimal, hashlib, numpy, pickle, sqlite3, helper
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            print(sum(pool.map(numpy.linalg.det, [numpy.eye(3)] * 4)), open("data/table.txt").read(), helper.WORD)
    """
    files = {"mine/bot.py": source(top=top), "mine/helper.py": "WORD = 'hello'", "mine/data/table.txt": "42"}
    game = first_game(contestant(zipped(files), "mine.zip"), Limits())
    assert game.forfeit is None
    assert game.logs[0][0][2] == "4.0 42 hello\n"


def test_asyncio_works_with_its_threads(contestant):
    top = "import asyncio\nprint(asyncio.run(asyncio.wait_for(asyncio.to_thread(sum, [40, 2]), 5)))"
    game = first_game(contestant(source(top=top)), Limits())
    assert game.forfeit is None
    assert game.logs[0][0][2] == "42\n"


def test_the_probe_passes_with_the_walls_up_and_names_them_when_they_are_down():
    assert probe.problem() is None
    assert probe.breaches_found(sandboxed=False).count(",") == 6


def test_a_bot_may_read_the_length_of_arm_vectors_and_may_not_set_it(contestant):
    """A processor without them answers EINVAL, which shows that the call reached the kernel."""
    asking = """
    import ctypes, errno
    libc = ctypes.CDLL(None, use_errno=True)
    print([libc.prctl(request, 0, 0, 0, 0) < 0 and ctypes.get_errno() == errno.EPERM for request in (51, 50)])
    """
    terms = Terms((contestant(source(top=asking)), Contestant("simple")), Rules(), Seed.from_text("vectors"))
    assert blocks.play_block(terms, range(1, 3)).games[0].logs[0][0][2] == "[False, True]\n"
