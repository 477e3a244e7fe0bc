"""No bot holds a worker for ever, or the kernel's memory. Each bot here gives up by itself within seconds."""

import subprocess
from pathlib import Path

import pytest

from tests.kit.sources import source
from upcard_kit.arena import cores, watch
from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

pytestmark = pytest.mark.needs("sandbox")

TOP = "import mmap, os, select, socket, time"
SUSPENDED = """
#define _GNU_SOURCE
#include <sched.h>
#include <unistd.h>
static char stack[65536];
static int nap(void *unused) { return sleep(3); }
int main(void) {
    return clone(nap, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, 0) < 0;
}
"""


def terms(bot, **limits):
    return Terms((bot, Contestant("simple")), Rules(), Seed.from_text("watch"), Limits(**limits))


def first_game(bot, **limits):
    with Referee(terms(bot, **limits)) as referee:
        return referee.play_game(1)


def compiled(tmp_path, code):
    subprocess.run(["cc", "-static", "-xc", "-", "-o", tmp_path / "plain"], input=code.encode(), check=True)
    return (tmp_path / "plain").read_bytes()


@pytest.mark.needs("cc")
@pytest.mark.parametrize(("sandboxed", "got"), [(True, "ordinary "), (False, "ordinary suspending own-descriptors ")])
def test_only_ordinary_threads_can_be_made(contestant, tmp_path, sandboxed, got):
    program = compiled(tmp_path, (Path(__file__).parents[1] / "programs/threads.c").read_text())
    assert "".join(text for *_, text in first_game(contestant(program, "plain", sandboxed=sandboxed)).logs[0]) == got


@pytest.mark.needs("cc")
def test_a_wait_that_cannot_be_interrupted_is_sleep_too(contestant, tmp_path):
    bot = contestant(compiled(tmp_path, SUSPENDED), "plain", sandboxed=False)
    assert "slept or waited" in first_game(bot, wall_seconds=0.2).forfeit.reason


def test_many_short_sleeps_add_up(contestant):
    bot = contestant(source("time.sleep(0.017)", top=TOP))
    assert "slept or waited" in first_game(bot, wall_seconds=0.1).forfeit.reason


@pytest.mark.parametrize("crowded", [False, True])
def test_a_bot_that_always_looks_awake_meets_the_wall_limit_and_is_blamed_only_on_a_quiet_machine(
    contestant, monkeypatch, crowded
):
    monkeypatch.setattr(watch, "is_runnable", lambda pid: True)
    monkeypatch.setattr(cores, "is_crowded", lambda: crowded)
    bot = contestant(source("time.sleep(5); raise SystemExit", top=TOP))
    if crowded:
        with pytest.raises(PlatformFault, match="too busy"):
            first_game(bot, cpu_seconds=0.05, wall_seconds=0.1)
    else:
        assert "waiting for 0.6 seconds" in first_game(bot, cpu_seconds=0.05, wall_seconds=0.1).forfeit.reason


@pytest.mark.parametrize(
    ("hoard", "reason"),
    [
        ("[socket.socketpair() for _ in range(40)]", "pipes, sockets and epolls"),
        ("[os.pipe() for _ in range(40)]", "pipes, sockets and epolls"),
        ("[select.epoll() for _ in range(80)]", "pipes, sockets and epolls"),
        ("[mmap.mmap(-1, 1, mmap.MAP_PRIVATE, n % 2) for n in range(20_000)]", "mappings"),
    ],
)
def test_what_costs_the_kernel_memory_is_limited(contestant, hoard, reason):
    bot = contestant(source(f"self.kept = {hoard}; time.sleep(5); raise SystemExit", top=TOP))
    assert reason in first_game(bot).forfeit.reason


def test_many_open_files_are_no_fault(contestant):
    top = f"{TOP}\nkept = [open(__file__) for _ in range(200)]\ntime.sleep(0.2)"
    assert first_game(contestant(source(top=top))).forfeit is None
