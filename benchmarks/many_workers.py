"""A hundred workers in one league on PostgreSQL, and how long they hold its lock. They only pretend to play."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.pages import p95
from benchmarks.rows import Row
from drills.rig import Rig

WORKERS = 100
PLANS = {"50 matches of 400 games": (2, 400), "200 matches of 100 games": (8, 100)}
"""How many events of 25 matches, and how many games a match."""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), "servers") as rig:
        rig.run("benchmarks.filling.start")
        rig.run("benchmarks.simulated_workers.enter", 50)
        for name, (events, games) in PLANS.items():
            blocks, seconds, held = rig.run("benchmarks.simulated_workers.play", WORKERS, events, games)
            yield Row(
                f"{WORKERS} workers, {name}",
                f"{blocks} blocks in {seconds:.0f} s took the lock {len(held)} times, for a median of "
                f"{median(held):.0f} ms and {p95(held):.0f} ms at the 95th percentile: "
                f"{sum(held) / blocks:.0f} ms a block",
            )
