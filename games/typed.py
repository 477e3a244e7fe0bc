"""From what a form or the API was given to a hand's facts."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from upcard_kit.gin.notation import NotationError, read_facts
from upcard_kit.gin.scoring import HandFacts


def facts_from(values: Mapping[str, object]) -> HandFacts:
    """Read cleaned values, among which may be others. Whether the rules allow the hand is for `games.writing`."""
    try:
        return read_facts({name: values.get(name) for name in (*HandFacts._fields, "cancelled")})
    except NotationError as cause:
        raise ValidationError(str(cause)) from None
