from typing import Self

from django.db import models

from bots.models.bots import Bot, Version
from bots.models.contests import Student
from core import fields
from league.models import Event, Player
from upcard_kit.gin.seeds import Seed


def new_secret() -> str:
    return Seed.fresh().text


class Run(models.Model):
    """The playing of one event in a league of bots."""

    event = models.OneToOneField(Event, models.CASCADE, related_name="run")
    secret = fields.CharField(
        max_length=64,
        default=new_secret,
        editable=False,
        help_text="Never shown. The seed of each match in a round is a keyed hash of it.",
    )
    paused = models.BooleanField(default=False, help_text="Blocks in play finish, and no others start.")
    cancelled = models.BooleanField(
        default=False, editable=False, help_text="It was ended before its last match, so its grades are not final."
    )
    late_entries = models.BooleanField(
        default=False, help_text="A bot that is uploaded while the event is in play joins it."
    )
    independent_deals = models.BooleanField(
        default=True, help_text="Every game has deals of its own, so a bot has nothing to remember from a first leg."
    )
    follows_uploads = models.BooleanField(
        default=False, help_text="Each round takes a bot's newest version, and not the one that it began with."
    )
    yardsticks = models.ManyToManyField(
        Bot, blank=True, related_name="+", help_text="House bots that every entry also plays, for its grade."
    )
    fitted = fields.CharField(
        max_length=64, blank=True, editable=False, help_text="A ladder: a digest of what it was ranked from."
    )

    class Meta:
        verbose_name = "event's play"
        verbose_name_plural = "events' play"

    def __str__(self) -> str:
        return str(self.event)

    @classmethod
    def is_paused(cls, event: Event) -> bool:
        return cls.objects.filter(event=event, paused=True).exists()


class PickQuerySet(models.QuerySet["Pick"]):
    def handed_in(self) -> Self:
        """Those whose source is the organisers' to keep, as the join page tells a student."""
        return self.filter(student__hands_in=True)


class Pick(models.Model):
    """The version that plays for a bot in an event, and whose grade it earns. It is final once the event is."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="picks")
    player = models.ForeignKey(Player, models.CASCADE, related_name="picks")
    version = models.ForeignKey(Version, models.CASCADE, related_name="picks")
    student = models.ForeignKey(Student, models.SET_NULL, null=True, blank=True, related_name="picks")
    teammates = models.ManyToManyField(
        Student,
        blank=True,
        related_name="team_picks",
        help_text="The rest of that student's team, who share it.",
    )
    name = fields.CharField(max_length=40, help_text="The bot's, which loses its own with its author's account.")

    objects = PickQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "player"], name="player_has_one_pick")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version.number}"


class Absence(models.Model):
    """Why a student had no bot in an event, as things stood when it ended."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="absences")
    student = models.ForeignKey(Student, models.CASCADE, related_name="absences")
    reason = fields.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "student"], name="student_is_absent_once")]

    def __str__(self) -> str:
        return self.reason


class Rung(models.Model):
    """One row of a ladder's table: a cache of the ranking, which `bots.competitions.ladder` keeps."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="rungs")
    player = models.ForeignKey(Player, models.CASCADE, related_name="rungs")
    version = models.ForeignKey(Version, models.CASCADE, related_name="rungs")
    rank = fields.PositiveIntegerField()
    rating = models.FloatField()
    margin = models.FloatField(help_text="The rating's 95% interval reaches this far on either side.")
    games = fields.PositiveIntegerField()
    best_rank = fields.PositiveIntegerField(help_text="The highest place that its games leave open.")
    worst_rank = fields.PositiveIntegerField(help_text="The lowest.")

    class Meta:
        ordering = ["event_id", "rank"]
        constraints = [models.UniqueConstraint(fields=["event", "player"], name="player_has_one_rung")]

    def __str__(self) -> str:
        return f"{self.rank}. {self.version}"

    @property
    def too_close_to_call(self) -> bool:
        return self.best_rank != self.worst_rank
