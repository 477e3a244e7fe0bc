from django.db import models

from core import fields
from league.models.leagues import Season
from league.models.players import Player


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
