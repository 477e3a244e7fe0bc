"""Work for a worker. The rows are the queue; a Celery message only says to come and look."""

from collections.abc import Collection
from typing import Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from bots.models.bots import Version
from bots.models.duels import Duel
from bots.models.workers import Queue, Worker
from core import fields
from league.models import Event, League

MAX_ATTEMPTS = 5

J = TypeVar("J", bound="Job")


class JobQuerySet(models.QuerySet[J]):
    def claimable(self) -> Self:
        return self.filter(done=False, due_at__lte=Now(), attempts__lt=MAX_ATTEMPTS)

    def running(self) -> Self:
        return self.filter(done=False, due_at__gt=Now(), lease__isnull=False)

    def stuck(self) -> Self:
        """Out of attempts. They wait for an administrator."""
        return self.filter(Q(lease=None) | Q(due_at__lte=Now()), done=False, attempts__gte=MAX_ATTEMPTS)


class Job(models.Model):
    """Something that one worker at a time holds by a lease. `jobs.leases` has the rules."""

    done = models.BooleanField(default=False)
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Whose share of the workers it uses. Empty for the site's own.",
    )
    due_at = models.DateTimeField(
        db_default=Now(), help_text="It can be claimed from then: when its lease, or a pause, runs out."
    )
    lease = models.UUIDField(null=True, blank=True, help_text="Known only to the worker that holds it.")
    attempts = fields.PositiveSmallIntegerField(default=0, help_text="Claims that were not handed back.")
    worker = fields.CharField(max_length=255, blank=True, help_text="Who claimed it last.")
    error = fields.TextField(blank=True, help_text="What went wrong on our side in the last attempt.")

    class Meta:
        abstract = True

    def events(self) -> models.QuerySet[Event]:
        """Those that may be able to move on once it is done."""
        return Event.objects.none()


class OneVersionQuerySet(JobQuerySet[J]):
    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        jobs = self.claimable()
        return jobs if runtimes is None else jobs.filter(version__runtime__in=runtimes)


class ValidationQuerySet(OneVersionQuerySet["Validation"]):
    pass


class Validation(Job):
    """A version's trial against a house bot, and the report that its author reads."""

    version = models.OneToOneField(Version, models.CASCADE, related_name="validation")
    league = models.ForeignKey(
        League, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Whose rules and limits."
    )
    hands = fields.PositiveIntegerField(default=0, help_text="How many it played.")
    problem = fields.TextField(blank=True, help_text="Why it failed.")
    log = fields.TextField(blank=True, help_text="What it printed.")

    objects = ValidationQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="validations_to_do")]

    def __str__(self) -> str:
        return f"Validation of {self.version}"

    def events(self) -> models.QuerySet[Event]:
        return Event.objects.filter(finished=False, entries__player__entrant__bot__versions=self.version_id)

    @property
    def waiting(self) -> str:
        """Why there is no verdict yet, if that is more than the queue."""
        if self.done:
            return ""
        if Validation.objects.stuck().filter(pk=self.pk).exists():
            return "The trial keeps failing on our side, which is no fault of this bot. An administrator can retry it."
        workers = Worker.objects.present().serving(Queue.Name.MATCHES)
        problems = [worker.sandbox_problem for worker in workers if self.version.runtime in worker.runtimes]
        if not problems:
            return f"No worker that has {self.version.language} is running. The trial starts when one is."
        return f"Uploads are waiting. {problems[0]}" if all(problems) else ""


class BlockQuerySet(JobQuerySet["Block"]):
    def wanted(self) -> Self:
        """Those still to be played: not of a match that an organiser has since ended."""
        return self.filter(done=False, duel__match__over=False)

    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        jobs = self.claimable().wanted().exclude(duel__event__run__paused=True)
        if runtimes is None:
            return jobs
        return jobs.filter(duel__home__runtime__in=runtimes, duel__away__runtime__in=runtimes)


class Block(Job):
    """A match's next games, as many as fit its time and its duel's `block_games`: the unit of leasing and storage."""

    duel = models.ForeignKey(Duel, models.CASCADE, related_name="blocks", db_index=False)
    number = fields.PositiveIntegerField(help_text="Its place in the match, from 0.")
    seconds = models.FloatField(default=0, help_text="How long it held a worker.")

    objects = BlockQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["duel", "number"], name="block_number_is_unique")]
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="blocks_to_play")]

    def __str__(self) -> str:
        return f"Block {self.number + 1} of match {self.duel_id}"

    def events(self) -> models.QuerySet[Event]:
        return Event.objects.filter(duels=self.duel_id)


class FingerprintQuerySet(OneVersionQuerySet["Fingerprint"]):
    pass


class Fingerprint(Job):
    """How a version plays its league's secret hands. It is a cache: a missing one is taken again."""

    league = models.ForeignKey(League, models.CASCADE, related_name="fingerprints", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    rules = fields.JSONField(help_text="The league's, when it was asked for.")
    seed = fields.CharField(max_length=64, editable=False, help_text="The same for all of a league's. Never shown.")
    turns = fields.JSONField(default=list, help_text="For each hand, what the bot did at each turn.")
    telling = models.BooleanField(default=False, help_text="It has enough turns to be judged by.")
    alike = fields.JSONField(default=list, help_text="[version, share of turns] for each earlier one that it is like.")

    objects = FingerprintQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["league", "version"], name="fingerprint_is_taken_once")]
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="fingerprints_to_take")]

    def __str__(self) -> str:
        return f"Fingerprint of {self.version}"
