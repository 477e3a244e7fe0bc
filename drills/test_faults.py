"""Each harms only processes and files that its own rig made. Those marked `quick` run in CI."""

import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
import redis

from drills import servers
from drills.conftest import LEASE_SECONDS, scratch
from drills.rig import SIZES, Rig
from tests.kit.sources import source
from tests.support.site import CHECKOUT, UPCARD, open_url, upcard, wait_until

pytestmark = pytest.mark.needs("sandbox")
both_sizes = pytest.mark.parametrize("size", SIZES)


def submit(rig):
    (rig.logs / "new.py").write_text(source("'new'"))
    return upcard(
        "submit", rig.logs / "new.py", "--server", rig.url, "--token", rig.ids["token"], "--wait=0", env=rig.env
    )


@pytest.mark.quick
@both_sizes
def test_kill_a_pool_child_then_its_worker_and_the_scheduler(drill, size):
    with drill(size) as rig:
        worker, children = rig.processes("worker matches")
        for pid in (children[0], worker, rig.processes("scheduler")[0]):
            wait_until(rig.bots)
            os.kill(pid, signal.SIGKILL)
    assert rig.outcome["retried"]


@both_sizes
def test_freeze_a_worker_past_its_lease_and_let_it_wake(drill, size):
    with drill(size) as rig:
        wait_until(rig.bots)
        _, children = rig.processes("worker matches")
        for pid in children:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 2)
        for pid in children:  # The first to wake finds the other's lease run out.
            os.kill(pid, signal.SIGCONT)
            time.sleep(3)


def test_flush_redis(drill):
    with drill("servers") as rig:
        for _ in range(20):
            redis.Redis.from_url(rig.redis.url).flushall()
            time.sleep(0.2)


@pytest.mark.quick
def test_with_redis_down_pages_hands_and_uploads_work_and_it_can_restart(drill):
    with drill("servers") as rig:
        rig.redis.stop()
        hands = len(rig.scorer.acknowledged)
        assert open_url(f"{rig.url}/leagues/arena/").status == 200
        assert b'"broker": "down"' in open_url(f"{rig.url}/healthz").read()
        assert "still waiting" in submit(rig).stdout
        wait_until(lambda: len(rig.scorer.acknowledged) > hands + 3)
        rig.redis.start()
        wait_until(lambda: not rig.api("versions/?status=pending", token=rig.ids["token"])["results"], what="the trial")


@pytest.mark.quick
def test_crash_and_restart_postgresql(drill):
    with drill("servers") as rig:
        rig.postgres.stop("immediate")
        time.sleep(3)
        rig.postgres.start()


@both_sizes
def test_deliver_every_message_twice(drill, size):
    with drill(size, DJANGO_SETTINGS_MODULE="drills.doubling_settings") as rig:
        pass
    assert not rig.outcome["retried"]


@both_sizes
def test_run_out_of_disk(drill, size):
    with drill(size, small_disk=True) as rig:
        with (rig.folder / "filler").open("wb", buffering=0) as filler:
            refused, until = 0, time.monotonic() + 2 * LEASE_SECONDS
            while time.monotonic() < until:
                try:
                    filler.write(bytes(65536))
                except OSError as error:
                    refused += error.errno == errno.ENOSPC
                    time.sleep(0.01)
        assert refused
        (rig.folder / "filler").unlink()
        if rig.postgres and not (rig.postgres.folder / "postmaster.pid").exists():
            rig.postgres.start()  # With no room for its log it shuts down, and a service manager starts it again.


@both_sizes
def test_kill_serve_and_start_it_again(drill, size):
    with drill(size) as rig:
        wait_until(rig.bots)
        rig.site.kill()
        wait_until(lambda: not rig.bots(), 10, "the bots to die with their referee")
        rig.serve()


def test_an_overloaded_machine_forfeits_no_honest_bot(drill):
    spin = "import time\nend = time.monotonic() + 30\nwhile time.monotonic() < end: pass"
    with drill("embedded"):
        for busy in [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(4 * os.cpu_count())]:
            busy.wait()


def test_two_machines_share_the_work_and_one_stops_on_sigterm(drill):
    with drill("servers", UPCARD_MATCH_PROCESSES="1") as rig:
        elsewhere = rig.logs / "other-machine"
        env = rig.env | {"UPCARD_DATA": str(elsewhere)}
        other = subprocess.Popen([*UPCARD, "worker", "matches", "--processes=1"], env=env, cwd=CHECKOUT)
        try:
            wait_until(lambda: len(list(elsewhere.glob("bots/*/bot.py"))) > 4, what="the other machine to play")
            other.terminate()
            assert other.wait(30) == 0
        finally:
            other.kill()
    assert rig.outcome["workers"] == 2
    assert not rig.outcome["retried"]


def test_a_trial_does_not_wait_behind_a_tournament(drill):
    with drill("embedded", UPCARD_MATCH_PROCESSES="1") as rig:
        submit(rig)
        wait_until(lambda: not rig.api("versions/?status=pending", token=rig.ids["token"])["results"], what="the trial")
        assert not rig.api(f"events/{rig.ids['cup']}/")["finished"]


@both_sizes
def test_one_match_on_three_workers_that_are_killed_and_frozen_ends_as_it_does_on_one(size):
    if size == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")

    def play(processes, harms=()):
        rig.env["UPCARD_MATCH_PROCESSES"] = str(processes)
        rig.serve()
        duel = rig.run("drills.scenario.start_version_test")
        for harm in harms:
            rig.run("drills.scenario.wait_for_a_block_ahead")
            harm(rig.processes("worker matches")[1])
        wait_until(lambda: rig.api(f"duels/{duel}/", token=token)["over"], 300, "the verdict")
        rig.site.kill()
        return rig.run("drills.scenario.stored_of", duel)

    def kill(children):
        for pid in children[:2]:  # Of four, one is the spare.
            os.kill(pid, signal.SIGKILL)

    def freeze(children):
        for pid in children:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 2)
        for pid in children:
            os.kill(pid, signal.SIGCONT)
            time.sleep(1)

    with ExitStack() as stack:
        rig = stack.enter_context(Rig(scratch(stack), size, UPCARD_LEASE_SECONDS=str(LEASE_SECONDS)))
        token = rig.run("drills.scenario.prepare_rivals")
        in_order = play(1)
        assert 100 < len(in_order["games"]) < 1000
        assert play(3, [kill, freeze]) == in_order
