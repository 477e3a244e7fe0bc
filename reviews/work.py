"""Making a review, on a worker."""

from dataclasses import asdict
from typing import Any

from bots.models import Duel
from bots.work.attempts import attempt, store_patiently
from bots.work.leases import Lease
from cardroom.models import Table
from games.models import Hand, Match
from reviews.figures import Figures
from reviews.models import Review
from upcard_kit.gin.packing import replay
from upcard_kit.gin.scoring import HandFacts
from upcard_kit.review import EVALUATOR, packing
from upcard_kit.review.games import Terms, review_game
from upcard_kit.review.hands import summarise

MOST_HANDS = 100
"""Of one game. Those after them are not reviewed."""


def review(lease: Lease[Review]) -> None:
    job = lease.job
    with attempt(lease, review=job.pk):
        played_at = job.match or job.table
        assert played_at is not None
        facts, moves = (
            _of_match(played_at, job.game) if isinstance(played_at, Match) else _of_table(played_at, job.game)
        )
        terms, hands = Terms(played_at.rules, played_at.length.hollywood, played_at.length.hand_limit), []
        for hand in review_game(job.game, facts, moves, terms):
            hands.append(hand)
            lease.heartbeat()
        figures = [asdict(Figures.of_game(summary)) for summary in summarise(hands)]
        store_patiently(lease, lambda: lease.finish(evaluator=EVALUATOR, packed=packing.pack(hands), figures=figures))


def _of_match(match: Match, game: int) -> tuple[list[HandFacts], dict[int, bytes]]:
    hands = Hand.objects.filter(game__match=match, game__number=game)[:MOST_HANDS]
    return [hand.facts for hand in hands], {hand.number: bytes(hand.moves) for hand in hands if hand.moves}


def _of_table(table: Table, game: int) -> tuple[list[HandFacts], dict[int, bytes]]:
    moves = {hand.number: bytes(hand.moves) for hand in table.hands.filter(game=game)[:MOST_HANDS]}
    if game == table.game.number:  # If it began before its table was laid, only the game knows its first hands.
        return table.game.hands, moves
    return [replay(each, table.rules).facts for each in moves.values()], moves


def prune(duel: Duel, **details: Any) -> None:
    Review.objects.filter(match=duel.pk).delete()
