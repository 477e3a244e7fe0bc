from celery import shared_task

from core import idempotency


@shared_task
def delete_expired_keys() -> None:
    idempotency.expired().delete()
