from celery import shared_task

from league.standings import ratings


@shared_task
def refresh_ratings() -> None:
    ratings.refresh_stale()
