from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from core import fields
from games.models import Match
from league.models.events import Event
from league.models.players import Player


class ChallengeState(models.TextChoices):
    OPEN = "open", "open"
    ACCEPTED = "accepted", "accepted"
    DECLINED = "declined", "declined"
    WITHDRAWN = "withdrawn", "withdrawn"
    LAPSED = "lapsed", "lapsed"


class ChallengeQuerySet(models.QuerySet["Challenge"]):
    def involving(self, player: Player) -> Self:
        return self.filter(Q(challenger=player) | Q(opponent=player))

    def between(self, first: Player, second: Player) -> Self:
        return self.involving(first).involving(second)

    def pending(self) -> Self:
        """Those that can still be answered. Any other open one has lapsed, though its timer has yet to record that."""
        return self.filter(
            state=ChallengeState.OPEN,
            expires_at__gt=timezone.now(),
            event__state=Event.State.UNDER_WAY,
            challenger__active=True,
            opponent__active=True,
        )

    def for_display(self) -> Self:
        return self.select_related("challenger", "opponent", "event__season__league")


class Challenge(models.Model):
    """One member's offer of a match to another, in open play or on a ladder. There is no match until it is accepted."""

    State = ChallengeState

    event = models.ForeignKey(Event, models.CASCADE, related_name="challenges")
    challenger = models.ForeignKey(Player, models.CASCADE, related_name="+")
    opponent = models.ForeignKey(Player, models.CASCADE, related_name="+")
    state = fields.CharField(max_length=10, choices=State.choices, default=State.OPEN, editable=False)
    expires_at = models.DateTimeField(editable=False, help_text="It lapses then, unless it has been answered.")
    match = models.ForeignKey(
        Match, models.SET_NULL, null=True, editable=False, related_name="+", help_text="Once it has been accepted."
    )

    objects = ChallengeQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["event"], condition=Q(state="open"), name="open_challenges")]
        constraints = [models.CheckConstraint(name="challenge_has_two_players", condition=~Q(challenger=F("opponent")))]

    def __str__(self) -> str:
        return f"{self.challenger}'s challenge to {self.opponent}"


class AvailabilityQuerySet(models.QuerySet["Availability"]):
    def current(self) -> Self:
        return self.filter(until__gt=timezone.now(), player__active=True)


class Availability(models.Model):
    """A member's word that they are free to play, which the other members see."""

    player = models.OneToOneField(Player, models.CASCADE, related_name="+")
    until = models.DateTimeField(editable=False)

    objects = AvailabilityQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "availabilities"

    def __str__(self) -> str:
        return f"{self.player} is free to play"
