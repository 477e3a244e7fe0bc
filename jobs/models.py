"""Jobs, each account's share of the workers, the workers themselves, timers and outages."""

import math
import secrets
import time
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce, Exp, Greatest, Now
from django.urls import reverse
from django.utils import timezone

from core import fields
from core.models import unsuspended

MAX_ATTEMPTS = 5
HALF_LIFE_SECONDS = 15 * 60
SITE = 0
"""The share of the work that no account asked for, such as a sample league's."""
PRESENT_FOR = timedelta(minutes=2)

J = TypeVar("J", bound="Job")


class JobQuerySet(models.QuerySet[J]):
    def wanted(self) -> Self:
        """The jobs that are still to be done."""
        return self.filter(done=False)

    def claimable(self) -> Self:
        return self.filter(done=False, due_at__lte=Now(), attempts__lt=MAX_ATTEMPTS)

    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        """The jobs that wait for a worker with these runtimes, or with None for any worker."""
        return self.claimable().filter(unsuspended("account"))

    def ahead_for_worker(self, runtimes: Collection[str] | None) -> Self:
        """The jobs that are not needed yet, which a worker with nothing else to do may run ahead of their turn."""
        return self.none()

    def running(self) -> Self:
        return self.filter(done=False, due_at__gt=Now(), lease__isnull=False)

    def stuck(self) -> Self:
        """The jobs that are out of attempts, and wait for an administrator."""
        return self.filter(Q(lease=None) | Q(due_at__lte=Now()), done=False, attempts__gte=MAX_ATTEMPTS)

    def retry(self) -> int:
        """Give the stuck jobs a new set of attempts, and return how many there were."""
        return self.stuck().update(attempts=0, lease=None, due_at=Now())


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


def new_key() -> str:
    return secrets.token_urlsafe(18)


class RequestJob(Job):
    """Work that a request asked for, and that takes too long to do in it. `jobs.deferred` starts and runs it."""

    key = fields.CharField(max_length=32, unique=True, default=new_key, editable=False)
    caller = fields.CharField(max_length=60, help_text="The account or the address that asked for it.")
    title = fields.CharField(max_length=255)
    function = fields.CharField(max_length=200, help_text="The dotted path of what does the work.")
    arguments = fields.JSONField(default=dict)
    next_url = fields.CharField(max_length=200, blank=True, help_text="The page that shows its result.")
    filename = fields.CharField(max_length=220, blank=True, help_text="If it makes a file.")
    content_type = fields.CharField(max_length=100, blank=True)
    metered = models.BooleanField(default=False, help_text="Its CPU time counts towards the limits on downloads.")
    doing = fields.CharField(max_length=100, blank=True)
    fraction = models.FloatField(null=True, blank=True, help_text="How much of that is done, if it is known.")
    result = fields.JSONField(null=True, blank=True)
    problem = fields.TextField(blank=True, help_text="Why it was refused, for whoever asked.")
    cancelled = models.BooleanField(default=False, help_text="Whoever asked for it wants it stopped.")
    stored_bytes = fields.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="request_jobs_to_do")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:progress", args=[self.key])

    @property
    def over(self) -> bool:
        return self.done or (self.attempts >= MAX_ATTEMPTS and (not self.lease or self.due_at < timezone.now()))

    @property
    def failure(self) -> str:
        """Why it has ended with no result, if it has."""
        if self.over and not self.done:
            return "This keeps failing on our side. It is in the site's log, so tell an administrator."
        return self.problem


class FilePart(models.Model):
    """A piece of the file that a `RequestJob` made, compressed with zlib."""

    job = models.ForeignKey(RequestJob, models.CASCADE, related_name="parts")
    lease = models.UUIDField(null=True, help_text="Of the attempt that stored it.")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.job}"


