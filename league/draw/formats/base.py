"""The interface of a format, and the limits on rounds that several formats share."""

from collections.abc import Collection

from league.draw import lineup, sections
from league.draw.algorithms.pairing import Slots
from league.models import Event, Fixture, Player, Round
from league.tiebreaks import Arrangement

MAX_ROUNDS = 500


class Format:
    """How a format pairs and ranks. Used as it is, it is a format with no rounds, such as open play.

    It keeps no state. Each method is given the event, under the league's lock if it writes.
    """

    def match_count(self, players: int, event: Event | None = None) -> int:
        """Count the matches of a whole event, with `event`'s settings or the defaults. 0 means no limit."""
        return 0

    def arrangement(self, event: Event) -> Arrangement:
        """Return what orders the event's table before points do: sections, or places in a bracket or on a ladder."""
        return Arrangement(event.section_names, sections.by_player(event))

    def store_order(self, event: Event, changed: Fixture | None = None) -> None:
        """Record the order of new results if it matters, and cache what `arrangement` would be slow to compute.

        `changed` is given if only that result changed.
        """

    def why_no_more(self, event: Event, last: Round | None) -> str:
        """Say why no round can follow `last`, or return an empty string if one can."""
        return f"{event} is {event.get_format_display()}, which has no rounds."

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        """Pair the round after `last`. A format that schedules ahead pairs all the remaining rounds."""
        return []

    def on_results_changed(self, event: Event) -> list[str]:
        """Carry changed results into the rounds that are already paired, and describe the effects."""
        return []

    def on_settings_changed(self, event: Event) -> None:
        """Fit the rounds that are already paired to changed settings, or refuse them."""

    def on_withdrawal(self, event: Event, players: Collection[int]) -> None:
        """Called just before players whose entries have to stay are withdrawn."""

    def idle(self, event: Event) -> list[Player]:
        """List the players who hold a place but have not played for too long."""
        return []

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        """Raise ValidationError if two players may not start a match outside any round."""

    def check_swap(self, round: Round, tables: int) -> None:
        """Raise ValidationError if two players, who sit at so many `tables` of the round, may not change places."""


def too_few(event: Event) -> str:
    """Say why there are too few players to pair a round, or return an empty string."""
    if len(lineup.field(event)) < 2:
        if event.partners:
            return "It takes two pairs to play a round. Check the players in, and give them partners."
        return "It takes two players to pair a round. Check them in first."
    return sections.too_few(event)


def last_planned(last: Round | None, planned: int | None) -> str:
    """Say that `last` was the last round planned, or return an empty string if it was not."""
    if last and last.number >= min(planned or MAX_ROUNDS, MAX_ROUNDS):
        return f"{last} was the last one planned. To play more, change the event's settings."
    return ""
