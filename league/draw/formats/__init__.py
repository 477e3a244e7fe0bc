"""The registry of formats. The rest of the site asks an event's format, `event.system`, and never looks at its name."""

from league.draw.formats.base import Format
from league.draw.formats.challenge_ladder import ChallengeLadder
from league.draw.formats.knockout import DoubleKnockout, Knockout
from league.draw.formats.round_robin import RoundRobin
from league.draw.formats.swiss import Swiss
from league.draw.formats.without_rounds import Ladder, OpenPlay
from league.models import Event

FORMATS: dict[str, Format] = {
    Event.Format.SWISS: Swiss(),
    Event.Format.ROUND_ROBIN: RoundRobin(legs=1),
    Event.Format.DOUBLE_ROUND_ROBIN: RoundRobin(legs=2),
    Event.Format.KNOCKOUT: Knockout(),
    Event.Format.DOUBLE_KNOCKOUT: DoubleKnockout(),
    Event.Format.OPEN: OpenPlay(),
    Event.Format.CHALLENGE_LADDER: ChallengeLadder(),
    Event.Format.LADDER: Ladder(),
}
