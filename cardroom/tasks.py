from celery import shared_task

from cardroom import sweeping


@shared_task
def sweep() -> None:
    sweeping.end_what_is_due()


@shared_task
def tell_whose_move() -> None:
    sweeping.tell_whose_move()


@shared_task
def prune() -> None:
    sweeping.prune()
