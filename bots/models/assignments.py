"""A contest's assignments, what each student handed in for them, and what it earned."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from bots.models.bots import Version
from bots.models.contests import Student
from bots.models.events import new_secret
from core import fields
from league.models import Event, League

MAX_POINTS, MAX_REASON = 10_000, 1000
DEALS_SECRET_FOR = timedelta(days=7)
"""After the last extension has ended. One that is given in that time still gets the class's deals, unseen."""

_POINTS = [MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(MAX_POINTS))]


def plain(number: Decimal) -> str:
    """A number of points or a percentage, with no trailing zeros."""
    return f"{number.normalize():f}"


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def unmarked(self) -> Self:
        """Those in which some student's grade is not final."""
        being_marked = Grade.objects.filter(points=None, reopened=False)
        return self.filter(Q(marked_at=None) | Q(pk__in=being_marked.values("assignment")))

    def with_open_deals(self) -> Self:
        return self.filter(marked_at__lt=timezone.now() - DEALS_SECRET_FOR)

    def open_to(self, user: User, at: datetime) -> Self:
        """Those for which this account's upload at that moment is in time."""
        extended = Extension.objects.filter(student__in=Student.objects.with_teammates_of(user), until__gte=at)
        return self.filter(Q(deadline__gte=at) | Q(pk__in=extended.values("assignment")))


class Assignment(models.Model):
    class Tournament(models.TextChoices):
        SWISS = "swiss", "a Swiss"
        ROUND_ROBIN = "round_robin", "a round robin"
        KNOCKOUT = "knockout", "a knockout"

    league = models.ForeignKey(League, models.CASCADE, related_name="assignments")
    name = fields.CharField(max_length=80)
    deadline = models.DateTimeField(help_text="The last valid version uploaded by then is the one that is marked.")
    games = fields.PositiveIntegerField(
        default=200, validators=[MinValueValidator(1)], help_text="The least to play against each yardstick."
    )
    tournament = fields.CharField(
        max_length=20,
        choices=Tournament.choices,
        blank=True,
        help_text="After the last extension, the versions that were handed in also play this, for a rank.",
    )
    event = models.OneToOneField(
        Event, models.SET_NULL, null=True, blank=True, editable=False, related_name="+", help_text="That tournament."
    )
    tournament_started = models.BooleanField(default=False, editable=False, help_text="It is tried only once.")
    secret = fields.CharField(
        max_length=64, default=new_secret, editable=False, help_text="Never shown. Each seed is a keyed hash of it."
    )
    marked_at = models.DateTimeField(
        null=True, blank=True, editable=False, help_text="Since when every student's grade has been final."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        ordering = ["deadline", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bots:assignment", args=[self.pk])

    @property
    def points_possible(self) -> Decimal:
        return sum((mark.points for mark in self.marks.all()), Decimal(0))

    @property
    def least_games(self) -> int:
        """Games are played in pairs."""
        return self.games + self.games % 2


class Mark(models.Model):
    """The points that a win rate against a yardstick earns. A grade is the sum of the marks that were reached."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="marks")
    opponent = models.ForeignKey(Version, models.PROTECT, related_name="marks")
    win_rate = models.DecimalField(
        max_digits=5,
        decimal_places=4,
        validators=[MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(1))],
        help_text="From 0 to 1. A draw counts half.",
    )
    points = models.DecimalField(max_digits=7, decimal_places=2, validators=_POINTS)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.percent}% against {self.opponent.bot} earns {plain(self.points)} points"

    @property
    def percent(self) -> str:
        return plain(100 * self.win_rate)


class Submission(models.Model):
    """A version that is marked for an assignment, by one duel against each yardstick. A team shares it."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    version = models.ForeignKey(Version, models.CASCADE, related_name="submissions")
    final = models.BooleanField(help_text="It plays the secret deals. Otherwise it gives a provisional score.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "version", "final"], name="version_is_marked_once")
        ]

    def __str__(self) -> str:
        return f"{self.version} for {self.assignment}"


class Extension(models.Model):
    """A later deadline for one assignment. It holds for the student's whole team."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    student = models.ForeignKey(Student, models.CASCADE, related_name="extensions")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "student"], name="student_has_one_extension")]

    def __str__(self) -> str:
        return f"Extension of {self.assignment} for {self.student}"


class Grade(models.Model):
    """What a student had handed in when their deadline passed. Later uploads and changes of team leave it alone."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="grades")
    student = models.ForeignKey(Student, models.CASCADE, related_name="grades")
    deadline = models.DateTimeField(help_text="Their own, with any extension.")
    submission = models.ForeignKey(
        Submission, models.CASCADE, null=True, related_name="grades", help_text="Empty if they handed nothing in."
    )
    points = models.DecimalField(
        max_digits=9, decimal_places=2, null=True, help_text="Before any override. Empty while it is being marked."
    )
    reopened = models.BooleanField(
        default=False, help_text="Their deadline has moved. The version is kept, and counts until a later one does."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "student"], name="student_has_one_grade")]

    def __str__(self) -> str:
        return f"Grade of {self.student} for {self.assignment}"


class Override(models.Model):
    """A teacher's own points for a student. The latest holds, and none is ever changed."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="overrides")
    student = models.ForeignKey(Student, models.CASCADE, related_name="overrides")
    points = models.DecimalField(
        max_digits=7,
        decimal_places=2,
        null=True,
        blank=True,
        validators=_POINTS,
        help_text="Empty goes back to what the games earned.",
    )
    reason = fields.CharField(max_length=MAX_REASON, help_text="It is kept, and the student can read it.")
    by = fields.CharField(max_length=150, editable=False, help_text="The account's name, which outlasts the account.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Override of {self.assignment} for {self.student}"
