import secrets
from typing import cast

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core import fields
from league.models.events import Event
from league.models.leagues import League
from league.models.players import Player

MAX_SUBJECT, MAX_TEXT = 250, 5000


class Notice(models.Model):
    """Something that one member, or one account such as a student's, has been told."""

    class Kind(models.TextChoices):
        ANNOUNCEMENT = "announcement"
        REMINDER = "reminder"
        PLACE = "place", "A place from the waiting list"
        ROUND = "round", "An online round"
        CHALLENGE = "challenge"
        MOVE = "move", "A move that is due"
        TIME_LOSS = "time_loss", "A loss on time"
        RESULTS = "results"
        DEADLINE = "deadline", "An assignment's deadline"
        GRADE = "grade"
        MESSAGE = "message", "An organiser's message"

    league = models.ForeignKey(League, models.CASCADE, related_name="notices")
    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="notices")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="notices")
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="notices")
    kind = fields.CharField(max_length=20, choices=Kind.choices)
    subject = fields.CharField(max_length=MAX_SUBJECT, help_text="One line that makes sense by itself.")
    text = fields.TextField(blank=True, help_text="Plain text.")
    path = fields.CharField(max_length=200, blank=True, help_text="The page that it leads to, if any.")
    key = fields.CharField(max_length=80, blank=True, help_text="Nobody gets two of one kind with the same key.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["key"], name="notice_by_key")]
        constraints = [
            models.CheckConstraint(name="notice_has_one_recipient", condition=Q(player=None) ^ Q(user=None)),
        ]

    def __str__(self) -> str:
        return self.subject

    @property
    def recipient(self) -> Player | User:
        return cast(Player | User, self.player or self.user)


def new_secret() -> str:
    return secrets.token_hex(12)


class Subscription(models.Model):
    """Whether an address wants a league's mail. It outlasts its player, so that adding them again changes nothing."""

    league = models.ForeignKey(League, models.CASCADE, related_name="subscriptions", db_index=False)
    address = fields.EmailField(help_text="In small letters.")
    secret = fields.CharField(
        max_length=24, unique=True, default=new_secret, help_text="Sent only to the address, and shown to nobody."
    )
    invited_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Automatic notices count towards this account's daily limit.",
    )
    invitations = fields.PositiveSmallIntegerField(default=0, help_text="How many it was sent before it answered.")
    invited_at = models.DateTimeField(null=True, help_text="When the last one was sent.")
    confirmed = models.BooleanField(default=False, help_text="Its owner has opened a link that was mailed to it.")
    turned_off = models.BooleanField(default=False, help_text="Its owner wants no more.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["league", "address"], name="subscription_is_unique")]

    def __str__(self) -> str:
        return self.address
