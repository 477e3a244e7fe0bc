from collections import defaultdict
from datetime import datetime
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from accounts.invitations import new_code
from accounts.models import User
from bots.models.bots import Version
from core import fields
from league.models import Event, League
from upcard_kit.arena.limits import Limits

MAX_NAME = 80


def _between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Contest(models.Model):
    """Who may enter a league of bots, and within what limits. A league without one has the defaults."""

    class Admission(models.TextChoices):
        OPEN = "open", "anyone who can see the contest"
        CODE = "code", "whoever has the invitation code"
        ROSTER = "roster", "only the students on the roster"

    league = models.OneToOneField(League, models.CASCADE, related_name="contest")
    admission = fields.CharField("who may enter", max_length=10, choices=Admission.choices, default=Admission.OPEN)
    code = fields.CharField("invitation code", max_length=10, unique=True, default=new_code)
    deadline = models.DateTimeField(
        null=True, blank=True, help_text="The last valid version uploaded before it is the one that plays."
    )
    cpu_seconds = fields.PositiveSmallIntegerField("CPU seconds a game", default=30, validators=_between(1, 600))
    memory_mb = fields.PositiveSmallIntegerField("memory in MB", default=512, validators=_between(64, 8192))
    runtimes = fields.JSONField("languages", default=list, blank=True, help_text="Empty allows them all.")
    bots_per_author = fields.PositiveSmallIntegerField(default=5, validators=_between(1, 100))
    block_games = fields.PositiveSmallIntegerField(
        "games in a block",
        default=100,
        validators=_between(2, 1000),
        help_text="A match is played and stored in blocks. A bot's process lives for one block at most.",
    )
    house_networks = models.BooleanField(
        "entries may use the shark, the orca and the review's networks",
        default=True,
        help_text="They ship with the kit, and a few lines that call them make a very strong bot.",
    )
    assistants = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="assisted_contests",
        help_text="They see the students' work and grades, and give extensions.",
    )

    def __str__(self) -> str:
        return str(self.league)

    def get_absolute_url(self) -> str:
        return reverse("bots:contest", args=[self.league.slug])

    @classmethod
    def of(cls, league: League) -> Self:
        stored = cls.objects.filter(league=league).first() or cls()
        stored.league = league
        return stored.within_quotas()

    def within_quotas(self) -> Self:
        """Lower the limits that are above the site's, which the operator may have lowered since they were set."""
        self.cpu_seconds = min(self.cpu_seconds, settings.UPCARD_MAX_CPU_SECONDS)
        self.memory_mb = min(self.memory_mb, settings.UPCARD_MAX_MEMORY_MB)
        return self

    def clean(self) -> None:
        quotas = {"cpu_seconds": settings.UPCARD_MAX_CPU_SECONDS, "memory_mb": settings.UPCARD_MAX_MEMORY_MB}
        if over := {name: most for name, most in quotas.items() if (getattr(self, name) or 0) > most}:
            message = "This site allows at most {:,}. (Its operator sets this, as UPCARD_MAX_{}.)"
            raise ValidationError({name: message.format(most, name.upper()) for name, most in over.items()})

    @property
    def limits(self) -> Limits:
        return Limits(cpu_seconds=self.cpu_seconds, memory_mb=self.memory_mb)

    def allows(self, runtime: str) -> bool:
        return not self.runtimes or runtime in self.runtimes

    def takes(self, version: Version) -> bool:
        return self.allows(version.runtime) and (self.house_networks or not version.borrows)

    def local(self, moment: datetime) -> str:
        """A time as the class is told it."""
        told = f"{moment.astimezone(self.league.zone):%a %d %b %Y, %H:%M %Z}"
        return told if told.endswith(self.league.time_zone) else f"{told} ({self.league.time_zone})"

    def deadline_with(self, extension: datetime | None) -> datetime | None:
        return max(self.deadline, extension) if self.deadline and extension else self.deadline


