from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from string import ascii_uppercase
from typing import Self, TypeAlias

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import dateformat, timezone
from simple_history.models import HistoricalRecords

from core import fields
from games.history import HasHistory
from games.lengths import Length
from games.models import HasLength, counter
from league.models.formats import FORMAT_SPECS, FormatName, FormatSpec
from league.models.leagues import MAX_PARTS, League, Season, division_names
from league.models.players import Player
from league.models.points import HasPoints
from upcard_kit.gin.rules import PRESETS, Rules

Day: TypeAlias = date  # Inside `Event`, `date` is its field.

MAX_CAPACITY = 10_000
MAX_MINUTES = 14 * 24 * 60
LATEST_START = timedelta(hours=6)
"""An event that has not begun so long after its starting time is no longer expected."""


class EventState(models.TextChoices):
    UPCOMING = "upcoming", "upcoming"
    UNDER_WAY = "under_way", "under way"
    FINISHED = "finished", "finished"
    CANCELLED = "cancelled", "cancelled"  # It has no pairings, and counts nowhere.


OPEN_STATES = (EventState.UPCOMING, EventState.UNDER_WAY)


def validate_start(moment: datetime) -> None:
    if not datetime(1900, 1, 1, tzinfo=UTC) <= moment < datetime(2200, 1, 1, tzinfo=UTC):
        raise ValidationError("The year must be from 1900 to 2199.")


class EventQuerySet(models.QuerySet["Event"]):
    def unfinished(self) -> Self:
        """The events that are upcoming or under way."""
        return self.filter(state__in=OPEN_STATES)

    def finished(self) -> Self:
        """The events that are over, whether they were played or cancelled."""
        return self.exclude(state__in=OPEN_STATES)

    def ahead(self, league: League) -> Self:
        """The league's upcoming events, the next first, without those whose day went by unplayed."""
        expected = models.Q(date__gte=league.today()) | models.Q(starts_at__gte=timezone.now() - LATEST_START)
        return self.filter(expected, season__league=league, state=EventState.UPCOMING).soonest_first()

    def soonest_first(self) -> Self:
        return self.order_by("date", models.F("starts_at").asc(nulls_first=True), "pk")

    def whose_format(self, test: Callable[[FormatSpec], bool]) -> Self:
        """The events whose format passes the test, such as `lambda format: format.has_bracket`."""
        return self.filter(format__in=[name for name, spec in FORMAT_SPECS.items() if test(spec)])

    def unpaired(self) -> Self:
        """The events that are not finished, and have no pairing outside a round that is only scheduled."""
        opened = Round.Status.OPEN, Round.Status.FINISHED
        released = models.Q(fixtures__round=None) | models.Q(fixtures__round__status__in=opened)
        return self.unfinished().exclude(pk__in=self.filter(released, fixtures__isnull=False))


