from celery import shared_task

from league import events
from league.standings import ratings


@shared_task
def refresh_ratings() -> None:
    ratings.refresh_stale()


@shared_task
def start_due_events() -> None:
    events.start_due_events()
