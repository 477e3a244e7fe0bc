"""The lines that are read from a sheet, and the games and matches that they make."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sheets.reader.setup import Play, Setup
from upcard_kit.gin.scoring import HandFacts


class Ending(StrEnum):
    TIME = "time"
    FORFEIT = "forfeit"
    VOID = "void"
    UNFINISHED = "unfinished"
    BYE = "bye"
    ENTERED = "entered"  # In the event, with no match.


class Destination(NamedTuple):
    season: str = ""
    event: str = ""
    round: int | None = None
    match: str = ""
    night: datetime.date | None = None  # Where the rounds of a sheet with no events start again on each date.


@dataclass(slots=True)
class SheetLine:
    """One row: a hand, a game's final scores, or only an ending. Seats are places in `players`."""

    row: int
    players: tuple[str, ...]  # One name alone for a bye or an entry.
    place: Destination
    play: Play
    date: datetime.date | None = None
    game: str = ""
    hand: float | None = None
    table: int = 0  # With partners, whose hands are numbered 1A, 1B, 2A and so on.
    facts: HandFacts | None = None
    totals: tuple[int, int] | None = None
    winner: int | None = None  # With totals or a forfeit.
    dealer: int | None = None
    ending: Ending | None = None
    setup: Setup | None = None
    round_label: str = ""  # As written. `rounds` turns it into the round's number.
    names_event: bool = False
    in_doubt: bool = False  # No points and no result: a cancelled hand, or else a game that was not played.


@dataclass(slots=True)
class SheetGame:
    first: SheetLine  # Its players' order is the game's.
    hands: list[HandFacts]
    totals: tuple[int, int]
    winner: int | None
    over: bool
    ending: Ending | None = None
    bare: bool = False  # Only its final scores are known.
    forfeited_by: int | None = None
    beside: list[HandFacts] = field(default_factory=list)  # With partners, the second table's hands.
    columns: list["SheetGame"] = field(default_factory=list)  # The three games that a Hollywood sheet scores.

    @property
    def total_0(self) -> int | None:
        return self.totals[0] if self.bare else None

    @property
    def scoreless(self) -> bool:
        """Only who won is known."""
        return self.bare and not any(self.totals)

    @property
    def winner_name(self) -> str | None:
        return None if self.winner is None else self.first.players[self.winner]


@dataclass(slots=True)
class SheetMatch:
    """A fixture. A bye, an entry and a match not yet begun have no games."""

    first: SheetLine
    games: list[SheetGame] = field(default_factory=list)
    void: bool = False

    @property
    def scored_games(self) -> list[SheetGame]:
        """As people count them, with three for a Hollywood sheet."""
        return [each for game in self.games for each in game.columns or [game]]
