"""The longest that each write in a league holds SQLite's one write lock, at the stated limits."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rows import Row
from drills.rig import Rig

PARTS = ["round_robin", "swiss", "open_play", "large_league"]


def measure() -> Iterator[Row]:
    for part in PARTS:
        with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), "embedded") as rig:
            rig.run("benchmarks.filling.start")
            for work, seconds, queries in rig.run(f"benchmarks.long_writes.{part}"):
                yield Row(work, f"{seconds:.2f} s, {queries:,} queries")
