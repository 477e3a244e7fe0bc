"""`make bench` prints the tables of docs/performance.md. Name a part to run it alone: `make bench ARGS=engine`."""

import signal
import sys
from itertools import chain

from benchmarks import (
    card_tables,
    engine,
    environment,
    idle,
    likeness,
    locks,
    luck,
    many_workers,
    pages,
    ratings,
    tables,
    tournaments,
)
from drills import servers

SIZES = ["embedded", "servers"] if servers.installed() else ["embedded"]
PARTS = {
    "engine": engine.measure,
    "tables": tables.measure,
    "environment": environment.measure,
    "tournaments": lambda: chain.from_iterable(map(tournaments.measure, SIZES)),
    "one_match": lambda: chain.from_iterable(map(tournaments.one_match, SIZES)),
    "many_workers": lambda: many_workers.measure() if "servers" in SIZES else iter(()),
    "pages": lambda: chain.from_iterable(map(pages.measure, SIZES)),
    "ratings": ratings.measure,
    "card_tables": lambda: chain.from_iterable(map(card_tables.measure, SIZES)),
    "luck": luck.measure,
    "likeness": likeness.measure,
    "idle": lambda: chain.from_iterable(map(idle.measure, SIZES)),
    "locks": locks.measure,
}

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As on Ctrl-C, a rig then stops its site.
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    if "servers" not in SIZES:
        print("PostgreSQL's or Redis's server is not installed, so only the embedded size is measured.")
    for name in sys.argv[1:] or PARTS:
        print(f"\n| {name.capitalize()} | Measured |\n|---|---|")
        for row in PARTS[name]():
            print(row, flush=True)
