"""The formats as plain data: each one's name and settings, what it allows and how it is shown.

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


STAGES = ("by_division", "sections", "qualifiers", "playoff_format")
TIMING = ("runs_itself", "break_minutes", "no_show_minutes", "round_minutes")
_IN_ROUNDS = (*TIMING, "bye_points")
_BY_POINTS = ("net_points", "tiebreaks")


@dataclass(frozen=True)
class FormatSpec:
    """The defaults suit a format that is played in rounds and ranked in a table."""

    #: What a club would call it, and how it goes.
    title: str
    summary: str

    # The settings of an event that only some formats have.
    #: Those that an organiser is asked at once.
    main_settings: tuple[str, ...] = ()
    other_settings: tuple[str, ...] = ()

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

    @property
    def settings(self) -> tuple[str, ...]:
        return (*self.main_settings, *self.other_settings)

    def takes(self, setting: str) -> bool:
        """Whether a setting of events is one of its own, or one that every format has."""
        return setting in self.settings or setting not in _OWNED


_ROUND_ROBIN = FormatSpec(
    "Everyone plays everyone",
    "A round robin, over one night or many.",
    other_settings=("planned_rounds", *_IN_ROUNDS, *_BY_POINTS, *STAGES),
    most_players=128,
    schedules_ahead=True,
    has_sections=True,
    rewards_byes=False,
)
_KNOCKOUT = FormatSpec(
    "Knockout",
    "One loss and you are out.",
    main_settings=("third_place",),
    other_settings=_IN_ROUNDS,
    free_seating=False,
    has_table=False,
    has_bracket=True,
    heading="Bracket",
    template="league/formats/bracket.html",
    no_opponent="walkover",
)
_OPEN_PLAY = FormatSpec(
    "Open play",
    "No rounds. Members play whom they like, and there is a table.",
    other_settings=_BY_POINTS,
    for_bots=False,
    has_rounds=False,
    players_start_matches=True,
)

FORMAT_SPECS: dict[str, FormatSpec] = {
    FormatName.SWISS: FormatSpec(
        "A few rounds",
        "The usual club night, called a Swiss. Winners meet winners, and players can come and go.",
        main_settings=("planned_rounds",),
        other_settings=(*_IN_ROUNDS, *_BY_POINTS, *STAGES),
        pairs_on_standings=True,
        has_sections=True,
    ),
    FormatName.ROUND_ROBIN: _ROUND_ROBIN,
    FormatName.DOUBLE_ROUND_ROBIN: replace(
        _ROUND_ROBIN, title="Everyone plays everyone twice", summary="A double round robin."
    ),
    FormatName.KNOCKOUT: _KNOCKOUT,
    FormatName.DOUBLE_KNOCKOUT: replace(
        _KNOCKOUT,
        title="Knockout with a second chance",
        summary="Two losses and you are out.",
        main_settings=("replay_final",),
        has_two_sides=True,
    ),
    FormatName.OPEN: _OPEN_PLAY,
    FormatName.CHALLENGE_LADDER: replace(
        _OPEN_PLAY,
        title="Challenge ladder",
        summary="It runs for months. Beat someone above you to take their place.",
        main_settings=("rematch_days", "idle_days"),
        other_settings=(),
        challenge_days=7,
        has_starting_order=True,
        heading="Ladder",
        explanation="league/formats/explain_ladder.html",
    ),
    FormatName.LADDER: FormatSpec(
        "Practice ladder",
        "Bots play all the time, and are ranked by rating.",
        for_people=False,
        has_rounds=False,
        pairs_itself=True,
        in_season_table=False,
        has_table=False,
        template=None,
    ),
}
_OWNED = {setting for spec in FORMAT_SPECS.values() for setting in spec.settings}
