"""Fire timers in the test's own process, as the scheduler and a chores worker would."""

import logging

from jobs import timers


class _Raise(logging.Handler):
    def emit(self, record):
        if record.exc_info:
            raise record.exc_info[1]


def fire_timers():
    """Run every timer that is due, and return how many ran. An error in one fails the test."""
    timers.logger.addHandler(handler := _Raise())
    try:
        for fired in range(500):
            if not timers.fire_next():
                return fired
    finally:
        timers.logger.removeHandler(handler)
    raise AssertionError("A timer keeps setting itself.")
