from typing import Self

from django.db import models

from league.models.events import Event
from league.models.players import Player


class SignupQuerySet(models.QuerySet["Signup"]):
    def placed(self) -> Self:
        """Of the players who are coming and have a place."""
        return self.filter(coming=True, waiting=False)

    def waiting(self) -> Self:
        """The waiting list, from its head."""
        return self.filter(waiting=True).order_by("pk")


class Signup(models.Model):
    """A player's answer to whether they will come to an event. Checking in makes an `Entry`."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="signups")
    player = models.ForeignKey(Player, models.CASCADE, related_name="signups")
    coming = models.BooleanField(default=True, help_text="If not, they have said that they can't.")
    waiting = models.BooleanField(default=False, help_text="The event is full, and they are on its waiting list.")

    objects = SignupQuerySet.as_manager()

    class Meta:
        verbose_name = "sign-up"
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["event", "player"], name="signup_is_unique"),
            models.CheckConstraint(
                name="only_those_coming_wait", condition=models.Q(coming=True) | models.Q(waiting=False)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.player} for {self.event}"


class Payment(models.Model):
    """An organiser's tick that a player has paid an event's fee. Upcard takes no money."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="payments")
    player = models.ForeignKey(Player, models.CASCADE, related_name="payments")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "player"], name="payment_is_unique")]

    def __str__(self) -> str:
        return f"{self.player} paid for {self.event}"