class Event(HasLength, HasPoints):
    """A club night, a tournament or a ladder: one format and one table."""

    Format: TypeAlias = FormatName
    State: TypeAlias = EventState
    PLAYOFF_FORMATS = [(name.value, name.label) for name in FormatName if FORMAT_SPECS[name].has_bracket]

    class Partners(models.TextChoices):
        NONE = "", "no: one against one"
        FIXED = "fixed", "fixed for the season: pairs are ranked"
        DRAWN = "drawn", "drawn on the night: individuals are ranked"

    season = models.ForeignKey(Season, models.CASCADE, related_name="events")
    name = fields.CharField(max_length=80)
    format = fields.CharField(max_length=20, choices=Format.choices, default=Format.SWISS)
    state = fields.CharField(max_length=10, choices=State.choices, default=State.UPCOMING, editable=False)
    date = models.DateField(default=timezone.localdate)
    starts_at = models.DateTimeField(
        null=True, blank=True, validators=[validate_start], help_text="Empty if it has only a date."
    )
    place = fields.CharField(max_length=200, blank=True, default="")
    notes = fields.TextField(max_length=2000, blank=True, default="", help_text="Web addresses become links.")
    fee = fields.CharField(max_length=40, blank=True, default="", help_text="Such as $5. Upcard takes no money.")
    prizes = fields.TextField(
        max_length=1000,
        blank=True,
        default="",
        help_text="From first place down, such as $50, $30, a bottle. 50% means half of the fees. Ties are split.",
    )
    capacity = fields.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_CAPACITY)],
        help_text="So many can sign up, and the rest join a waiting list. Empty for no limit.",
    )
    open_to_guests = models.BooleanField(default=False, help_text="Anyone with its link can ask for a place.")
    runs_itself = models.BooleanField(
        default=False, help_text="Round 1 is paired at the start, the others follow, and it finishes after the last."
    )
    break_minutes = fields.PositiveSmallIntegerField(
        "minutes between rounds",
        default=5,
        validators=[MaxValueValidator(MAX_MINUTES)],
        help_text="If it runs itself, a round is paired so long after the last result.",
    )
    no_show_minutes = fields.PositiveSmallIntegerField(
        "minutes to sit down online",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_MINUTES)],
        help_text="If it runs itself, whoever takes longer forfeits and is withdrawn. "
        "Left empty, it is 10 minutes, or on a clock of days the time for one move.",
    )
    round_minutes = fields.PositiveSmallIntegerField(
        "minutes for a round",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_MINUTES)],
        help_text="Counted down on the desk, the pads and the room screen. Empty for no limit.",
    )
    paused = models.BooleanField(
        default=False, editable=False, help_text="It has stopped running itself, until an organiser resumes it."
    )
    planned_rounds = fields.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Swiss: the event ends after this many rounds. Empty leaves it open."
    )
    by_division = models.BooleanField(
        default=False, help_text="Swiss and round robin: each of the season's divisions is a section."
    )
    sections = fields.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_PARTS)],
        help_text="Swiss and round robin: each section is paired and ranked by itself.",
    )
    qualifiers = fields.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1024)],
        help_text="So many from each section go on to a play-off. Empty if none is planned.",
    )
    playoff_format = fields.CharField(
        "play-off's format", max_length=20, choices=PLAYOFF_FORMATS, default=Format.KNOCKOUT
    )
    fed_by = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        editable=False,
        related_name="playoffs",
        help_text="The event from whose table it was seeded.",
    )
    fed_by_season = models.BooleanField(
        default=False, editable=False, help_text="It was seeded from its season's table."
    )
    third_place = models.BooleanField(
        "third-place match", default=False, help_text="Knockout: the beaten semi-finalists play, beside the final."
    )
    replay_final = models.BooleanField(
        "replay the final", default=True, help_text="Double knockout: if the unbeaten player loses the final."
    )
    rematch_days = fields.PositiveSmallIntegerField(
        "days before a rematch",
        default=0,
        validators=[MaxValueValidator(3650)],
        help_text="Challenge ladder: how long two who have met must wait. 0 for no limit.",
    )
    idle_days = fields.PositiveSmallIntegerField(
        "days until idle",
        default=30,
        validators=[MaxValueValidator(3650)],
        help_text="Challenge ladder: the desk offers to drop whoever has not played for so long. 0 for never.",
    )
    preset = fields.CharField(
        "rules",
        max_length=20,
        choices=[(name, name) for name in PRESETS],
        blank=True,
        default="",
        help_text="Empty for the league's rules.",
    )
    house_rules = fields.JSONField(default=dict, blank=True, help_text="Settings that differ in this event.")
    partners = fields.CharField(
        max_length=10, choices=Partners.choices, blank=True, default="", help_text="Two against two, at two tables."
    )
    counts_for_season = models.BooleanField(default=True, help_text="Its points go into the season's table.")
    hidden = models.BooleanField(default=False, help_text="Only organisers see it, until it is revealed.")
    # Only stored data sets this, through a migration, a league file or a sheet. A table is derived and never stored,
    # so nothing but a flag can keep such a knockout's table, and the grades that come from it, as they were.
    ranked_by_points = models.BooleanField(
        default=False,
        editable=False,
        help_text="A knockout that was ranked by points when it finished keeps that table, until it is reopened.",
    )
    # Only stored data sets this too.
    lenient_byes = models.BooleanField(
        default=False,
        editable=False,
        help_text="Until it is reopened, its byes score in any round that has a match which is not void.",
    )
    ranked_by_last_seat = models.BooleanField(
        default=False,
        editable=False,
        help_text="A bracket that placed players by their last seat when it finished does so until it is reopened.",
    )

    objects = EventQuerySet.as_manager()

    class Meta(HasLength.Meta):
        abstract = False
        ordering = ["-date", "-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league:event", args=[self.pk])

    @property
    def league(self) -> League:
        return self.season.league

    @property
    def finished(self) -> bool:
        """Whether it is over, played or cancelled, so that no more rounds or matches are added."""
        return self.state not in OPEN_STATES

    @property
    def upcoming(self) -> bool:
        return self.state == self.State.UPCOMING

    @property
    def cancelled(self) -> bool:
        return self.state == self.State.CANCELLED

    @property
    def local_start(self) -> datetime | None:
        """`starts_at` on the league's clock."""
        return self.starts_at and self.starts_at.astimezone(self.league.zone)

    def same_hour_on(self, day: Day) -> datetime | None:
        """The moment at which it would start on another day, whatever the clocks do in between."""
        return (start := self.local_start) and datetime.combine(day, start.time(), start.tzinfo)

    @property
    def when(self) -> str:
        """Its day, and its time if it has one, as members are told them."""
        if start := self.local_start:
            return f"{dateformat.format(start, 'l j F Y')}, {start:%H:%M %Z}"
        return dateformat.format(self.date, "l j F Y")

    @property
    def due(self) -> bool:
        """Whether its starting time has come, or its date if it has no time."""
        return self.starts_at <= timezone.now() if self.starts_at else self.date <= self.league.today()

    @property
    def length(self) -> Length:
        return Length(self.length_kind, self.length_count, bool(self.partners))

    @property
    def shares_results(self) -> bool:
        """Whether pairs play its matches while each partner is ranked individually."""
        return self.partners == self.Partners.DRAWN

    @property
    def rules(self) -> Rules:
        """The rules for its new matches. A match that has begun keeps its own."""
        return (PRESETS[self.preset] if self.preset else self.league.rules).changed(self.house_rules)

    @property
    def has_own_rules(self) -> bool:
        return bool(self.preset or self.house_rules)

    @property
    def section_names(self) -> list[str]:
        """The names of its sections. Empty if it is played as one field."""
        if self.by_division:
            return division_names(self.sections)
        return [f"Section {letter}" for letter in ascii_uppercase[: self.sections]] if self.sections > 1 else []

    @property
    def format_spec(self) -> FormatSpec:
        """What the event's format allows, and how it is shown."""
        return FORMAT_SPECS[self.format]

    @property
    def revision(self) -> str:
        """Changes whenever what its live pages show does. Bots' games are stored with no new revision of the league."""
        if not self.league.of_bots:
            return str(self.league.revision)
        games = self.fixtures.filter(match__over=False).aggregate(games=models.Sum("match__game_count", default=0))
        return f"{self.league.revision}.{games['games']}"

    @property
    def has_rounds(self) -> bool:
        return self.format_spec.has_rounds


