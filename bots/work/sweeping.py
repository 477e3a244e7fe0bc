"""Finding whatever a lost message or a dead worker left undone, and waking workers for it."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from bots.competitions import duelling, ladder, tournaments
from bots.models import Block, Duel, HeldUpload, Queue, Validation, Worker
from bots.models.jobs import JobQuerySet
from games.bulk import erase
from league.draw import seating
from league.models import Event, Fixture, League, Round

logger = logging.getLogger(__name__)

WAKE_AGAIN_AFTER = timedelta(seconds=10)


def tend(event: Event) -> None:
    """Give an event of bots whatever matches it is due."""
    if event.system.pairs_itself:
        ladder.tend(event)
    else:
        tournaments.tend(event)


def tend_all() -> None:
    opened = Exists(Round.objects.filter(event=OuterRef("pk")).exclude(status=Round.Status.SCHEDULED))
    in_play = Fixture.objects.filter(event=OuterRef("pk")).in_play()
    events = Event.objects.filter(season__league__kind=League.Kind.BOTS).select_related("season__league")
    self_pairing = Event.objects.whose_format(lambda format: format.pairs_itself)
    idle = events.filter(Q(pk__in=self_pairing) | (opened & ~Exists(in_play)), finished=False)
    unseated = events.filter(pk__in=tournaments.unseated().values("event"))
    unranked = events.whose_format(lambda format: format.pairs_itself).exclude(run__fitted__gt="")
    for event in {*idle, *unseated, *unranked}:
        try:
            tend(event)
        except Exception:  # One broken event must not stop the others.
            logger.exception("event.not_tended", extra={"event": event.pk})
    _mend_blocks()
    _tidy()


def _mend_blocks() -> None:
    # An organiser can end a match while its block waits, and can open it again.
    abandoned = Block.objects.filter(done=False, duel__match__over=True)
    if abandoned.exists():
        abandoned.delete()
    waiting = Exists(Block.objects.filter(duel=OuterRef("pk"), done=False))
    for pk in Duel.objects.in_play().filter(~waiting).values_list("pk", flat=True):
        with duelling.changing(pk) as duel:
            duelling.queue_next_block(duel)


def _tidy() -> None:
    if orphans := list(Duel.objects.filter(event=None, kind=Duel.Kind.YARDSTICK).values_list("pk", flat=True)):
        with transaction.atomic():  # Their event has been deleted.
            seating.release(orphans)
            erase(orphans)
    if (stale := HeldUpload.objects.filter(held_at__lt=Now() - timedelta(hours=1))).exists():
        stale.delete()
    if (gone := Worker.objects.filter(seen_at__lt=Now() - timedelta(hours=1))).exists():
        gone.delete()


def wakeups_due(queue: str) -> int:
    """How many messages to send now: one for each free slot with work, unless the last are still unanswered."""
    jobs: JobQuerySet[Block] | JobQuerySet[Validation]
    jobs = Block.objects.wanted().unpaused() if queue == Queue.Name.MATCHES else Validation.objects.all()
    if not (waiting := jobs.claimable().count()):
        return 0
    slots = Worker.objects.slots(queue)
    if (wanted := min(waiting, slots - jobs.running().count())) <= 0:
        return 0
    Queue.objects.get_or_create(name=queue)
    answered = Queue.objects.filter(Q(woken_at=None) | Q(woken_at__lt=Now() - WAKE_AGAIN_AFTER), name=queue)
    return wanted if answered.update(woken_at=Now()) else 0


def answer(queue: str) -> None:
    if (unanswered := Queue.objects.filter(name=queue, woken_at__isnull=False)).exists():
        unanswered.update(woken_at=None)
