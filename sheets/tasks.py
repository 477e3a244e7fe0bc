from celery import shared_task

from sheets.importer import undo


@shared_task
def clear_abandoned_imports() -> None:
    undo.clear_abandoned()
