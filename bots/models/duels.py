from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from bots.models.assignments import Submission
from bots.models.bots import Bot, Version
from core import fields
from core.text import folded
from games.models import SEATS, Game, Match
from league.models import Event
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.statistics import Luck, SequentialTest, Tally
from upcard_kit.gin.seeds import Seed


class DuelQuerySet(models.QuerySet["Duel"]):
    def of(self, bot: Bot) -> Self:
        versions = bot.versions.values("pk")
        return self.filter(Q(home__in=versions) | Q(away__in=versions))

    def in_play(self) -> Self:
        return self.filter(match__over=False)

    def counted(self) -> Self:
        return self.exclude(match__ending=Match.Ending.VOID)

    def unplayed_games(self) -> Iterator[tuple[int, int, int]]:
        """The id of each version that forfeited games with no hand played, its opponent's, and how many."""
        games = Game.objects.unplayed().filter(match__in=self.values("pk")).order_by()
        for *versions, seat, count in games.values_list(
            "match__duel__home", "match__duel__away", "forfeited_by"
        ).annotate(Count("pk")):
            yield versions[seat], versions[1 - seat], count

    def for_display(self) -> Self:
        return self.select_related("match", "home__bot", "away__bot", "event__season__league")


class Duel(models.Model):
    """What makes a match one between bots: the versions, seed and limits, all fixed before play.

    It shares its match's id. `home` has seat 0 in every stored game, whichever cards it was dealt.
    """

    class Kind(models.TextChoices):
        FIXTURE = "fixture", "contest match"  # The only kind that has a fixture, and counts in a table.
        YARDSTICK = "yardstick", "against a yardstick"
        CHALLENGE = "challenge", "unrated challenge"
        TEST = "test", "version test"  # It stops as soon as the answer is clear.
        MARKING = "marking", "marking of an assignment"

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="duel")
    kind = fields.CharField(max_length=10, choices=Kind.choices, default=Kind.FIXTURE)
    event = models.ForeignKey(Event, models.SET_NULL, null=True, blank=True, related_name="duels")
    submission = models.ForeignKey(
        Submission, models.SET_NULL, null=True, blank=True, related_name="duels", help_text="What it marks: `home`."
    )
    challenger = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="challenges",
        help_text="Who asked for a challenge or a test.",
    )
    home = models.ForeignKey(Version, models.PROTECT, related_name="home_duels")
    away = models.ForeignKey(Version, models.PROTECT, related_name="away_duels")
    seed = fields.CharField(max_length=64, editable=False, help_text="Secret until the match is over.")
    kit_version = fields.CharField(
        max_length=40, blank=True, default="", editable=False, help_text="When it was set up. Empty for an old match."
    )
    independent_deals = models.BooleanField(default=False, help_text="No deal is played twice.")
    block_games = fields.PositiveSmallIntegerField(help_text="The most in one block.")
    cpu_seconds = fields.PositiveSmallIntegerField("CPU seconds a game")
    memory_mb = fields.PositiveSmallIntegerField("memory in MB")
    house_networks = models.BooleanField(default=True, help_text="Entries may read the kit's trained networks.")
    margin = models.FloatField(default=0.03, help_text="For a version test: the least difference from 0.5 to find.")
    error = models.FloatField(
        default=0.05, help_text="For a version test: the share of its verdicts that may be wrong."
    )
    sums = fields.JSONField(null=True, editable=False, help_text="A cache: its blocks' tallies, added up.")
    luck = models.FloatField(
        default=0, editable=False, help_text="How much of `home`'s wins less its losses the cards gave."
    )
    luck_squared = models.FloatField(default=0, editable=False, help_text="The same of their squares, pair by pair.")
    won_first_only = fields.PositiveIntegerField(
        default=0, editable=False, help_text="A cache: the pairs of which `home` won the first leg and lost the second."
    )
    won_second_only = fields.PositiveIntegerField(default=0, editable=False, help_text="A cache: the other way round.")
    pruned = models.BooleanField(default=False, help_text="Its replays and logs are gone. Its scores stay.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = DuelQuerySet.as_manager()

    def __str__(self) -> str:
        return " v ".join(self.names)

    def get_absolute_url(self) -> str:
        return reverse("league:match" if self.kind == self.Kind.FIXTURE else "bots:duel", args=[self.pk])

    @property
    def versions(self) -> tuple[Version, Version]:
        return self.home, self.away

    @property
    def names(self) -> list[str]:
        """By seat. Two bots of one name get their authors' too."""
        home, away = self.home.bot, self.away.bot
        namesakes = home != away and folded(str(home)) == folded(str(away))
        return [f"{version}{version.bot.byline if namesakes else ''}" for version in self.versions]

    @property
    def limits(self) -> Limits:
        return Limits(cpu_seconds=self.cpu_seconds, memory_mb=self.memory_mb)

    @property
    def bounds(self) -> SequentialTest:
        return SequentialTest(self.margin, self.error)

    @property
    def parsed_seed(self) -> Seed:
        return replace(Seed.from_text(self.seed), independent=self.independent_deals)

    @property
    def seed_hash(self) -> str:
        return self.parsed_seed.commitment

    @property
    def seconds_a_game(self) -> float:
        """How long the two bots take over a game, by their trials."""
        return sum((version.seconds_a_game or 0) + version.sleep_a_game for version in self.versions)

    @property
    def absent_seat(self) -> int | None:
        """The seat of a bot that forfeits for being retired or suspended. What was handed in is marked all the same."""
        gone = (seat for seat, version in enumerate(self.versions) if version.bot.retired or version.bot.suspended)
        return None if self.kind == self.Kind.MARKING else next(gone, None)

    @property
    def tally(self) -> Tally:
        """The pairs of games played so far, from seat 0's side."""
        counted = Tally.from_dict(self.sums) if self.sums else Tally()
        return replace(counted, luck=Luck(self.luck, self.luck_squared), sequential=self.kind == self.Kind.TEST)


class Fault(models.Model):
    """Why a bot forfeited a game."""

    RETIRED = "Your bot was retired, which forfeits the rest of the match."

    duel = models.ForeignKey(Duel, models.CASCADE, related_name="faults")
    seat = fields.PositiveSmallIntegerField(choices=SEATS)
    game = fields.PositiveIntegerField(help_text="The game's number in the match.")
    hand = fields.PositiveSmallIntegerField(help_text="The hand's number in the game.")
    move = fields.PositiveSmallIntegerField(help_text="How many moves of that hand had been made.")
    moves = models.BinaryField(null=True, help_text="That hand up to the fault, packed, if it had been dealt.")
    reason = fields.TextField(blank=True, help_text="For its author only: a traceback quotes the source.")

    class Meta:
        ordering = ["duel_id", "game"]

    def __str__(self) -> str:
        return f"Fault in game {self.game} of match {self.duel_id}"


class Log(models.Model):
    """What one bot printed in one game."""

    duel = models.ForeignKey(Duel, models.CASCADE, related_name="logs", db_index=False)
    game = fields.PositiveIntegerField(help_text="The game's number in the match.")
    seat = fields.PositiveSmallIntegerField(choices=SEATS)
    lines = fields.JSONField(help_text="A list of [hand's number, moves made before it was printed, text].")

    class Meta:
        ordering = ["duel_id", "game", "seat"]
        constraints = [models.UniqueConstraint(fields=["duel", "game", "seat"], name="log_is_stored_once")]

    def __str__(self) -> str:
        return f"Log of game {self.game} of match {self.duel_id}"
