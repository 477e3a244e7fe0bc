"""Matches, games and hands between seats 0 and 1. Only `games.actions` and `games.bulk` record play in them."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.functional import cached_property
from simple_history.models import HistoricalRecords

from core import fields
from games.history import HasHistory
from games.lengths import MAX_LENGTH, Length, LengthKind
from upcard_kit.gin.cards import Card
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts

SEATS = [(0, "first player"), (1, "second player")]
#: Where a partnership's hand was played. Every other hand is at the first.
TABLES = [(0, "A"), (1, "B")]


def seat_field(help_text: str, *, editable: bool = True) -> "models.PositiveSmallIntegerField[int | None, int | None]":
    return fields.PositiveSmallIntegerField(
        choices=SEATS, null=True, blank=True, editable=editable, help_text=help_text
    )


def counter(help_text: str) -> "models.PositiveIntegerField[int]":
    return fields.PositiveIntegerField(default=0, editable=False, help_text=help_text)


class Summary(models.Model):
    """Cached totals, which `games.summaries` computes from the hands. `upcard rebuild` recomputes them."""

    over = models.BooleanField(default=False, editable=False, help_text="Play has ended.")
    winner = seat_field("Empty while play goes on, and for a draw.", editable=False)
    points_0 = counter("Seat 0's total, with bonuses.")
    points_1 = counter("Seat 1's total, with bonuses.")
    hand_count = counter("Hands that count, cancelled ones included.")
    hand_points_0 = counter("What seat 0 scored in those hands.")
    hand_points_1 = counter("What seat 1 scored in those hands.")
    detailed_count = counter("Hands whose outcome is known: not those recorded as bare points.")
    gins_0 = counter("Gins by seat 0.")
    gins_1 = counter("Gins by seat 1.")
    undercuts_0 = counter("Undercuts by seat 0.")
    undercuts_1 = counter("Undercuts by seat 1.")

    class Meta:
        abstract = True

    @property
    def points(self) -> tuple[int, int]:
        return self.points_0, self.points_1


SUMMARY_FIELDS = [field.name for field in Summary._meta.fields]
GAME_SUMMARY_FIELDS = [*SUMMARY_FIELDS, "columns_0", "columns_1"]
MATCH_SUMMARY_FIELDS = [*SUMMARY_FIELDS, "games_0", "games_1", "game_count"]


class HasLength(models.Model):
    length_kind = fields.CharField("a match is", max_length=10, choices=LengthKind.choices, default=LengthKind.GAMES)
    length_count = fields.PositiveIntegerField("how many", default=1, help_text="Games or hands in a match.")

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                name="%(app_label)s_%(class)s_length_in_range",
                condition=Q(length_count__range=(1, MAX_LENGTH)),
                violation_error_message=f"A match is between 1 and {MAX_LENGTH:,} games or hands long.",
            )
        ]

    @property
    def length(self) -> Length:
        return Length(self.length_kind, self.length_count)


class MatchQuerySet(models.QuerySet["Match"]):
    def lock(self) -> None:
        """Wait for the workers that are storing games in these matches, and keep them out until this transaction ends.

        They take this lock without the league's. Whoever needs both takes the league's first.
        """
        self.update(over=models.F("over"))


class Match(Summary, HasLength, HasHistory):
    class Ending(models.TextChoices):
        TIME = "time", "stopped on time"  # The games played so far decide it.
        VOID = "void", "void"  # Over, but it counts for neither player.

    rule_settings = fields.JSONField(help_text="The rules that the match began with.")
    refereed = models.BooleanField(
        default=False, editable=False, help_text="Upcard deals the cards and keeps the score."
    )
    partnership = models.BooleanField(
        default=False, editable=False, help_text="Each seat is a pair, and each deal is two hands, netted."
    )
    played_on = models.DateField(null=True, blank=True, help_text="Empty until play begins.")
    ending = fields.CharField(
        max_length=10, choices=Ending.choices, blank=True, help_text="Why it ended early, if it did."
    )
    games_0 = counter("Games won by seat 0.")
    games_1 = counter("Games won by seat 1.")
    game_count = counter("Games that are over and count.")

    history = HistoricalRecords(excluded_fields=[*MATCH_SUMMARY_FIELDS, "refereed", "partnership"])
    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        indexes = [models.Index(fields=["id"], condition=Q(over=False), name="matches_in_play")]
        constraints = [
            *HasLength.Meta.constraints,
            models.CheckConstraint(
                name="match_is_won_by_a_seat_once_over",
                condition=Q(winner=None) | Q(over=True, winner__in=[0, 1]),
            ),
        ]

    def __str__(self) -> str:
        return f"Match {self.pk}"

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rule_settings)

    @property
    def length(self) -> Length:
        return Length(self.length_kind, self.length_count, self.partnership)

    @property
    def void(self) -> bool:
        return self.ending == self.Ending.VOID

    @property
    def scored(self) -> bool:
        """Whether either player has a point. Cancelled hands give none, and nor does half a partnership's deal."""
        return any((*self.points, self.hand_points_0, self.hand_points_1))

    @property
    def has_replays(self) -> bool:
        """Only a refereed match has its cards on record, and they are secret until it is over."""
        return self.refereed and self.over

    @property
    def games_won(self) -> tuple[int, int]:
        return self.games_0, self.games_1

    @property
    def score(self) -> tuple[int, int]:
        """The two numbers that people quote: points for a single game, else games won."""
        return self.points if self.length.most_games == 1 else self.games_won


