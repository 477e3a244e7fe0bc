"""Show on standard error how far a long command has got."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

SECONDS_BETWEEN_LINES = 5


class Show(Protocol):
    def __call__(self, done: int, note: str = "") -> None: ...


def as_lines(total: int, unit: str, *, delay: float = 0) -> Show:
    """Return a function that prints "3 of 8 games" every few seconds, starting after `delay` seconds."""
    due = monotonic() + delay

    def show(done: int, note: str = "") -> None:
        nonlocal due
        if done < total and monotonic() >= due:
            print(f"{done:,} of {total:,} {unit}{note and ': '}{note}", file=sys.stderr, flush=True)
            due = monotonic() + SECONDS_BETWEEN_LINES

    return show


@contextmanager
def of_games(total: int, *, in_process: bool) -> Iterator[Show]:
    """Show a bar on a terminal. Print lines to a file or a pipe, or where a debugger may need the terminal."""
    if in_process or not sys.stderr.isatty():
        yield as_lines(total, "games")
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Playing", total=total)
        yield lambda done, note="": bar.update(task, completed=done, description=escape(note))
