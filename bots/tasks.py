"""A task carries no work. It is told to look, and finds the work in the database."""

from celery import shared_task

from bots.models import Queue
from bots.work import playing, presence, sweeping, validating
from league.models import Event
from wakeups.sending import wake


@shared_task
def sweep() -> None:
    sweeping.tend_all()
    wake_workers()


@shared_task
def validate() -> None:
    """One version, so that sweeps get their turn between trials."""
    sweeping.answer(Queue.Name.CHORES)
    if version := validating.validate_next():
        for event in Event.objects.filter(finished=False, entries__player__entrant__bot=version.bot_id):
            sweeping.tend(event)
        wake_workers()


@shared_task
def play() -> None:
    sweeping.answer(Queue.Name.MATCHES)
    while not presence.stopping() and (duel := playing.play_next()):
        if duel.event:
            sweeping.tend(duel.event)
        wake_workers()


def wake_workers() -> None:
    for queue, task in ((Queue.Name.CHORES, validate), (Queue.Name.MATCHES, play)):
        for _ in range(sweeping.wakeups_due(queue)):
            wake(task, queue=queue.value, expires=60)
