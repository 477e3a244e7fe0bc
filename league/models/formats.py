"""The formats as plain data: each one's name, what it allows and how it is shown.

How a format pairs and ranks its players is in `league.draw.formats`.
"""

from dataclasses import dataclass, replace

from django.db import models


class FormatName(models.TextChoices):
    SWISS = "swiss", "Swiss"
    ROUND_ROBIN = "round_robin", "round robin"
    DOUBLE_ROUND_ROBIN = "double_round_robin", "double round robin"
    KNOCKOUT = "knockout", "knockout"
    DOUBLE_KNOCKOUT = "double_knockout", "double knockout"
    OPEN = "open", "open play"
    CHALLENGE_LADDER = "challenge_ladder", "challenge ladder"
    LADDER = "ladder", "ladder"


@dataclass(frozen=True)
class FormatSpec:
    """The defaults suit a format that is played in rounds and ranked in a table."""

    # What it allows.
    #: Offered to a league of people.
    for_people: bool = True
    #: Offered to a league of bots.
    for_bots: bool = True
    most_players: int = 1024
    has_rounds: bool = True
    #: Every round can be laid out before any is played.
    schedules_ahead: bool = False
    #: Its field can be split, and each part paired by itself.
    has_sections: bool = False
    #: Who meets whom depends on the table, which a correction can change after the round is paired.
    pairs_on_standings: bool = False
    #: An organiser may add and remove tables, add players and make-up matches, and pair a round early.
    free_seating: bool = True
    #: Two members may start a match by themselves.
    players_start_matches: bool = False
    #: If so, a challenge lapses after so many days.
    challenge_days: int = 1
    #: An organiser may give the order in which its table starts.
    has_starting_order: bool = False
    #: Workers choose each next match, and rank the players by rating.
    pairs_itself: bool = False
    in_season_table: bool = True
    #: A bye costs its holder a match, so by default it earns the league's points for one.
    rewards_byes: bool = True

    # How it is shown.
    #: It is ranked by points, so it has standings, a crosstable and a play-off.
    has_table: bool = True
    #: It is played down a bracket.
    has_bracket: bool = False
    #: Its bracket has a winners' side and a losers' side.
    has_two_sides: bool = False
    heading: str = "Standings"
    #: The live part of its page, if the league app draws one.
    template: str | None = "league/formats/table.html"
    #: How its standings are worked out, in words.
    explanation: str = "league/explain_table.html"
    #: What it is called when a player has no opponent after the first round.
    no_opponent: str = "bye"


_ROUND_ROBIN = FormatSpec(most_players=128, schedules_ahead=True, has_sections=True, rewards_byes=False)
_KNOCKOUT = FormatSpec(
    free_seating=False,
    has_table=False,
    has_bracket=True,
    heading="Bracket",
    template="league/formats/bracket.html",
    no_opponent="walkover",
)
_OPEN_PLAY = FormatSpec(for_bots=False, has_rounds=False, players_start_matches=True)

FORMAT_SPECS: dict[str, FormatSpec] = {
    FormatName.SWISS: FormatSpec(pairs_on_standings=True, has_sections=True),
    FormatName.ROUND_ROBIN: _ROUND_ROBIN,
    FormatName.DOUBLE_ROUND_ROBIN: _ROUND_ROBIN,
    FormatName.KNOCKOUT: _KNOCKOUT,
    FormatName.DOUBLE_KNOCKOUT: replace(_KNOCKOUT, has_two_sides=True),
    FormatName.OPEN: _OPEN_PLAY,
    FormatName.CHALLENGE_LADDER: replace(
        _OPEN_PLAY,
        challenge_days=7,
        has_starting_order=True,
        heading="Ladder",
        explanation="league/formats/explain_ladder.html",
    ),
    FormatName.LADDER: FormatSpec(
        for_people=False, has_rounds=False, pairs_itself=True, in_season_table=False, has_table=False, template=None
    ),
}
