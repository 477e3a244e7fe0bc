"""What a site spends between nights: the CPU time of all its processes, with PostgreSQL's and Redis's."""

import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psycopg

from benchmarks.rows import Row
from drills.rig import Rig

SETTLING_SECONDS, TICKS_A_SECOND = 25, 100


def _stat(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()


def _cpu_seconds(rig: Rig) -> Counter[str]:
    """By role, including the children that have ended."""
    roles = {pid: line.rpartition("upcard ")[2].split(" -")[0] for pid, line in rig.site.processes().items()}
    if rig.postgres:
        server = int((rig.postgres.folder / "postmaster.pid").read_text().split()[0])
        children = subprocess.check_output(["ps", "-o", "pid=", "--ppid", str(server)]).split()
        roles |= dict.fromkeys([server, *map(int, children)], "PostgreSQL") | {rig.redis.process.pid: "Redis"}
    used: Counter[str] = Counter()
    for pid, role in roles.items():
        with suppress(FileNotFoundError):
            used[role] += sum(map(int, _stat(pid)[11:15]))
    return used


def _transactions(rig: Rig) -> int:
    with psycopg.connect(rig.postgres.url) as database:
        [[count]] = database.execute("SELECT sum(xact_commit + xact_rollback) FROM pg_stat_database")
    return int(count)


def rows(rig: Rig) -> Iterator[Row]:
    """Of a site that is filled, and not yet served."""
    rig.serve()
    time.sleep(SETTLING_SECONDS)
    transactions, before = rig.postgres and _transactions(rig), _cpu_seconds(rig)
    time.sleep(60)
    measured = _in_words(_cpu_seconds(rig) - before)
    if rig.postgres:
        measured += f"; {_transactions(rig) - transactions:,} transactions"
    yield Row("An idle minute", measured)
    before = _cpu_seconds(rig)
    rig.run("benchmarks.filling.set_off_periodic_timers")
    yield Row("While the hourly checks run", _in_words(_cpu_seconds(rig) - before))


def _in_words(used: Counter[str]) -> str:
    parts = ", ".join(f"{role} {ticks / TICKS_A_SECOND:.2f}" for role, ticks in used.most_common())
    return f"{used.total() / TICKS_A_SECOND:.2f} CPU seconds ({parts})"


def measure(size: str, players: int = 1000) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="upcard-bench-") as folder, Rig(Path(folder), size) as rig:
        rig.run("benchmarks.filling.start")
        rig.run("benchmarks.big_club.fill", players)
        yield from (row._replace(work=f"{row.work}, {size}") for row in rows(rig))
