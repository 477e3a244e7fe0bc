from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from cardroom.models import Table
from core import fields
from games.models import Match
from jobs.models import MAX_ATTEMPTS, Job, JobQuerySet
from upcard_kit.review import EVALUATOR


class ReviewQuerySet(JobQuerySet["Review"]):
    def waiting(self) -> Self:
        return self.filter(done=False, attempts__lt=MAX_ATTEMPTS)

    def for_lists(self) -> Self:
        return self.defer("packed")


class Review(Job):
    """One game, reviewed. While it is being made again, the earlier review stays."""

    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="reviews", db_index=False)
    table = models.ForeignKey(
        Table, models.CASCADE, null=True, related_name="reviews", db_index=False, help_text="One that has no match."
    )
    game = fields.PositiveIntegerField(help_text="Its number. A Hollywood sheet is one game.")
    evaluator = fields.PositiveSmallIntegerField(null=True, help_text="The version that made it. Empty until one has.")
    packed = models.BinaryField(null=True, help_text="Its hands and what each move was worth, versioned.")
    figures = fields.JSONField(default=list, help_text="A cache: what that adds up to for each seat.")

    objects = ReviewQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="reviews_to_make")]
        constraints = [
            models.UniqueConstraint(fields=["match", "game"], name="game_of_a_match_is_reviewed_once"),
            models.UniqueConstraint(fields=["table", "game"], name="game_at_a_table_is_reviewed_once"),
            models.CheckConstraint(condition=Q(match=None) ^ Q(table=None), name="review_is_of_a_match_or_a_table"),
        ]

    def __str__(self) -> str:
        return f"Review of game {self.game} of " + (
            f"match {self.match_id}" if self.match_id else f"table {self.table_id}"
        )

    @property
    def state(self) -> str:
        if self.done:
            return "outdated" if (self.evaluator or 0) < EVALUATOR else "ready"
        running = self.lease is not None and self.due_at > timezone.now()
        return "failed" if self.attempts >= MAX_ATTEMPTS and not running else "waiting"
