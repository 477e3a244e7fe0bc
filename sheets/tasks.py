from celery import shared_task

from sheets.importing import undoing


@shared_task
def clear_abandoned_imports() -> None:
    undoing.clear_abandoned()