TALLY_FIELDS = ["won", "drawn", "lost", "byes", "points_for", "points_against"]


def validate_drops(value: object) -> None:
    def is_drop(drop: object) -> bool:
        match drop:
            case [str(day), int(matches)]:
                with suppress(ValueError):
                    return bool(date.fromisoformat(day)) and 0 <= matches < 10**9
        return False

    if not isinstance(value, list) or not all(map(is_drop, value)):
        raise ValidationError('Drops are a list such as [["2026-03-01", 0]].')


def validate_round_numbers(value: object) -> None:
    if not isinstance(value, list) or any(type(number) is not int for number in value):
        raise ValidationError("Rounds are a list of numbers, such as [1, 4].")


class Entry(HasHistory):
    """A player's place in an event. Everyone in one of the event's fixtures has one."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="entries")
    player = models.ForeignKey(Player, models.CASCADE, related_name="entries")
    seed = fields.PositiveIntegerField(null=True, blank=True, help_text="1 is the strongest.")
    section = fields.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_PARTS)],
        help_text="From 1, and empty until they are dealt. In a play-off, the one that they came from.",
    )
    withdrawn = models.BooleanField(default=False, help_text="Not paired again. Their results stay.")
    drops = fields.JSONField(
        default=list,
        blank=True,
        editable=False,
        validators=[validate_drops],
        help_text="Each day on which they left a challenge ladder, with the number of that day's last result.",
    )
    starting_place = fields.PositiveIntegerField(
        null=True, blank=True, editable=False, help_text="On a challenge ladder, before any result. 1 is the top."
    )
    placed_on = models.DateField(
        null=True, blank=True, editable=False, help_text="When they were given it. They are not idle until later."
    )
    unseated = fields.JSONField(
        default=list,
        blank=True,
        editable=False,
        validators=[validate_round_numbers],
        help_text="With partners: the rounds that opened while they were there, with no table or bye for them.",
    )
    guest = models.BooleanField(
        null=True, blank=True, editable=False, help_text="Once the season is closed: whether they were a guest."
    )

    # A cache of the entry's results, which `league.tallies` keeps.
    won = counter("Matches won.")
    drawn = counter("Matches drawn.")
    lost = counter("Matches lost.")
    byes = counter("Byes that score.")
    points_for = counter("Game points scored in finished matches.")
    points_against = counter("Game points conceded in them.")

    history = HistoricalRecords(
        excluded_fields=[*TALLY_FIELDS, "guest", "drops", "starting_place", "placed_on", "unseated"]
    )

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(
                fields=["event", "player"],
                name="entry_is_unique",
                violation_error_message="That player is already in this event.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.player} in {self.event}"


class Round(models.Model):
    class Status(models.TextChoices):
        SCHEDULED = "scheduled", "scheduled"  # Paired, but it takes no results yet.
        OPEN = "open", "in play"
        FINISHED = "finished", "finished"  # Every match is over. A correction can open it again.

    event = models.ForeignKey(Event, models.CASCADE, related_name="rounds")
    number = fields.PositiveSmallIntegerField()
    status = fields.CharField(max_length=10, choices=Status.choices, default=Status.SCHEDULED)
    opened_on = models.DateField(null=True, blank=True, editable=False)
    opened_at = models.DateTimeField(null=True, blank=True, editable=False, help_text="Its clock runs from then.")
    extra_seconds = fields.PositiveIntegerField(default=0, editable=False, help_text="Added to its clock.")
    finished_at = models.DateTimeField(null=True, blank=True, editable=False, help_text="When its last result came.")

    class Meta:
        ordering = ["event_id", "number"]
        constraints = [models.UniqueConstraint(fields=["event", "number"], name="round_number_is_unique")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("league:round", args=[self.pk])

    @property
    def ends_at(self) -> datetime | None:
        """When its time is up, if it is in play and the event's rounds are timed."""
        if self.status != self.Status.OPEN or not (self.opened_at and (minutes := self.event.round_minutes)):
            return None
        return self.opened_at + timedelta(minutes=minutes, seconds=self.extra_seconds)

    @property
    def night(self) -> date:
        """The date that the round's matches are given, whenever they are typed in.

        It is the event's date, unless the round was opened more than a day after the first.
        """
        first = self.event.rounds.values_list("opened_on", flat=True).first()
        if first and self.opened_on and (self.opened_on - first).days > 1:
            return max(self.opened_on, self.event.date)
        return self.event.date


class LadderOrder(models.Model):
    """The cached order of a challenge ladder, which its format keeps up to date."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    players = fields.JSONField(help_text="The ids of those who have a place, from the top.")
    last_day = models.DateField(help_text="Of the last result or drop that it takes in.")

    def __str__(self) -> str:
        return f"The places in {self.event}"
