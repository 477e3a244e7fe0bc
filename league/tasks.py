from celery import shared_task

from league import ratings


@shared_task
def refresh_ratings() -> None:
    ratings.refresh_stale()
