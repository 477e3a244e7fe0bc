from django.db import models

from core import fields
from league.models.events import Event


class LadderOrder(models.Model):
    """A cache of a challenge ladder's places, which its format keeps."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    players = fields.JSONField(help_text="The ids of those who have a place, from the top.")
    last_day = models.DateField(help_text="Of the last result or drop that it takes in.")
    last_fixture = fields.PositiveBigIntegerField(null=True, help_text="That result's. Empty if that day has a drop.")

    def __str__(self) -> str:
        return f"The places in {self.event}"
