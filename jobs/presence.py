"""A worker's name, and the row in which it reports that it is alive."""

import logging
import math
import os
import socket
import threading
import time
from datetime import timedelta
from typing import Any

from celery.signals import celeryd_after_setup, worker_ready, worker_shutdown
from django.db import Error, connection
from django.db.models.functions import Now

from core.signals import answers
from jobs import shutdown, signals
from jobs.models import Queue, Worker

logger = logging.getLogger(__name__)

SPARE_PROCESSES = 1
REPORT_SECONDS = 20
FORGOTTEN_AFTER = timedelta(hours=1)

_name = f"{os.getpid()}@{socket.gethostname()}"
_slots = math.inf


def name() -> str:
    return _name


def slots() -> float:
    """How many jobs this worker runs at once, apart from one in its spare process."""
    return _slots


def report(queues: str, slots: int) -> None:
    row = {"queues": queues, "slots": slots, "seen_at": Now()}
    for more in answers(signals.worker_reporting, Worker, queues=queues):
        row |= more
    Worker.objects.update_or_create(name=name(), defaults=row)


def forget_absent() -> None:
    """Delete the rows of workers that died without removing their own."""
    if (gone := Worker.objects.filter(seen_at__lt=Now() - FORGOTTEN_AFTER)).exists():
        gone.delete()


@celeryd_after_setup.connect
def _take_name(sender: str, instance: Any, **details: Any) -> None:
    global _name, _slots
    spare = SPARE_PROCESSES if Queue.Name.MATCHES in instance.app.amqp.queues.consume_from else 0
    _name, _slots = sender, max(1, instance.concurrency - spare)


@worker_ready.connect
def _start_reporting(sender: Any, **details: Any) -> None:
    queues = ",".join(sender.app.amqp.queues.consume_from)
    threading.Thread(target=_keep_reporting, args=(queues, _slots), daemon=True).start()


def _keep_reporting(queues: str, slots: int) -> None:
    while not shutdown.asked():
        pause = REPORT_SECONDS
        try:
            report(queues, slots)
            signals.worker_reported.send(Worker)
        except (Error, OSError) as error:
            logger.warning("worker.not_reported", extra={"error": str(error)})
            pause = 2
        connection.close()  # A connection must not be open when the pool forks a replacement.
        time.sleep(pause)


@worker_shutdown.connect
def _leave(**details: Any) -> None:
    Worker.objects.filter(name=name()).delete()
