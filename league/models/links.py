from django.db import models

from league.models.players import Player


class PlayerLink(models.Model):
    """Lets a player with no account see their league and score their own open match. Delete it to revoke it."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="link")
    code = models.CharField(max_length=32, unique=True, help_text="The secret in the link.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.player}'s link"