class StudentQuerySet(models.QuerySet["Student"]):
    def enrolled(self) -> Self:
        return self.filter(removed=False)

    def unclaimed(self) -> Self:
        """Those whose code still admits someone."""
        return self.enrolled().filter(user=None, account_deleted=False)

    def with_teammates_of(self, user: User) -> Self:
        """An account's own places, and those of everyone who is in a team with it."""
        own = Student.objects.filter(user=user, league=OuterRef("league"), team=OuterRef("team")).exclude(team="")
        return self.enrolled().filter(Q(user=user) | Exists(own), league__in=user.studies.values("league"))

    def teams(self) -> dict[int, list["Student"]]:
        """Map each account to its team, or to its own place if it works alone. Call it on one league's students."""
        teams: defaultdict[str | int, list[Student]] = defaultdict(list)
        for student in self.enrolled():
            teams[student.team or student.pk].append(student)
        return {student.user_id: team for team in teams.values() for student in team if student.user_id}


class Student(models.Model):
    """An author in one league: on its roster, or there by its code, or by having entered a bot."""

    league = models.ForeignKey(League, models.CASCADE, related_name="students")
    name = fields.CharField(max_length=MAX_NAME)
    number = fields.CharField("student number", max_length=120, blank=True)
    email = fields.EmailField("email address", blank=True)
    team = fields.CharField(max_length=MAX_NAME, blank=True, help_text="A team shares its bots and its grades.")
    code = fields.CharField(max_length=10, unique=True, default=new_code, help_text="Claims this place.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="studies",
        help_text="Empty until they use their code, and once their account is deleted.",
    )
    hands_in = models.BooleanField(
        default=False, help_text="They joined by a code, and were told that organisers get their source."
    )
    extension = models.DateTimeField(null=True, blank=True, help_text="Their own, later deadline.")
    account_deleted = models.BooleanField(default=False, help_text="Their grades and handed-in sources stay.")
    removed = models.BooleanField(default=False, help_text="Off the roster, and kept for the events that they were in.")
    missed = models.ManyToManyField(
        Event, blank=True, related_name="+", help_text="Events that had finished before they were added."
    )
    graded_in = models.ManyToManyField(
        Event, blank=True, related_name="+", help_text="Once they are removed: the events that had finished with them."
    )

    objects = StudentQuerySet.as_manager()

    class Meta:
        ordering = ["name__plain", "pk"]
        constraints = [models.UniqueConstraint(fields=["league", "user"], name="student_joins_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def self_made(self) -> bool:
        """Whether joining made this row, which then holds nothing that a teacher typed."""
        typed = self.number or self.email or self.team
        return self.user is not None and self.name == self.user.username[:MAX_NAME] and not typed

    @property
    def label(self) -> str:
        """The name, with what tells it from a namesake's."""
        return " · ".join(filter(None, [self.name, self.number or self.email]))

    def with_teammates(self) -> StudentQuerySet:
        team = Q(team=self.team) if self.team else Q(pk=self.pk)
        return Student.objects.enrolled().filter(team, league=self.league_id)


class Sponsor(models.Model):
    """The account that started a league of bots. The league's events count against its share and quotas.

    It is not simply an organiser, since an organiser can appoint anyone and then leave.
    """

    league = models.OneToOneField(League, models.CASCADE, primary_key=True, related_name="sponsor")
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sponsorships")

    def __str__(self) -> str:
        return f"{self.account} for {self.league}"

    @classmethod
    def of(cls, league: League) -> int | None:
        """The account's id. Where an administrator started the league, its first other organiser takes it on."""
        if sponsor := cls.objects.filter(league=league).first():
            return sponsor.account_id
        appointed = League.organisers.through.objects.filter(league=league, user__is_superuser=False)
        if first := appointed.order_by("pk").values_list("user", flat=True).first():
            return cls.objects.get_or_create(league=league, defaults={"account_id": first})[0].account_id
        return None
