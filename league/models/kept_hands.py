from datetime import datetime
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.db import models
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.functional import cached_property

from core import fields
from games.descriptions import hand_in_words
from games.models import TABLES, Hand, Match
from league.models.events import Event
from league.models.leagues import League
from league.models.players import Player
from upcard_kit.gin.notation import read_facts, write_facts
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts


class KeptHand(NamedTuple):
    key: str
    facts: HandFacts
    typed_at: datetime
    #: Where its player said that it belongs, if they were asked: a `hand_comparison.Placement`.
    placement: list[Any] | None = None


class KeptHandsQuerySet(models.QuerySet["KeptHands"]):
    def waiting(self) -> Self:
        return self.filter(status=KeptHands.Status.WAITING)

    def for_display(self) -> Self:
        return self.select_related("league", "event", "match", "home", "away", "player", "takes_back").order_by("pk")


class KeptHands(models.Model):
    """What one pad sent for one match that could not go on its sheet. An organiser accepts or declines it.

    It outlives its match, event and players, so it has its own copy of whatever is needed to read it.
    """

    class Status(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    class Reason(models.TextChoices):
        CLOSED = "closed", "The result was already closed."
        GONE = "gone", "The match had been paired again or deleted."
        ASKED = "asked", "The sheet has hands from another pad, and the player has not yet said how the two lists fit."
        RULES = "rules", "The match's rules had been changed."
        ONLINE = "online", "The match had been moved to the online table."
        SIGNED_OUT = "signed_out", "The phone had been signed out, or its card revoked."
        REFUSED = "refused", "The sheet could not take more hands."

    league = models.ForeignKey(League, models.CASCADE, related_name="kept_hands")
    event = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="kept_hands")
    round_number = fields.PositiveIntegerField(null=True)
    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="kept_hands")
    sent_to = fields.PositiveBigIntegerField(help_text="The match's id in the pad's address. That match may be gone.")
    table = fields.PositiveSmallIntegerField(choices=TABLES, default=0, help_text="With partners: the pad's table.")
    home = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+", help_text="The hands' seat 0.")
    away = models.ForeignKey(Player, models.SET_NULL, null=True, related_name="+", help_text="The hands' seat 1.")
    names_then = fields.JSONField(help_text="The two names, for when a player has been deleted.")
    rule_settings = fields.JSONField(help_text="The rules by which the pad scored.")
    player = models.ForeignKey(
        Player, models.SET_NULL, null=True, related_name="+", help_text="Who sent them. Empty for an organiser."
    )
    sender = fields.CharField(max_length=32, help_text="Tells one pad from another.")
    stored_hands = fields.JSONField(default=list, help_text="In the order in which they were typed.")
    follows = models.ForeignKey(
        Hand, models.SET_NULL, null=True, related_name="+", help_text="The last hand that is known to be before them."
    )
    takes_back = models.ForeignKey(
        Hand, models.SET_NULL, null=True, related_name="+", help_text="A hand of the sheet that the pad has undone."
    )
    answered_for = fields.CharField(max_length=16, blank=True, help_text="The sheet that the placements refer to.")
    reason = fields.CharField(max_length=10, choices=Reason.choices)
    received_at = models.DateTimeField(default=timezone.now)
    status = fields.CharField(max_length=10, choices=Status.choices, default=Status.WAITING, db_index=True)
    settled_at = models.DateTimeField(null=True)
    settled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    objects = KeptHandsQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = "kept hands"

    def __str__(self) -> str:
        count = len(self.stored_hands)
        parts = ["an undo"] * bool(self.takes_back_id) + [f"{count} hand{pluralize(count)}"] * bool(count)
        return f"{' and '.join(parts) or 'an undo'} of {' v '.join(self.names)}"

    @property
    def hands(self) -> list[KeptHand]:
        return [
            KeptHand(key, read_facts(facts), datetime.fromisoformat(typed_at), placement)
            for key, facts, typed_at, placement in self.stored_hands
        ]

    @hands.setter
    def hands(self, hands: list[KeptHand]) -> None:
        self.stored_hands = [
            [hand.key, write_facts(hand.facts), hand.typed_at.isoformat(), hand.placement] for hand in hands
        ]

    @property
    def keys(self) -> list[str]:
        return [key for key, *_ in self.stored_hands]

    @property
    def version(self) -> str:
        """Changes when the pad adds to it or takes from it, so that nothing is settled unread."""
        return f"{self.takes_back_id or 0}.{len(self.stored_hands)}.{''.join(self.keys[-1:])}"

    @property
    def waiting(self) -> bool:
        return self.status == self.Status.WAITING

    @property
    def asking(self) -> bool:
        """Whether its player can still settle it, by answering the pad's question."""
        return self.waiting and self.reason == self.Reason.ASKED

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rule_settings)

    @property
    def names(self) -> list[str]:
        return [str(side or name) for side, name in zip((self.home, self.away), self.names_then, strict=True)]

    @property
    def where(self) -> str:
        """Such as "round 2 of Club night, table B"."""
        place = str(self.event or "an event that was deleted")
        place = f"round {self.round_number} of {place}" if self.round_number else place
        partners = self.home is not None and self.home.is_pair
        return f"{place}, table {self.get_table_display()}" if partners else place

    @property
    def in_words(self) -> list[str]:
        """What the player did, one line for each hand."""
        lines = [hand_in_words(hand.facts, self.rules, self.names) for hand in self.hands]
        if self.takes_back and self.match:
            lines.insert(0, f"Take back: {hand_in_words(self.takes_back.facts, self.match.rules, self.names)}")
        return lines