class Share(models.Model):
    """How long an account's jobs have lately held workers. The account that has used the least is served first."""

    account = fields.PositiveBigIntegerField(primary_key=True, help_text="Its id, or 0 for the site's own work.")
    seconds = models.FloatField(default=0, help_text="As of `counted_at`. It halves every 15 minutes.")
    counted_at = models.FloatField(default=0, help_text="In seconds since 1970.")

    def __str__(self) -> str:
        return f"Share of account {self.account}"

    @classmethod
    def charge(cls, account: int | None, seconds: float) -> None:
        """Add to the time that an account has used. A negative charge gives back what was paid ahead."""
        now, row = time.time(), cls.objects.filter(pk=account or SITE)
        charged = {"seconds": Greatest(_decayed(now) + seconds, 0.0), "counted_at": now}
        if not row.update(**charged):
            cls.objects.get_or_create(pk=account or SITE)
            row.update(**charged)

    @classmethod
    def used(cls) -> Coalesce:
        """For a query of jobs: the seconds that count against each one's account."""
        own = cls.objects.filter(pk=Coalesce(OuterRef("account"), SITE, output_field=fields.BigIntegerField()))
        return Coalesce(Subquery(own.values(left=_decayed(time.time()))), 0.0)


def _decayed(now: float) -> Any:
    exponent = (F("counted_at") - Value(now)) * (math.log(2) / HALF_LIFE_SECONDS)
    return F("seconds") * Exp(Greatest(exponent, -50.0))  # PostgreSQL takes an underflow for an error.


class Queue(models.Model):
    """One of Celery's queues. Its row keeps the scheduler from flooding it with wake-ups."""

    class Name(models.TextChoices):
        MATCHES = "matches"
        CHORES = "chores"

    name = fields.CharField(max_length=10, primary_key=True, choices=Name.choices)
    woken_at = models.DateTimeField(null=True, help_text="When the wake-up still unanswered was sent.")

    def __str__(self) -> str:
        return self.name


class WorkerQuerySet(models.QuerySet["Worker"]):
    def present(self) -> Self:
        return self.filter(seen_at__gt=Now() - PRESENT_FOR)

    def serving(self, queue: str) -> Self:
        return self.filter(queues__contains=queue)

    def slots(self, queue: str) -> int:
        """How many of a queue's jobs can run at once. A worker that has not reported yet may be there."""
        return self.present().serving(queue).aggregate(slots=models.Sum("slots"))["slots"] or 1


class Worker(models.Model):
    """What a Celery worker last said of itself."""

    name = fields.CharField(max_length=255, unique=True)
    queues = fields.CharField(max_length=255, help_text="With commas between.")
    slots = fields.PositiveSmallIntegerField(default=1, help_text="How many jobs it runs at once.")
    runtimes = fields.JSONField(default=list, help_text="The languages whose starter bots played on its machine.")
    runtime_problems = fields.JSONField(default=dict, help_text="For each other one installed there, why it did not.")
    packages = fields.JSONField(default=dict, help_text="The version of each that Python bots can import there.")
    package_problems = fields.JSONField(default=dict, help_text="For each other one that they should, why not.")
    sandbox_problem = fields.TextField(blank=True, help_text="Why it cannot run uploads, and what to do.")
    seen_at = models.DateTimeField(db_default=Now())

    objects = WorkerQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class TimerQuerySet(models.QuerySet["Timer"]):
    def due(self, now: datetime) -> Self:
        """The timers that a worker can claim: those whose time has come, and those whose worker has died."""
        return self.filter(Q(due_at__lte=now, leased_until=None) | Q(leased_until__lte=now))


class Timer(models.Model):
    """When to look at something next. `jobs.timers` has the rules."""

    kind = fields.CharField(max_length=40, help_text="A name from `TIMERS` in `upcard.wiring`.")
    key = fields.PositiveBigIntegerField(default=0, help_text="The id of the row to look at, or 0 for the whole site.")
    due_at = models.DateTimeField(null=True, help_text="Empty if nothing has set it since it last fired.")
    leased_until = models.DateTimeField(null=True, help_text="Until then, a worker is running it.")
    failures = fields.PositiveIntegerField(default=0, help_text="How many times in a row it has raised an error.")

    objects = TimerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_timer_for_each_thing")]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="timers_set"),
            models.Index(fields=["leased_until"], condition=Q(leased_until__isnull=False), name="timers_running"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}" if self.key else self.kind


class Heartbeat(models.Model):
    """The one row in which web processes record that the site is up."""

    at = models.DateTimeField()
    next_by = models.DateTimeField(help_text="If there is no other by then, the site has been down since this one.")

    def __str__(self) -> str:
        return f"Up at {self.at}"


class Outage(models.Model):
    """A time in which no web process recorded a heartbeat."""

    began_at = models.DateTimeField()
    ended_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Down from {self.began_at} to {self.ended_at}"
