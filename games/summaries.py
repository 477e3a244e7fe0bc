"""Compute and store the cached totals of games and matches. All scoring is done by `upcard_kit.gin`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError

from games.lengths import match_winner
from games.models import GAME_SUMMARY_FIELDS, MATCH_SUMMARY_FIELDS, SUMMARY_FIELDS, TABLES, Game, Hand, Match
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.partnership import net
from upcard_kit.gin.scoring import MAX_HAND_POINTS, GameScore, HandFacts, Outcome, score_game, score_hand

_ADDED_UP = [name for name in SUMMARY_FIELDS if name not in ("over", "winner")]


def score(match: Match, game: Game, hands: Sequence[HandFacts], beside: Sequence[HandFacts] = ()) -> GameScore:
    """Score a game. With partners, `beside` is the second table's hands, and a deal scores once both tables have it."""
    if match.partnership:
        hands = [net(deal, match.rules) for deal in zip(hands, beside, strict=False)]
        if any((deal.points or 0) > MAX_HAND_POINTS for deal in hands):
            raise ValidationError(f"A deal nets at most {MAX_HAND_POINTS:,} points.", code="impossible_hand")
    in_columns = match.length.in_columns(game.number, game)
    scorer = score_hollywood if in_columns else partial(score_game, hand_limit=match.length.hand_limit)
    return scorer(
        hands,
        match.rules,
        first_dealer=game.first_dealer,
        stopped=game.ending == Game.Ending.TIME,
        forfeited_by=game.forfeited_by,
    )


def summarise_game(match: Match, game: Game, hands: Sequence[HandFacts], beside: Sequence[HandFacts] = ()) -> None:
    """Fill in the game's summary, without saving it."""
    if game.total_0 is not None and game.total_1 is not None:
        scored = score(match, game, [])
        game.over, game.points_0, game.points_1 = True, game.total_0, game.total_1
        game.winner = game.stated_winner
        if game.winner is None:
            game.winner = match_winner((0, 0), game.points)
    else:
        scored = score(match, game, hands, beside)
        game.over, game.winner = scored.over, scored.winner
        game.points_0, game.points_1 = scored.totals
    # A deal that one table has finished is under way, so that the match is not taken for unplayed.
    game.hand_count = len(scored.lines) if game.over else max(len(hands), len(beside))
    counted = [*hands[: game.hand_count], *beside[: game.hand_count]]
    unnetted = [score_hand(facts, match.rules) for facts in counted] if match.partnership else []
    outcomes = [(each.outcome, each.winner) for each in unnetted or (line.score for line in scored.lines)]
    game.columns_0, game.columns_1 = (sum(each.score.winner == seat for each in scored.columns) for seat in (0, 1))
    game.detailed_count = sum(facts.points is None for facts in counted)
    game.hand_points_0, game.hand_points_1 = scored.hand_points
    game.gins_0, game.gins_1 = (outcomes.count((Outcome.GIN, seat)) for seat in (0, 1))
    game.undercuts_0, game.undercuts_1 = (outcomes.count((Outcome.UNDERCUT, seat)) for seat in (0, 1))


def summarise_match(match: Match, games: Sequence[Game]) -> None:
    """Fill in the match's summary from those of all its games, without saving it."""
    last = match.length.decided_after({game.number: game for game in games})
    counted = [game for game in games if last is None or game.number <= last]
    for name in _ADDED_UP:
        setattr(match, name, sum(getattr(game, name) for game in counted))
    match.game_count = sum(game.over for game in counted)
    match.games_0, match.games_1 = (sum(game.winner == seat for game in counted) for seat in (0, 1))
    for game in counted:
        if match.length.in_columns(game.number, game):
            match.games_0, match.games_1 = game.columns_0, game.columns_1
    match.over = last is not None or bool(match.ending)
    decided = match.over and not match.void
    match.winner = match_winner(match.games_won, match.points) if decided else None


def by_table(hands: Sequence[Hand]) -> list[list[HandFacts]]:
    return [[hand.facts for hand in hands if hand.table == table] for table, _ in TABLES]


def refresh_game(match: Match, game: Game) -> None:
    summarise_game(match, game, *by_table(list(game.hands.defer("moves"))))
    Game.objects.filter(pk=game.pk).update(**{name: getattr(game, name) for name in GAME_SUMMARY_FIELDS})


def refresh_match(match: Match) -> None:
    # As tuples, because bots play matches of many thousand games.
    games: Any = Game.objects.filter(match=match).values_list("number", "total_0", *GAME_SUMMARY_FIELDS, named=True)
    summarise_match(match, list(games))
    Match.objects.filter(pk=match.pk).update(**{name: getattr(match, name) for name in MATCH_SUMMARY_FIELDS})


def rebuild(match: Match) -> None:
    """Recompute the summaries of a match and of all its games."""
    for game in Game.objects.filter(match=match):
        refresh_game(match, game)
    refresh_match(match)
