"""The "Upcard setup" column of an exported sheet: what standings depend on that no score says.

A cell is a JSON object with a `version`. An event's first row carries the settings of its `league`, `season`
and `event`, and `play`: the `rules` and `length` of its matches. A match's first row may carry its own
`play`, `match` (its `table`, `ending`, `double_forfeit`, a bye's `absent`, and whether its round is only
`scheduled`) and `players` (the `seed`, `withdrawn`, `guest`, `section`, `division` and `drops` of each, the first time
that they appear in the event). A season that is `closed` has its own `tiebreaks`, and says of each player whether they
were a guest then (`was_guest`). A pair names its two `partners`, and its `play` says `partners`.
On a challenge ladder, a match has `ended_on` and `ended_number`, and a player may have `starting_place` and
`placed_on`.
"""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from sheets.reader.exceptions import CellError
from upcard_kit.gin.rules import Rules

VERSION = 1
HOLLYWOOD = "hollywood"
LEAGUE_SETTINGS = ("tiebreaks",)
SEASON_SETTINGS = (
    "method",
    "best_events",
    "minimum_matches",
    "divisions",
    "promoted",
    "net_points",
    "playoff_seats",
    "planned_events",
)
EVENT_SETTINGS = (
    *("name", "format", "date", "planned_rounds", "counts_for_season", "hidden", "state"),
    *("length_kind", "length_count", "win_points", "draw_points", "bye_points", "net_points", "tiebreaks"),
    *(
        "preset",
        "house_rules",
        "by_division",
        "sections",
        "qualifiers",
        "playoff_format",
        "third_place",
        "replay_final",
        "rematch_days",
        "idle_days",
        "partners",
        "ranked_by_points",
        "ranked_by_last_seat",
        "lenient_byes",
    ),
)
_PARTS = ("league", "season", "event", "match")
_DAMAGED = "the Upcard setup has been changed and cannot be read. Restore the cell, or empty it."


@dataclass(frozen=True)
class Play:
    """How a match is played. Without a `kind`, it has as many games as the sheet gives it."""

    rules: Rules
    kind: str = ""
    count: int = 1
    partners: bool = False

    @property
    def hand_limit(self) -> int | None:
        return self.count if self.kind == "hands" else None


@dataclass(frozen=True)
class Setup:
    league: dict[str, Any]
    season: dict[str, Any]
    event: dict[str, Any]
    match: dict[str, Any]
    players: list[dict[str, Any]]
    play: Play | None


def read_setup(text: str) -> Setup | None:
    if not text:
        return None
    try:
        given = json.loads(text)
        if given["version"] != VERSION:
            raise CellError("the sheet was exported by a later Upcard. Upgrade this one to read it.")
        play = None
        if "play" in given:
            kind, count = given["play"]["length"]
            if kind not in ("games", "best_of", "hands", HOLLYWOOD) or not 1 <= int(count) <= 100_000:
                raise CellError(_DAMAGED)
            play = Play(
                Rules.from_dict(given["play"]["rules"]), kind, int(count), given["play"].get("partners") is True
            )
            if play.partners and not (play.hand_limit or (kind != HOLLYWOOD and play.count == 1)):
                raise CellError(_DAMAGED)
        league, season, event, match = (dict(given.get(part, {})) for part in _PARTS)
        if "finished" in event:  # Before events had a state.
            event["state"] = "finished" if event.pop("finished") else "under_way"
        if event and (event.get("state") == "finished" or season.get("closed")):
            event.setdefault("lenient_byes", True)  # A sheet that does not say was ranked so.
            event.setdefault("ranked_by_last_seat", True)
        if "ended_on" in match or "ended_number" in match:
            match["ended_on"] = date.fromisoformat(match["ended_on"])
            if type(match["ended_number"]) is not int or not 0 < match["ended_number"] < 10**9:
                raise CellError(_DAMAGED)
        return Setup(league, season, event, match, [dict(player) for player in given.get("players", [])], play)
    except CellError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise CellError(_DAMAGED) from None


def write_setup(parts: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION, **parts}, separators=(",", ":"), default=str) if parts else ""


def describe_play(rules: Rules, kind: str, count: int, partners: bool) -> dict[str, Any]:
    classic = Rules().to_dict()
    changes = {name: value for name, value in rules.to_dict().items() if value != classic[name]}
    return {"rules": changes, "length": [kind, count]} | ({"partners": True} if partners else {})
