"""What a result is worth in a table. A league holds the defaults; each event keeps its own copy."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from core import fields
from league.tiebreaks import DEFAULT_TIEBREAKS, Points, Tiebreak


def default_tiebreaks() -> list[str]:
    return [tiebreak.value for tiebreak in DEFAULT_TIEBREAKS]


def validate_tiebreaks(value: object) -> None:
    known = [tiebreak.value for tiebreak in Tiebreak]
    if not isinstance(value, list) or any(name not in known or value.count(name) > 1 for name in value):
        raise ValidationError(f"Tiebreaks are a list of these, each at most once: {', '.join(known)}.")


def points_field(name: str, default: int) -> "models.DecimalField[Decimal]":
    return models.DecimalField(name, max_digits=5, decimal_places=2, default=default, validators=[MinValueValidator(0)])


def net_points_field() -> "models.BooleanField[bool]":
    return models.BooleanField(
        "rank by net points",
        default=False,
        help_text="Game points scored less those conceded, in place of points for wins.",
    )


class HasPoints(models.Model):
    win_points = points_field("points for a win", 2)
    draw_points = points_field("points for a draw", 1)
    bye_points = points_field("points for a bye", 2)
    net_points = net_points_field()
    tiebreaks = fields.JSONField(
        default=default_tiebreaks,
        blank=True,
        validators=[validate_tiebreaks],
        help_text="Tried in this order on players who are level on points.",
    )

    class Meta:
        abstract = True

    @property
    def points(self) -> Points:
        return Points(Decimal(self.win_points), Decimal(self.draw_points), Decimal(self.bye_points), self.net_points)

    @property
    def tiebreak_order(self) -> list[Tiebreak]:
        return [Tiebreak(name) for name in self.tiebreaks]
