"""All that the site may ask of a format. The defaults suit one that is played in rounds and ranked in a table."""

from collections.abc import Collection
from datetime import date

from league.draw import lineup, sections
from league.draw.algorithms.pairing import Slots
from league.models import Event, Fixture, Player, Round
from league.tiebreaks import Arrangement

MAX_ROUNDS = 500


class Format:
    """It keeps no state: each method is given the event, under the league's lock if it writes."""

    def match_count(self, players: int, event: Event | None = None) -> int:
        """How many matches a whole event takes, with `event`'s settings or the usual ones. 0 if nothing bounds it."""
        return 0

    def drawn_lines(self, event: Event, widest: int) -> int:
        """How many lines of the room's screen its own drawing takes, with at most `widest` tables in a column."""
        return 0

    def arrangement(self, event: Event) -> Arrangement:
        """What orders its standings before points do."""
        return Arrangement(event.section_names, sections.by_player(event))

    def store_order(self, event: Event, changed: Fixture | None = None) -> None:
        """Store whatever `arrangement` is too slow to work out, after any change or after one to that result alone."""

    def why_no_more(self, event: Event, last: Round | None) -> str:
        """Why no round can follow `last`, or nothing if one can."""
        return f"{event} is {event.get_format_display()}, which has no rounds."

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        """The round after `last`, and with `schedules_ahead` all that follow it."""
        return []

    def on_results_changed(self, event: Event) -> list[str]:
        """Carry changed results into the rounds that are already paired, and say what that did."""
        return []

    def on_match_started(self, fixture: Fixture, on: date) -> None:
        """Its match has its first score, and so its date."""

    def on_settings_changed(self, event: Event) -> None:
        """Fit the rounds that are already paired to changed settings, or refuse them."""

    def on_withdrawal(self, event: Event, players: Collection[int]) -> None:
        """These players, who have had matches, are about to be withdrawn."""

    def idle(self, event: Event) -> list[Player]:
        """Those who hold a place without playing for it."""
        return []

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        """Refuse to let two players start a match outside any round."""

    def check_swap(self, round: Round, tables: int) -> None:
        """Refuse to let two players of the round change places. They sit at so many tables."""


def too_few(event: Event) -> str:
    if len(lineup.field(event)) < 2:
        if event.partners:
            return "It takes two pairs to play a round. Check the players in, and give them partners."
        return "It takes two players to pair a round. Check them in first."
    return sections.too_few(event)


def last_planned(last: Round | None, planned: int | None) -> str:
    if last and last.number >= min(planned or MAX_ROUNDS, MAX_ROUNDS):
        return f"{last} was the last one planned. To play more, change the event's settings."
    return ""
