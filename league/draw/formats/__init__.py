"""The registry of formats.

The rest of the site never compares a format's name. It asks `get_format(event)` to pair and rank, and reads what the
format allows from `event.format_spec`.
"""

from league.draw.brackets import Bracket
from league.draw.formats.base import Format
from league.draw.formats.challenge_ladder import ChallengeLadder
from league.draw.formats.knockout import DoubleKnockout, Knockout
from league.draw.formats.round_robin import RoundRobin
from league.draw.formats.swiss import Swiss
from league.models import Event

FORMATS: dict[str, Format] = {
    Event.Format.SWISS: Swiss(),
    Event.Format.ROUND_ROBIN: RoundRobin(legs=1),
    Event.Format.DOUBLE_ROUND_ROBIN: RoundRobin(legs=2),
    Event.Format.KNOCKOUT: Knockout(),
    Event.Format.DOUBLE_KNOCKOUT: DoubleKnockout(),
    Event.Format.OPEN: Format(),
    Event.Format.CHALLENGE_LADDER: ChallengeLadder(),
    Event.Format.LADDER: Format(),
}


def get_format(event: Event) -> Format:
    return FORMATS[event.format]


def get_bracket(event: Event) -> Bracket:
    """Read the bracket of an event whose format has one."""
    format = get_format(event)
    assert isinstance(format, Knockout)
    return format.bracket(event)
