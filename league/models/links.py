from typing import Self

from django.db import models
from django.urls import reverse

from core import fields
from core.models import unsuspended
from games.models import Hand, Match
from league.models.players import Player


class PlayerLinkQuerySet(models.QuerySet["PlayerLink"]):
    def working(self) -> Self:
        return self.filter(unsuspended("player__league", "player__user"), player__active=True)


class PlayerLink(models.Model):
    """Lets a player with no account see their league and score their own open match. Delete it to revoke it."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="links", help_text="A merged player has several.")
    code = fields.CharField(max_length=32, unique=True, help_text="The secret in the link.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = PlayerLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.player}'s link"

    def get_absolute_url(self) -> str:
        return reverse("pad:link", args=[self.code])

    @property
    def spaced_code(self) -> str:
        return f"{self.code[:4]} {self.code[4:]}"


class Receipt(models.Model):
    """Records that a hand from a pad has been processed, so that sending it again adds nothing."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="receipts", db_index=False)
    key = fields.CharField(max_length=64, help_text="Made by the pad, one for each hand that it takes.")
    hand = models.ForeignKey(
        Hand, models.SET_NULL, null=True, related_name="receipts", help_text="Empty if it was taken back."
    )
    position = fields.PositiveIntegerField(help_text="The hand's place among all the hands of the match, from 1.")
    sender = fields.CharField(max_length=32, help_text="Tells one pad from another.")
    typed_at = models.DateTimeField(null=True, help_text="Empty if the pad did not say.")
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "key"], name="hand_is_received_once")]

    def __str__(self) -> str:
        return f"Hand {self.position} of match {self.match_id}"
