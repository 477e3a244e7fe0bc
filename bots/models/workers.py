from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models.functions import Now

from core import fields

PRESENT_FOR = timedelta(minutes=2)


class Queue(models.Model):
    """One of Celery's queues. Its row keeps the sweep from flooding it with wake-ups."""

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
