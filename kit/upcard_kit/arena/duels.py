"""Play a whole match on this machine, block by block, on any number of cores."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

from upcard_kit.arena import blocks, luck_adjustment
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import Terms

BlockCall = Callable[[Callable[[], object]], PlayedBlock]
"""Plays one block, given a heartbeat."""
PlayAll = Callable[[Iterable[BlockCall]], Iterator[PlayedBlock]]

_PROCESSES = multiprocessing.get_context("spawn")
_called_off: Callable[[], bool] = bool


class CalledOff(Exception):
    """The rest of the match is not wanted."""


def play(
    terms: Terms, games: int, block_games: int, jobs: int, luck: luck_adjustment.When = "never"
) -> Generator[PlayedBlock, None, None]:
    """Yield the match's blocks in order. They do not depend on `jobs`. Close the generator to stop early."""
    ranges = list(blocks.split(games, block_games))
    jobs, play_block = min(jobs, len(ranges)), partial(luck_adjustment.play_block, terms, luck=luck)
    played = (play_block(each) for each in ranges) if jobs == 1 else _in_pool(play_block, ranges, jobs)
    with closing(played):
        for block in played:
            yield block
            if block.gave_up is not None:
                played.close()
                yield from blocks.forfeit_rest(block, terms.rules, terms.seed, games, block_games)


def _in_pool(
    play_block: Callable[..., PlayedBlock], ranges: Iterable[range], jobs: int
) -> Generator[PlayedBlock, None, None]:
    with pool_of(jobs) as play_all:
        yield from play_all(partial(play_block, numbers) for numbers in ranges)


@contextmanager
def pool_of(jobs: int) -> Iterator[PlayAll]:
    """Yield a function that plays blocks on so many cores, and yields them in order. Leaving calls off the rest."""
    if jobs == 1:
        yield lambda calls: (call(bool) for call in calls)
        return
    off = _PROCESSES.Event()

    def play_all(calls: Iterable[BlockCall]) -> Iterator[PlayedBlock]:
        waiting: deque[Future[PlayedBlock]] = deque()
        for call in calls:
            waiting.append(pool.submit(call, _heartbeat))
            yield from _results(waiting, leaving=2 * jobs)
        yield from _results(waiting, leaving=0)

    with ProcessPoolExecutor(jobs, _PROCESSES, _join, (off,)) as pool:
        try:
            yield play_all
        finally:
            off.set()


def _results(waiting: deque[Future[PlayedBlock]], leaving: int) -> Iterator[PlayedBlock]:
    while len(waiting) > leaving:
        yield waiting.popleft().result()


def _join(off: "multiprocessing.synchronize.Event") -> None:
    global _called_off
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which calls the match off.
    parent = multiprocessing.parent_process()
    _called_off = lambda: off.is_set() or not (parent and parent.is_alive())  # noqa: E731


def _heartbeat() -> None:
    if _called_off():
        raise CalledOff
