"""What becomes of a job when something on our side goes wrong. It is never the bot's fault."""

import errno
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import InterfaceError, OperationalError, connection

from bots.work.leases import Lease, LeaseLost, Stopping

logger = logging.getLogger(__name__)


@contextmanager
def attempt(lease: Lease[Any], **fields: object) -> Iterator[None]:
    """`fields` go into every line of the log."""
    try:
        yield
    except LeaseLost:
        logger.warning("job.lost", extra=fields)
    except Stopping:
        lease.hand_back()
        logger.info("job.handed_back", extra=fields)
    except Exception as error:
        logger.exception("job.failed", extra=fields)
        if isinstance(error, OperationalError | InterfaceError):
            connection.close()
        cause = error.__cause__ or error
        if isinstance(error, OperationalError) or getattr(cause, "errno", None) == errno.ENOSPC:
            lease.hand_back(pause=5)
        else:
            lease.fail(f"{type(error).__name__}: {error}")


def store_patiently(lease: Lease[Any], store: Callable[[], object]) -> None:
    """Wait out a database that is restarting or full, and do not play the games again."""
    while True:
        try:
            store()
        except (OperationalError, InterfaceError) as error:
            logger.warning("job.not_stored", extra={"job": str(lease.job), "error": str(error)})
            connection.close()
            time.sleep(1)
            lease.heartbeat()
        else:
            return
