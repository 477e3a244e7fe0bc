import logging
from concurrent.futures import ThreadPoolExecutor

from celery import shared_task
from django.db import connection

from core import idempotency, outbox
from core.models import Mail

logger = logging.getLogger(__name__)

# Its thread starts with the first task, and so after the worker has forked.
_mail_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="mail")


def delete_expired_keys() -> None:
    idempotency.expired().delete()


@shared_task
def send_mail(key: int = 0) -> None:
    """Empty the outbox in a thread, so that a mail server that hangs holds up no other task."""
    if send_mail.app.conf.task_always_eager:
        outbox.deliver()
    elif Mail.objects.waiting().exists():
        _mail_thread.submit(_deliver)


def _deliver() -> None:
    try:
        outbox.deliver()
    except Exception:
        logger.exception("outbox.failed")
    finally:
        connection.close()


def forget_old_mail() -> None:
    outbox.forget_old()
