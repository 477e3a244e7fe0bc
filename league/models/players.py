from django.conf import settings
from django.db import models
from django.urls import reverse
from simple_history.models import HistoricalRecords

from accounts.folding import AsciiLower
from league.models.leagues import League


class Player(models.Model):
    """Someone, or something, that plays in one league."""

    league = models.ForeignKey(League, models.CASCADE, related_name="players")
    name = models.CharField(max_length=80)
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

    history = HistoricalRecords()

    class Meta:
        ordering = ["name__plain", "pk"]
        constraints = [
            models.UniqueConstraint(
                "league",
                AsciiLower("name"),
                name="player_name_is_unique",
                violation_error_message="This league already has a player of that name.",
            ),
            models.CheckConstraint(name="player_has_a_name", condition=~models.Q(name="")),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league:player", args=[self.pk])
