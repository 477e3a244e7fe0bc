from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from decimal import Decimal
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from core import fields
from core.models import Suspendable
from games.models import HasLength
from jobs.timers import set_timer
from league.models.formats import FORMAT_SPECS
from league.models.points import HasPoints, net_points_field, validate_tiebreaks
from league.tiebreaks import Tiebreak
from upcard_kit.gin.rules import PRESETS, Rules

MAX_PARTS = 26
"""Of sections in an event, and of divisions in a season."""
_locked: ContextVar[frozenset[int]] = ContextVar("locked_leagues", default=frozenset())


def division_names(count: int) -> list[str]:
    return [f"Division {number + 1}" for number in range(count)] if count > 1 else []


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"} | {settings.TIME_ZONE})


def site_time_zone() -> str:
    return settings.TIME_ZONE


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(f"There is no time zone called “{name}”. Give one such as America/New_York.")


class League(HasLength, HasPoints, Suspendable):
    """A club or a bot contest. Its match length, points and tiebreaks are the defaults for new events."""

    class Kind(models.TextChoices):
        PEOPLE = "people", "people"
        BOTS = "bots", "bots"

    class Listing(models.TextChoices):
        LISTED = "listed", "listed"
        NEW = "new", "listed once it is a week old and has played"
        UNLISTED = "unlisted", "not listed"

    name = fields.CharField(max_length=80)
    slug = fields.SlugField(max_length=60, unique=True, help_text="Its name in web addresses.")
    description = fields.TextField(max_length=2000, blank=True, help_text="Plain text for the league's page.")
    kind = fields.CharField("league of", max_length=10, choices=Kind.choices, default=Kind.PEOPLE)
    preset = fields.CharField("rules", max_length=20, choices=[(name, name) for name in PRESETS], default="classic")
    house_rules = fields.JSONField(default=dict, blank=True, help_text="Settings that differ from the preset.")
    public = models.BooleanField(default=True, help_text="If not, only members and organisers can see it.")
    listing = fields.CharField(
        "on the home page",
        max_length=10,
        choices=Listing.choices,
        default=Listing.LISTED,
        help_text="Only an administrator can change this. Members always find their own league there.",
    )
    time_zone = fields.CharField(
        max_length=64,
        default=site_time_zone,
        validators=[validate_time_zone],
        help_text="Its dates and times go by this zone's clock.",
    )
    organisers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="organised_leagues", blank=True)
    sample = models.BooleanField(default=False, help_text="Made-up data that shows what Upcard does.")
    created_at = models.DateTimeField(auto_now_add=True)
    revision = fields.PositiveBigIntegerField(
        default=0, editable=False, help_text="Goes up with every change inside the league."
    )
    ratings_stale = models.BooleanField(
        default=False, editable=False, help_text="A result has changed since the ratings were worked out."
    )
    ratings_leased_until = models.DateTimeField(
        null=True, editable=False, help_text="Until then, a worker is working them out."
    )

    class Meta(HasLength.Meta):
        abstract = False
        ordering = ["name__plain", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league:league", args=[self.slug])

    @property
    def rules(self) -> Rules:
        return PRESETS[self.preset].changed(self.house_rules)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    @property
    def of_bots(self) -> bool:
        """Whether its players are programs."""
        return self.kind == self.Kind.BOTS

    @property
    def noun(self) -> str:
        """What the pages call it."""
        return "contest" if self.of_bots else "league"

    @cached_property
    def shows_seasons(self) -> bool:
        """A contest keeps its one season out of sight."""
        return not self.of_bots or self.seasons.count() > 1

    @property
    def refereed(self) -> bool:
        """Whether all its new matches are refereed. For a match that exists, read `Match.refereed`."""
        return self.of_bots

    @property
    def has_ratings(self) -> bool:
        """Whether its players are rated. Bots are ranked by a ladder instead."""
        return not self.of_bots

    def bye_points_in(self, format: str) -> Decimal:
        """Return what a bye is worth in an event of this format, unless the event sets its own value."""
        return Decimal(self.bye_points if format not in FORMAT_SPECS or FORMAT_SPECS[format].rewards_byes else 0)

    def current_season(self) -> "Season":
        return self.seasons.earliest("closed", "-pk")

    def lock(self) -> None:
        """Wait for other writers in this league, and keep them waiting until this transaction ends.

        An UPDATE takes the lock on SQLite as well as on PostgreSQL, and the new revision tells polling
        pages that something changed, as the timer tells a worker. Rows read before the call may be stale: read
        them again.
        """
        League.objects.filter(pk=self.pk).update(revision=F("revision") + 1)
        set_timer("league", self.pk)
        self.refresh_from_db(fields=["revision", "ratings_stale", "ratings_leased_until", "suspended_at"])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Run a block in a transaction that holds the lock. Within another such block, this is only a savepoint."""
        with transaction.atomic():
            if self.pk not in (held := _locked.get()):
                self.lock()
            token = _locked.set(held | {self.pk})
            try:
                yield
            finally:
                _locked.reset(token)


class Season(models.Model):
    """A run of events with one table. A league's current season is the one that is not closed."""

    class Method(models.TextChoices):
        ALL = "all", "add up every event"
        BEST = "best", "add up each player's best events"
        AVERAGE = "average", "average the points a match"

    league = models.ForeignKey(League, models.CASCADE, related_name="seasons")
    name = fields.CharField(max_length=80)
    method = fields.CharField("season table", max_length=10, choices=Method.choices, default=Method.ALL)
    best_events = fields.PositiveSmallIntegerField(default=8, help_text="How many of the best events count.")
    minimum_matches = fields.PositiveSmallIntegerField(
        default=10, help_text="With an average: how many matches a player needs to be ranked."
    )
    net_points = net_points_field()
    playoff_seats = fields.PositiveSmallIntegerField(
        "play-off seats",
        null=True,
        blank=True,
        default=4,
        validators=[MaxValueValidator(1024)],
        help_text="The season's page shows each player's chance of a seat. Empty if there is no play-off.",
    )
    planned_events = fields.PositiveSmallIntegerField(
        "events in all",
        null=True,
        blank=True,
        validators=[MaxValueValidator(366)],
        help_text="How many will count for the season, for those chances. Empty goes by the events set up so far.",
    )
    divisions = fields.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_PARTS)],
        help_text="Each is ranked by itself, and Division 1 is the highest.",
    )
    promoted = fields.PositiveSmallIntegerField(
        "promoted and relegated", default=2, help_text="So many go up from each division, and as many down."
    )
    closed = models.BooleanField(default=False, editable=False, help_text="Only a correction changes its table.")
    tiebreaks = fields.JSONField(
        default=list,
        blank=True,
        editable=False,
        validators=[validate_tiebreaks],
        help_text="Once it is closed: the league's tiebreaks as they were.",
    )

    class Meta:
        ordering = ["league_id", "-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["league", "name"],
                name="season_name_is_unique",
                violation_error_message="This league already has a season of that name.",
            ),
            models.CheckConstraint(
                name="season_counts_an_event",
                condition=models.Q(best_events__gte=1),
                violation_error_message="At least one event has to count.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league:season", args=[self.pk])

    @property
    def method_in_words(self) -> str:
        if self.method == self.Method.BEST:
            return f"add up each player's best {f'{self.best_events} events' if self.best_events > 1 else 'event'}"
        return self.get_method_display()

    @property
    def division_names(self) -> list[str]:
        """The names of its divisions. Empty if it has one table."""
        return division_names(self.divisions)

    def placed(self) -> dict[int, int]:
        """Map players' ids to their divisions. Players in the lowest division are left out."""
        rows = self.placements.filter(division__lt=self.divisions)
        return dict(rows.values_list("player", "division")) if self.divisions > 1 else {}

    @property
    def tiebreak_order(self) -> list[Tiebreak]:
        return [Tiebreak(name) for name in self.tiebreaks] if self.closed else self.league.tiebreak_order
