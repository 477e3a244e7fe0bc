"""Finding whatever a lost message or a dead worker left undone, and waking workers for it."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from bots import versions
from bots.competitions import duels, ladder, tournaments
from bots.models import Block, Duel, HeldUpload, Queue, Worker
from games.bulk import erase
from jobs import queue as jobs
from league import deletion
from league.models import Event, Fixture, League, Round

logger = logging.getLogger(__name__)

WAKE_AGAIN_AFTER = timedelta(seconds=10)


def advance(event: Event) -> None:
    """Give an event of bots whatever matches it is due."""
    if event.format_spec.pairs_itself:
        ladder.advance(event)
    else:
        tournaments.advance(event)


def sweep() -> None:
    opened = Exists(Round.objects.filter(event=OuterRef("pk")).exclude(status=Round.Status.SCHEDULED))
    in_play = Fixture.objects.filter(event=OuterRef("pk")).in_play()
    events = Event.objects.filter(season__league__kind=League.Kind.BOTS).select_related("season__league")
    self_pairing = Event.objects.whose_format(lambda format: format.pairs_itself)
    idle = events.filter(Q(pk__in=self_pairing) | (opened & ~Exists(in_play)), finished=False)
    unseated = events.filter(pk__in=tournaments.unseated().values("event"))
    unranked = events.whose_format(lambda format: format.pairs_itself).exclude(run__fitted__gt="")
    advance_events({*idle, *unseated, *unranked})
    _mend_blocks()
    _tidy()


def advance_events(events: Iterable[Event]) -> None:
    for event in events:
        try:
            advance(event)
        except Exception:  # One broken event must not stop the others, and one that was just deleted is no news.
            if Event.objects.filter(pk=event.pk).exists():
                logger.exception("event.not_tended", extra={"event": event.pk})


def _mend_blocks() -> None:
    # An organiser can end a match while its block waits, and can open it again.
    abandoned = Block.objects.filter(done=False, duel__match__over=True)
    if abandoned.exists():
        abandoned.delete()
    waiting = Exists(Block.objects.filter(duel=OuterRef("pk"), done=False))
    for pk in Duel.objects.in_play().filter(~waiting).values_list("pk", flat=True):
        # A match that has been deleted or paired again since is passed over.
        with suppress(ObjectDoesNotExist, ValidationError), duels.changing(pk) as duel:
            duels.queue_next_block(duel)


def _tidy() -> None:
    if orphans := list(Duel.objects.filter(event=None, kind=Duel.Kind.YARDSTICK).values_list("pk", flat=True)):
        with transaction.atomic():  # Their event has been deleted.
            deletion.release(orphans)
            erase(orphans)
    versions.delete_unwanted_files()
    if (stale := HeldUpload.objects.filter(held_at__lt=Now() - timedelta(hours=1))).exists():
        stale.delete()
    if (gone := Worker.objects.filter(seen_at__lt=Now() - timedelta(hours=1))).exists():
        gone.delete()


def wakeups_due() -> int:
    """How many messages to send now: one for each free slot with work, unless the last are still unanswered."""
    queue = Queue.Name.MATCHES
    if not (waiting := jobs.waiting()) or (wanted := min(waiting, Worker.objects.slots(queue) - jobs.running())) <= 0:
        return 0
    Queue.objects.get_or_create(name=queue)
    answered = Queue.objects.filter(Q(woken_at=None) | Q(woken_at__lt=Now() - WAKE_AGAIN_AFTER), name=queue)
    return wanted if answered.update(woken_at=Now()) else 0


def answer() -> None:
    if (unanswered := Queue.objects.filter(name=Queue.Name.MATCHES, woken_at__isnull=False)).exists():
        unanswered.update(woken_at=None)
