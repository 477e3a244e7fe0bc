"""All that the site may ask of a format. The defaults suit one that is played in rounds and ranked in a table."""

from collections.abc import Collection
from datetime import date

from league.draw import sections
from league.draw.algorithms.pairing import Slots
from league.models import Event, Fixture, Player, Round
from league.standings.tiebreaks import Arrangement


class Format:
    """It keeps no state: each method is given the event, under the league's lock if it writes."""

    # What it allows.
    for_people = True
    #: Offered to a league of bots.
    for_bots = True
    most_players = 1024
    has_rounds = True
    #: Every round can be laid out before any is played.
    schedules_ahead = False
    #: Its field can be split, and each part paired by itself.
    has_sections = False
    #: Who meets whom depends on the table, which a correction can change after the round is paired.
    pairs_on_standings = False
    #: An organiser may add and remove tables, add players and make-up matches, and pair a round early.
    free_seating = True
    #: Two members may start a match by themselves.
    players_start_matches = False
    #: Workers choose each next match, and rank the players by rating.
    pairs_itself = False
    in_season_table = True

    # How it is shown.
    #: It is ranked by points, so it has standings, a crosstable and a play-off.
    has_table = True
    heading = "Standings"
    #: The live part of its page, if the league app draws one.
    template: str | None = "league/formats/table.html"
    #: How its standings are worked out, in words.
    explanation = "league/explain_table.html"
    #: What it is called when a player has no opponent after the first round.
    no_opponent = "bye"

    def match_count(self, players: int, event: Event | None = None) -> int:
        """How many matches a whole event takes, with `event`'s settings or the usual ones. 0 if nothing bounds it."""
        return 0

    def drawn_lines(self, players: int, widest: int) -> int:
        """How many lines of the room's screen its own drawing takes, with at most `widest` tables in a column."""
        return 0

    def arrangement(self, event: Event) -> Arrangement:
        """What orders its standings before points do."""
        return Arrangement(event.section_names, sections.of(event))

    def keep_places(self, event: Event, changed: Fixture | None = None) -> None:
        """Store whatever `arrangement` is too slow to work out, after any change or after one to that result alone."""

    def why_no_more(self, event: Event, last: Round | None) -> str:
        """Why no round can follow `last`, or nothing if one can."""
        return f"{event} is {event.get_format_display()}, which has no rounds."

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        """The round after `last`, and with `schedules_ahead` all that follow it."""
        return []

    def follow_results(self, event: Event) -> list[str]:
        """Carry changed results into the rounds that are already paired, and say what that did."""
        return []

    def follow_beginning(self, fixture: Fixture, on: date) -> None:
        """Its match has its first score, and so its date."""

    def follow_settings(self, event: Event) -> None:
        """Fit the rounds that are already paired to changed settings, or refuse them."""

    def follow_leaving(self, event: Event, players: Collection[int]) -> None:
        """These players, who have had matches, are about to be withdrawn."""

    def idle(self, event: Event) -> list[Player]:
        """Those who hold a place without playing for it."""
        return []

    def check_meeting(self, event: Event, home: Player, away: Player) -> None:
        """Refuse to let two players start a match outside any round."""

    def check_swap(self, round: Round, tables: int) -> None:
        """Refuse to let two players of the round change places. They sit at so many tables."""
