"""Send Celery messages in the background. The work is in the database, so a lost one costs only time."""

import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from celery import Task
from django.db import transaction

logger = logging.getLogger(__name__)

STALE_AFTER_SECONDS = 5


def send_on_commit(task: Task, *args: int | str, **options: Any) -> None:
    """Send `task(*args)` once the transaction commits, without waiting for the broker or failing with it.

    The options are those of Celery's `apply_async`, such as `queue`.
    """
    if task.app.conf.task_always_eager:
        transaction.on_commit(partial(task.apply, args))
    else:
        transaction.on_commit(lambda: _sender().submit(_send, task, args, options, time.monotonic()))


@cache
def _sender() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=1, thread_name_prefix="wakeups")


# A thread does not survive a fork.
os.register_at_fork(after_in_child=_sender.cache_clear)


def _send(task: Task, args: tuple[int | str, ...], options: dict[str, Any], asked_at: float) -> None:
    # Dropping what has waited keeps the backlog bounded while the broker is down.
    if time.monotonic() - asked_at > STALE_AFTER_SECONDS:
        return
    try:
        task.apply_async(args, **options)
    except Exception as error:
        logger.warning("wakeup.lost", extra={"task": task.name, "error": str(error)})
