from collections.abc import Collection
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from simple_history.models import HistoricalRecords

from core import fields
from core.text import AsciiLower
from games.history import HasHistory
from league.models.leagues import League, Season


class PlayerQuerySet(models.QuerySet["Player"]):
    def people(self) -> Self:
        return self.filter(partner_0=None)

    def pairs(self) -> Self:
        return self.exclude(partner_0=None)

    def pairs_of(self, people: Collection[int]) -> Self:
        return self.filter(Q(partner_0__in=people) | Q(partner_1__in=people))


class Player(HasHistory):
    """A person or a bot in one league. A pair of partners is also a Player, made by `league.draw.pairs`."""

    league = models.ForeignKey(League, models.CASCADE, related_name="players")
    name = fields.CharField(max_length=80)
    email = fields.EmailField("email address", blank=True, help_text="Only organisers see it.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="players",
        help_text="The account that this player belongs to, which makes it a member of the league.",
    )
    claimed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="claims",
        help_text="An account that says it is this player, until an organiser approves or declines.",
    )
    guest = models.BooleanField(default=False, help_text="Plays in events, but is not ranked in the season.")
    active = models.BooleanField(default=True, help_text="If not, they have left: their results stay.")
    kept_apart_from = models.ManyToManyField(
        "self", blank=True, help_text="A Swiss draw does not pair them with these, unless there is no other way."
    )
    partner_0 = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="+", help_text="Of a pair."
    )
    partner_1 = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="+", help_text="Of a pair."
    )

    objects = PlayerQuerySet.as_manager()
    history = HistoricalRecords(excluded_fields=["email"])

    class Meta:
        ordering = ["name__plain", "pk"]
        constraints = [
            models.UniqueConstraint(
                "league",
                AsciiLower("name"),
                name="player_name_is_unique",
                violation_error_message="This league already has a player of that name.",
            ),
            models.CheckConstraint(name="player_has_a_name", condition=~Q(name="")),
            models.CheckConstraint(
                name="pair_is_two_players",
                condition=Q(partner_0=None, partner_1=None)
                | Q(partner_0__isnull=False, partner_1__isnull=False) & ~Q(partner_0=F("partner_1")),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league:player", args=[self.pk])

    @property
    def is_pair(self) -> bool:
        return self.partner_0_id is not None

    @property
    def partners(self) -> "list[Player]":
        """The two players of a pair. Empty for anyone else."""
        return [partner for partner in (self.partner_0, self.partner_1) if partner]

    @property
    def partner_ids(self) -> list[int]:
        return [pk for pk in (self.partner_0_id, self.partner_1_id) if pk]

    @property
    def people_ids(self) -> list[int]:
        return self.partner_ids or [self.pk]

    def sides(self) -> list[int]:
        """The ids under which they play: their own, and those of their pairs."""
        return [self.pk, *Player.objects.pairs_of([self.pk]).order_by().values_list("pk", flat=True)]


class Placement(models.Model):
    """A player's division in one season."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="placements", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="placements")
    division = fields.PositiveSmallIntegerField(help_text="1 is the highest.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["season", "player"], name="placement_is_unique"),
            models.CheckConstraint(name="divisions_count_from_one", condition=models.Q(division__gte=1)),
        ]

    def __str__(self) -> str:
        return f"{self.player} in division {self.division}"