class GameQuerySet(models.QuerySet["Game"]):
    def unplayed(self) -> Self:
        """Games forfeited before any hand was finished. They say nothing about the winner's skill."""
        return self.filter(ending=Game.Ending.FORFEIT, hand_count=0)


class Game(Summary, HasHistory):
    class Ending(models.TextChoices):
        TIME = "time", "stopped"  # The leader wins, or it is drawn.
        FORFEIT = "forfeit", "forfeited"
        TOTALS = "totals", "final scores only"

    match = models.ForeignKey(Match, models.CASCADE, related_name="games", db_index=False)
    number = fields.PositiveIntegerField(help_text="Its place in the match, from 1.")
    first_dealer = seat_field("Who dealt the first hand, if known.")
    ending = fields.CharField(
        max_length=10, choices=Ending.choices, blank=True, help_text="Empty when the hands decide it."
    )
    forfeited_by = seat_field("Who forfeited.")
    total_0 = fields.PositiveIntegerField(null=True, blank=True, help_text="Seat 0's stated final score.")
    total_1 = fields.PositiveIntegerField(null=True, blank=True, help_text="Seat 1's stated final score.")
    stated_winner = seat_field("With final scores: the winner, where bonuses left them the lower total.")

    objects = GameQuerySet.as_manager()
    columns_0 = counter("On a Hollywood sheet, the games won by seat 0.")
    columns_1 = counter("On a Hollywood sheet, the games won by seat 1.")

    history = HistoricalRecords(excluded_fields=GAME_SUMMARY_FIELDS)

    class Meta:
        ordering = ["match_id", "number"]
        indexes = [models.Index(fields=["match"], condition=Q(ending="forfeit"), name="forfeited_games")]
        constraints = [
            models.UniqueConstraint(fields=["match", "number"], name="game_number_is_unique"),
            models.CheckConstraint(
                name="game_is_numbered_from_one_and_dealt_by_a_seat",
                condition=Q(number__gte=1) & (Q(first_dealer=None) | Q(first_dealer__in=[0, 1])),
            ),
            models.CheckConstraint(
                name="game_forfeit_names_a_seat",
                condition=Q(ending="forfeit", forfeited_by__isnull=False, forfeited_by__in=[0, 1])
                | (~Q(ending="forfeit") & Q(forfeited_by=None)),
            ),
            models.CheckConstraint(
                name="game_totals_come_in_pairs",
                condition=Q(ending="totals", total_0__isnull=False, total_1__isnull=False)
                | (~Q(ending="totals") & Q(total_0=None, total_1=None, stated_winner=None)),
            ),
        ]

    def __str__(self) -> str:
        return f"Game {self.number} of match {self.match_id}"

    @property
    def counts(self) -> bool:
        """False when the match was decided before this game."""
        return not self.match.over or bool(self.match.ending) or self.number <= self.match.game_count


