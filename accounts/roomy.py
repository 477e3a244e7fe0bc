"""A way round a slow path of CPython, which can take a third of a page's time.

Frames are kept in blocks of 16 KB, and a block is unmapped as soon as it is empty. So a loop that happens to sit at
the end of one, deep in a template, maps and unmaps memory for each call that it makes.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def roomy(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Call it from a frame of 256 KB. That gets a block twice as large, whose other half holds all that it calls."""

    def with_room(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return function(*args, **kwargs)

    with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
    return wraps(function)(with_room)
