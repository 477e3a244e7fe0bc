import json

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from core import fields
from core.models import Suspendable
from core.text import AsciiLower
from league.models import Player
from upcard_kit.arena.runtimes import RUNTIMES

HOUSE = "house"
"""The runtime of the bots that ship with Upcard. Every worker has it, with or without a sandbox."""


class BotFile(models.Model):
    """An upload's files, packed. They go when their bot is retired, unless they were handed in."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="bot_files"
    )
    sha256 = fields.CharField(max_length=64, db_index=True, help_text="Of `data`. Workers cache it by this.")
    data = models.BinaryField()
    size = fields.PositiveIntegerField(default=0, help_text="Bytes that count in the quota: see `Package.size`.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "sha256"], name="bot_file_is_stored_once")]

    def __str__(self) -> str:
        return self.sha256


class Prelude(models.Model):
    """Python that runs before a stored version's own code, in its sandbox.

    A migration writes one when the kit changes under stored bots, so that they play on with their files untouched.
    """

    source = fields.TextField()

    def __str__(self) -> str:
        return f"Prelude {self.pk}"


class HeldUpload(models.Model):
    """A file that the upload form keeps while it asks a question, so that nobody has to send it twice."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="held_uploads")
    filename = fields.CharField(max_length=255)
    data = models.BinaryField()
    framework_filename = fields.CharField(max_length=255, blank=True)
    framework = models.BinaryField(null=True, help_text="What an EAAI entry was written against.")
    held_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.filename


class Bot(Suspendable):
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="bots",
        help_text="Empty for a house bot, and once its author's account is deleted.",
    )
    name = fields.CharField(max_length=40)
    house = models.BooleanField(default=False, help_text="It ships with Upcard.")
    retired = models.BooleanField(default=False, help_text="Its files are gone. Its results stay.")

    class Meta:
        ordering = ["name__plain", "pk"]
        constraints = [
            models.UniqueConstraint(
                "owner", AsciiLower("name"), condition=Q(retired=False), name="bot_name_is_unique_for_its_owner"
            ),
            models.UniqueConstraint(fields=["name"], condition=Q(house=True), name="house_bot_is_unique"),
        ]

    def __str__(self) -> str:
        if self.suspended:  # Its name may be the reason, and its opponents' pages go on showing it.
            return f"Suspended bot {self.pk}"
        return f"house:{self.name}" if self.house else self.name

    def get_absolute_url(self) -> str:
        return reverse("bots:bot", args=[self.pk])

    @property
    def byline(self) -> str:
        """What tells it from another author's bot of the same name."""
        return "" if self.house or self.suspended else f" by {self.owner}" if self.owner_id else f" #{self.pk}"


class Version(models.Model):
    """One upload. What was uploaded never changes; only the verdict on it and its author's note are added."""

    class Status(models.TextChoices):
        PENDING = "pending", "being checked"
        READY = "ready", "ready"
        FAILED = "failed", "failed"

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="versions")
    number = fields.PositiveIntegerField(help_text="From 1, in the order of upload.")
    file = models.ForeignKey(
        BotFile,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="versions",
        help_text="Empty for a house bot and a retired one.",
    )
    filename = fields.CharField(max_length=255, blank=True, help_text="What the upload was called.")
    sha256 = fields.CharField(max_length=64, blank=True, help_text="Of the upload, as `sha256sum` gives it.")
    runtime = fields.CharField(max_length=20)
    entry = fields.TextField(blank=True, help_text="The file that is run, or an EAAI entry's class.")
    plays = fields.TextField(blank=True, default="", help_text="That file and its class, in words.")
    borrows = fields.TextField(blank=True, default="", help_text="Its use of the kit's trained networks, in words.")
    parameters = fields.JSONField(default=dict, blank=True, help_text="Values that replace the bot's own, by name.")
    note = fields.CharField(max_length=200, blank=True, default="", help_text="What changed. Only its authors see it.")
    restored_from = fields.PositiveIntegerField(
        null=True, blank=True, help_text="The number of the earlier version that this one puts back in play."
    )
    prelude = models.ForeignKey(
        Prelude, models.PROTECT, null=True, blank=True, related_name="versions", help_text="Empty for a new upload."
    )
    uploaded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The teammate who uploaded it. Empty if the bot's owner did.",
    )
    uploaded_at = models.DateTimeField(default=timezone.now)
    status = fields.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    seconds_a_game = models.FloatField(null=True, blank=True, help_text="Its CPU time, as validation found.")
    sleep_a_game = models.FloatField(default=0, help_text="The seconds that it slept for, as validation found.")

    class Meta:
        ordering = ["bot_id", "-number"]
        constraints = [models.UniqueConstraint(fields=["bot", "number"], name="version_number_is_unique")]

    def __str__(self) -> str:
        return str(self.bot) if self.runtime == HOUSE else f"{self.bot} v{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("bots:version", args=[self.bot_id, self.number])

    @property
    def ready(self) -> bool:
        return self.status == self.Status.READY

    @property
    def pending(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def plays_as(self) -> tuple[int | None, str]:
        """Equal for two versions that have the same files and parameters."""
        return self.file_id, json.dumps(self.parameters, sort_keys=True)

    @property
    def language(self) -> str:
        return RUNTIMES["python" if self.runtime == HOUSE else self.runtime].label


class Entrant(models.Model):
    """A bot's place in a league, where it is a player like any other."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="entrants")
    player = models.OneToOneField(Player, models.CASCADE, related_name="entrant")
    benched = models.ForeignKey(
        Version,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="A version that kept faulting, which this league's ladders no longer play.",
    )

    def __str__(self) -> str:
        return f"{self.bot} in {self.player.league}"
