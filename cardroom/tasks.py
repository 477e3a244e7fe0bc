from celery import shared_task

from bots.work import jobs
from cardroom import hosting, sweeping
from cardroom.models import BotSeat

# A person is waiting, so of one account's jobs these go first.
jobs.put_first(BotSeat, jobs.Kind(BotSeat.objects.for_worker, hosting.host))


@shared_task
def sweep() -> None:
    sweeping.end_what_is_due()


@shared_task
def tell_whose_move() -> None:
    sweeping.tell_whose_move()


@shared_task
def prune() -> None:
    sweeping.prune()