_NO_SHOWDOWN = Q(knocker=None, knocker_deadwood=None, defender_deadwood=None, big_gin=False)
_SHOWDOWN = Q(knocker__isnull=False, knocker_deadwood__isnull=False, defender_deadwood__isnull=False)
_NO_POINTS = Q(winner=None, points=None)
_POINTS = Q(winner__isnull=False, points__isnull=False)


class Hand(HasHistory):
    """A showdown (knocker and deadwoods), or only a winner and points, or neither: a cancelled hand."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="hands", db_index=False)
    number = fields.PositiveSmallIntegerField(help_text="Its place in the game, from 1.")
    table = fields.PositiveSmallIntegerField(choices=TABLES, default=0, help_text="With partners: where it was played.")
    knocker = seat_field("Who knocked or went gin.")
    knocker_deadwood = fields.PositiveSmallIntegerField(null=True, blank=True, help_text="0 is gin.")
    defender_deadwood = fields.PositiveSmallIntegerField(null=True, blank=True, help_text="After lay-offs.")
    big_gin = models.BooleanField(default=False, help_text="All eleven cards were melded.")
    upcard = fields.CharField(max_length=2, blank=True, help_text="The first upcard, where the rules use it.")
    winner = seat_field("Who scored, when the deadwoods are not known.")
    points = fields.PositiveSmallIntegerField(null=True, blank=True, help_text="What they scored.")
    moves = models.BinaryField(null=True, help_text="A bot's hand: the deal, moves and melds, versioned.")

    history = HistoricalRecords(excluded_fields=["moves"])

    class Meta:
        ordering = ["game_id", "number", "table"]
        constraints = [
            models.UniqueConstraint(fields=["game", "number", "table"], name="hand_number_is_unique"),
            models.CheckConstraint(
                name="hand_is_a_showdown_or_points_or_cancelled",
                condition=(_SHOWDOWN & _NO_POINTS & Q(knocker__in=[0, 1]))
                | (_NO_SHOWDOWN & _POINTS & Q(winner__in=[0, 1]))
                | (_NO_SHOWDOWN & _NO_POINTS),
            ),
            models.CheckConstraint(
                name="hand_big_gin_has_no_deadwood", condition=Q(big_gin=False) | Q(knocker_deadwood=0)
            ),
        ]

    def __str__(self) -> str:
        return f"Hand {self.number}"

    @property
    def counts(self) -> bool:
        """False when it is on record beyond the end of its game or its match."""
        return self.number <= self.game.hand_count and self.game.counts

    @property
    def facts(self) -> HandFacts:
        return HandFacts(
            knocker=self.knocker,
            knocker_deadwood=self.knocker_deadwood,
            defender_deadwood=self.defender_deadwood,
            big_gin=self.big_gin,
            upcard=Card.parse(self.upcard) if self.upcard else None,
            winner=self.winner,
            points=self.points,
        )

    @staticmethod
    def fields_for(facts: HandFacts) -> dict[str, object]:
        return {
            "knocker": facts.knocker,
            "knocker_deadwood": facts.knocker_deadwood,
            "defender_deadwood": facts.defender_deadwood,
            "big_gin": facts.big_gin,
            "upcard": "" if facts.upcard is None else str(facts.upcard),
            "winner": facts.winner,
            "points": facts.points,
        }
