from django.db import models

from core import fields
from league.models.leagues import Season
from league.models.players import Player


class Rating(models.Model):
    """A cache of a player's strength, which `league.standings.ratings` works out from all the league's results."""

    player = models.OneToOneField(Player, models.CASCADE, primary_key=True, related_name="rating")
    value = models.FloatField(help_text="The best estimate. Everyone starts at 1500.")
    deviation = models.FloatField(help_text="The standard deviation of that estimate.")
    matches = fields.PositiveIntegerField(help_text="How many results it rests on.")
    trail = fields.JSONField(help_text="[date, value, deviation] after each day of play, for the chart.")

    def __str__(self) -> str:
        return f"{self.value:.0f} ± {self.margin:.0f}"

    @property
    def margin(self) -> float:
        """Half the width of a 95% interval."""
        return 1.96 * self.deviation


class Forecast(models.Model):
    """A cache of how an open season may end, which `league.standings.forecasts` works out."""

    season = models.OneToOneField(Season, models.CASCADE, primary_key=True, related_name="forecast")
    revision = fields.PositiveBigIntegerField(help_text="The league's, when this was worked out.")
    events_left = fields.PositiveIntegerField(help_text="Those that were played out, begun or not.")
    chances = fields.JSONField(help_text="By player's id: the chance of a play-off seat. Empty with nothing to say.")

    def __str__(self) -> str:
        return f"The forecast of {self.season}"
