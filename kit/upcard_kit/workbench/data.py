"""Saved matches as rows of hands and of decisions. Every seat here counts from the heading's `bots`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from upcard_kit import policy
from upcard_kit.arena import match_files
from upcard_kit.arena.json_lines import read_lines
from upcard_kit.arena.match_files import PlayedGame, PlayedMatch
from upcard_kit.arena.transcripts import Mismatch
from upcard_kit.gin.cards import Card
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.hollywood import RunningTotals
from upcard_kit.gin.moves import LOGGED, TAKE, Move
from upcard_kit.gin.view import View

MatchPath = str | os.PathLike[str]
"""A match file, or a folder of them."""

_ACTION_OF = {move: action for action, move in enumerate(policy.ACTIONS)}


class HandRow(NamedTuple):
    match: str
    """The file that it is from."""
    game: int
    hand: int
    bot_0: str
    bot_1: str
    score_0: int
    """The game's points before this hand."""
    score_1: int
    dealer: str
    dealer_seat: int
    upcard: Card
    turns: int
    outcome: str
    knocker: str | None
    knocker_deadwood: int | None
    defender_deadwood: int | None
    winner: str | None
    winner_seat: int | None
    points: int
    game_winner: str | None
    game_winner_seat: int | None


class Decision(NamedTuple):
    match: str
    game: int
    hand: int
    step: int
    """How many moves of the hand had been made."""
    bot: str
    opponent: str
    seat: int
    phase: str
    move: Move
    action: int
    """The move's place in `upcard_kit.policy.ACTIONS`."""
    outcome: str
    winner: str | None
    points: int
    """What the hand gave this bot, or minus what it gave the opponent."""
    game_winner: str | None
    game_result: int
    """1 if this bot won the game, -1 if it lost, and otherwise 0."""
    view: View
    opponent_hand: list[Card] | None
    """None unless hidden cards were asked for."""
    stock: list[Card] | None
    """The same. The next card to be drawn is first."""

    @property
    def observation(self) -> policy.Observations:
        return policy.observe(self.view)

    @property
    def mask(self) -> policy.Masks:
        return policy.action_mask(self.view)


def read_hands(*matches: MatchPath) -> Iterator[HandRow]:
    """Yield each hand of these match files. A damaged file raises a `ValueError` that names it and the line."""
    return (row for row, _ in read_rows(*matches, decisions=False))


def read_decisions(*matches: MatchPath, hidden: bool = False) -> Iterator[Decision]:
    """Yield each choice that a player made. As in training, big gin and the draw after two passes are not choices."""
    return (each for _, decisions in read_rows(*matches, hidden=hidden) for each in decisions)


def read_rows(
    *matches: MatchPath, decisions: bool = True, hidden: bool = False
) -> Iterator[tuple[HandRow, list[Decision]]]:
    for name in match_paths(*matches):
        try:
            match = match_files.begin(lines := read_lines(name))
            for game in match_files.whole_games(match, lines):
                yield from _game_rows(name, match, game, decisions, hidden)
        except Mismatch as error:
            raise Mismatch(f"{name}: {error}") from None


def match_paths(*matches: MatchPath) -> list[str]:
    """Put each folder's match files in its place. A file that is named twice is read once."""
    found: dict[Path, str] = {}
    for path in map(Path, matches):
        files = sorted(path.glob("[!.]*.jsonl")) if path.is_dir() else [path]
        if not files:
            raise Mismatch(f"{path} holds no file that ends in .jsonl.")
        for file in files:
            found.setdefault(file.resolve(), str(file))
    return list(found.values())


class _Choice(NamedTuple):
    seat: int
    view: View
    opponent_hand: list[Card] | None
    stock: list[Card] | None


def _game_rows(
    name: str, match: PlayedMatch, game: PlayedGame, decisions: bool, hidden: bool
) -> Iterator[tuple[HandRow, list[Decision]]]:
    columns = RunningTotals(match.rules.target)
    for played in game.hands:
        scores = columns.at_stake if match.hollywood else played.scores
        choices = []
        for hand in match.steps(played):
            if decisions and hand.phase not in ("stock", "over"):
                seat = hand.to_move
                secrets = (hand.cards(1 - seat), hand.stock[::-1]) if hidden else (None, None)
                choices.append(_Choice(seat, hand.view(seat, (scores[seat], scores[1 - seat])), *secrets))
        columns.add(hand.score)
        row = _hand_row(name, match.names, game, played.number, scores, hand)
        moves = ((choice, LOGGED[hand.log[len(choice.view.log)]]) for choice in choices)
        yield row, [_decision(row, choice, move) for choice, move in moves if move.do != "big_gin"]


def _hand_row(
    name: str, bots: list[str], game: PlayedGame, number: int, scores: tuple[int, int], hand: Hand
) -> HandRow:
    facts, score, named = hand.facts, hand.score, {0: bots[0], 1: bots[1], None: None}
    return HandRow(
        match=name,
        game=game.number,
        hand=number,
        bot_0=bots[0],
        bot_1=bots[1],
        score_0=scores[0],
        score_1=scores[1],
        dealer=bots[hand.dealer],
        dealer_seat=hand.dealer,
        upcard=hand.upcard,
        turns=hand.turns,
        outcome=score.outcome.value,
        knocker=named[facts.knocker],
        knocker_deadwood=facts.knocker_deadwood,
        defender_deadwood=facts.defender_deadwood,
        winner=named[score.winner],
        winner_seat=score.winner,
        points=score.points,
        game_winner=named[game.winner],
        game_winner_seat=game.winner,
    )


def _decision(row: HandRow, choice: _Choice, logged: Move) -> Decision:
    seat, bots, move = choice.seat, (row.bot_0, row.bot_1), TAKE if logged.do == "take" else logged
    sign = {seat: 1, 1 - seat: -1, None: 0}
    return Decision(
        match=row.match,
        game=row.game,
        hand=row.hand,
        step=len(choice.view.log),
        bot=bots[seat],
        opponent=bots[1 - seat],
        seat=seat,
        phase=choice.view.phase,
        move=move,
        action=_ACTION_OF[move],
        outcome=row.outcome,
        winner=row.winner,
        points=sign[row.winner_seat] * row.points,
        game_winner=row.game_winner,
        game_result=sign[row.game_winner_seat],
        view=choice.view,
        opponent_hand=choice.opponent_hand,
        stock=choice.stock,
    )
