"""Move events of bots on: after each job, and in a sweep that finds whatever was left undone."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from bots import versions
from bots.competitions import block_queue, duels, ladder, tournaments
from bots.courses import integrity, marker
from bots.models import Assignment, Block, Duel, HeldUpload, Validation
from bots.models.duels import DuelQuerySet
from core.models import unsuspended
from games.deletion import purge
from games.models import Match
from league.models import Event, Fixture, League, Round, Season

logger = logging.getLogger(__name__)


def advance(event: Event) -> None:
    """Give an event of bots whatever matches it is due."""
    if event.format_spec.pairs_itself:
        ladder.advance(event)
    else:
        tournaments.advance(event)
    integrity.queue_graded(event.league, event.picks.all())


def after_job(job: Block | Validation, **details: object) -> None:
    _advance_each(job.events().select_related("season__league"))


def sweep(league: int | None = None) -> None:
    """Do whatever is left undone in a league that has changed, or on the whole site."""
    opened = Exists(Round.objects.filter(event=OuterRef("pk")).exclude(status=Round.Status.SCHEDULED))
    in_play = Fixture.objects.filter(event=OuterRef("pk")).in_play()
    contests = Season.objects.filter(league__kind=League.Kind.BOTS)  # Joined, SQLite reads the clubs' fixtures first.
    events = Event.objects.filter(season__in=contests).select_related("season__league")
    in_scope = Duel.objects.all()
    if league:
        events, in_scope = events.filter(season__league=league), in_scope.filter(event__season__league=league)
    self_pairing = Event.objects.whose_format(lambda format: format.pairs_itself)
    idle = events.unfinished().filter(Q(pk__in=self_pairing) | (opened & ~Exists(in_play)))
    without_duels = events.filter(pk__in=tournaments.without_duels().values("event"))
    unranked = events.whose_format(lambda format: format.pairs_itself).exclude(run__fitted__gt="")
    _advance_each({*idle, *without_duels, *unranked})
    _mark(Assignment.objects.filter(league=league) if league else Assignment.objects.unmarked())
    _repair_blocks(in_scope)
    _delete_leftovers()


def _advance_each(events: Iterable[Event]) -> None:
    for event in events:
        if event.league.suspended:
            continue
        try:
            advance(event)
        except Exception:  # One broken event must not stop the others, and one that was just deleted is no news.
            if Event.objects.filter(pk=event.pk).exists():
                logger.exception("event.not_advanced", extra={"event": event.pk})


def _mark(assignments: QuerySet[Assignment]) -> None:
    for league in League.objects.filter(unsuspended(), pk__in=assignments.values("league")):
        try:
            marker.advance(league)
        except Exception:  # As with events.
            if League.objects.filter(pk=league.pk).exists():
                logger.exception("assignments.not_advanced", extra={"league": league.pk})


def _repair_blocks(in_scope: DuelQuerySet) -> None:
    # An organiser can end a match while its block waits, and can open it again.
    abandoned = Block.objects.filter(done=False, duel__match__over=True).values_list("duel", flat=True)
    waiting = Exists(Block.objects.filter(duel=OuterRef("pk"), done=False))
    for pk in {*abandoned, *in_scope.in_play().filter(~waiting).values_list("pk", flat=True)}:
        with suppress(Duel.DoesNotExist), duels.locked(pk) as duel:  # It may have been deleted since.
            block_queue.update(duel)


def _delete_leftovers() -> None:
    orphans = Duel.objects.filter(event=None, submission=None, kind__in=[Duel.Kind.YARDSTICK, Duel.Kind.MARKING])
    for pk in list(orphans.values_list("pk", flat=True)):
        purge(Match.objects.filter(pk=pk))  # One at a time, as a class's marking is too much for one transaction.
    versions.delete_unwanted_files()
    if (stale := HeldUpload.objects.filter(held_at__lt=Now() - timedelta(hours=1))).exists():
        stale.delete()
