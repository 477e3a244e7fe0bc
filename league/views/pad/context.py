"""Template context that a match's pad and the demo pad share."""

import secrets
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from games.lengths import Length
from games.models import Match
from games.scoresheet import GameSheet
from league.views.pad.forms import UPCARDS
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import MAX_DEADWOOD, GameScore, HandFacts, ScoreLine, score_hand


def board(match: Match, sheets: Sequence[GameSheet], names: Sequence[object], hands: int) -> dict[str, Any]:
    counted = [sheet for sheet in sheets if sheet.counts]
    shown = next((sheet for sheet in counted if not sheet.game.over), counted[-1] if counted else None)
    in_play = shown if shown and not shown.game.over else None
    return {
        "match": match,
        "players": names,
        "sheet": shown,
        "last": shown.rows[-1] if shown and shown.rows else None,
        "columns": _columns(match, sheets),
        "totals": _won(sheets) if match.length.hollywood else in_play.game.points if in_play else (0, 0),
        "dealer": in_play.score.next_dealer if in_play else None,
        "fresh_game": not match.over and not (in_play and in_play.rows),
        "position": hands + 1,
        "key": secrets.token_hex(16),
        "upcards": UPCARDS,
    }


def before_last(match: Match, sheets: Sequence[GameSheet]) -> Sequence[int]:
    """The board's `totals` for the game with the last hand, if that were taken back."""
    sheet = [sheet for sheet in sheets if sheet.hands][-1]
    rows = sheet.rows[: len(sheet.hands) - 1]
    if match.length.hollywood:
        return _won(sheets)[: len(rows)]
    return rows[-1][1].totals if rows else (0, 0)


def _won(sheets: Sequence[GameSheet]) -> list[int]:
    """Each hand's points, negative for seat 1. Hollywood needs these, since two totals do not describe it."""
    return [signed(line) for sheet in sheets for _, line in sheet.rows]


def signed(line: ScoreLine) -> int:
    return -line.score.points if line.score.winner else line.score.points


def _columns(match: Match, sheets: Sequence[GameSheet]) -> list[GameScore]:
    """The three games of a Hollywood match that is scored by its hands."""
    if not match.length.hollywood:
        return []
    return [game for _, game in (sheets[0].score if sheets else score_hollywood([], match.rules)).columns]


@lru_cache(maxsize=32)
def score_table(rules: Rules, length: Length) -> dict[str, Any]:
    """Every knock's score, for an offline pad to look up. Points are the knocker's, or negative for an undercut."""
    plain = rules.changed({"knock_limit": 100, "ace_gin_only": False, "spade_doubles": False})

    def row(knocker: int, big_gin: bool = False) -> list[int]:
        scores = (score_hand(HandFacts(0, knocker, count, big_gin), plain) for count in range(MAX_DEADWOOD + 1))
        return [-score.points if score.winner else score.points for score in scores]

    return {
        "points": [row(knocker) for knocker in range(min(rules.limit_for(None), MAX_DEADWOOD) + 1)],
        "big_gin": None if rules.big_gin_bonus is None else row(0, big_gin=True),
        "limits": {card.text: rules.limit_for(card) for card in DECK} if rules.needs_upcard else {},
        "doubled": [card.text for card in DECK if rules.spade_doubles and card.suit == "S"],
        "target": None if length.hand_limit else rules.target,
        "hand_limit": length.hand_limit,
        "several_games": length.most_games > 1,
        "hollywood": length.hollywood,
        "partners": length.partners,
    }
