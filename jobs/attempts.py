"""Run a job, and hand it back or fail it when something goes wrong on our side."""

import errno
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error, InterfaceError, InternalError, OperationalError, connection

from jobs.leases import Lease, LeaseLost, Stopping

logger = logging.getLogger(__name__)

# PostgreSQL's ending of a transaction that was silent for too long is an InternalError.
_CUT_OFF = (OperationalError, InterfaceError, InternalError)


@contextmanager
def attempt(lease: Lease[Any], **fields: object) -> Iterator[None]:
    """Wrap one attempt at a job. `fields` go into every line of the log."""
    try:
        yield
    except LeaseLost:
        logger.info("job.lost", extra=fields)  # It was cancelled or is no longer needed, or another worker has it.
    except Stopping:
        lease.hand_back()
        logger.info("job.handed_back", extra=fields)
    except Exception as error:
        if isinstance(error, _CUT_OFF):
            connection.close()
        cause = error.__cause__ or error
        if isinstance(error, OperationalError) or getattr(cause, "errno", None) == errno.ENOSPC:
            logger.exception("job.failed", extra=fields)
            lease.hand_back(pause=5)
        elif lease.fail(f"{type(error).__name__}: {error}"):
            logger.exception("job.failed", extra=fields)
        else:  # It was deleted in play, with its event or its league, and the error is only that.
            logger.info("job.withdrawn", extra=fields)
    finally:
        with suppress(Error):  # What was paid ahead then stands.
            lease.charge_time_used()


def store_with_retries(lease: Lease[Any], store: Callable[[], object]) -> None:
    """Retry while the database is restarting or full, so that the work need not be done again."""
    while True:
        try:
            store()
        except _CUT_OFF as error:
            logger.warning("job.not_stored", extra={"job": str(lease.job), "error": str(error)})
            connection.close()
            time.sleep(1)
            lease.heartbeat()
        else:
            return
