"""Hands that arrive late go among those on record, and the games then end where they should."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Count, F

from games import deriving, writing
from games.history import Recorder, store
from games.models import Game, Hand, Match
from upcard_kit.gin.scoring import HandFacts

_PARKED = 10_000  # Added to the numbers of hands that are being moved, as no two may have the same.


def arrange(
    match: Match, hands: Sequence[Hand], by: Recorder, corrected: Mapping[Hand, HandFacts] | None = None
) -> None:
    """Make `hands`, stored or unsaved, the last of the match, in that order. Any past its end are kept, uncounted.

    With partners they are all of one table, and the other's stay as they are.
    """
    writing.check_reported(match)
    stored = [hand for hand in hands if hand.pk]
    games = {game.number: game for game in match.games.annotate(held=Count("hands"))}
    if stored:
        first = min(hand.game.number for hand in stored)
        _check_hands_alone_decide([game for number, game in sorted(games.items()) if number >= first])
    else:
        first = writing.next_game(match).number
    table = hands[0].table
    writing.check_takes_hands(match, first, table)
    for hand, facts in (corrected or {}).items():
        writing.change_hand(match, hand, facts, by)
    Hand.objects.filter(pk__in=[hand.pk for hand in stored]).update(number=F("number") + _PARKED)

    waiting, number = list(reversed(hands)), first
    while waiting or number in games:
        game: Game = games.get(number) or store(Game(match=match, number=number), by)
        played = [hand.facts for hand in game.hands.filter(table=table, number__lt=_PARKED)]
        last = number >= match.length.most_games or match.length.in_columns(number, game)
        while waiting and (last or not (game.ending or deriving.score(match, game, played).over)):
            played.append(waiting[-1].facts)
            _put(match, waiting.pop(), game, len(played), by)
        deriving.refresh_game(match, game)
        number += 1
    writing.begin(match)
    deriving.refresh_match(match)


def _check_hands_alone_decide(games: Sequence[Game]) -> None:
    """Hands may not slide past a place where an organiser has drawn a line."""
    held = [vars(game)["held"] for game in games]
    for index, game in enumerate(games):
        followed = any(held[index + 1 :])
        if game.ending or (followed and (not game.over or game.hand_count != held[index])):
            raise ValidationError(
                f"The organiser has settled game {game.number}, so only they can change its hands.", code="closed"
            )


def _put(match: Match, hand: Hand, game: Game, number: int, by: Recorder) -> None:
    writing.check_room(number)
    hand.game, hand.number = game, number
    if hand.pk:
        Hand.objects.filter(pk=hand.pk).update(game=game, number=number)
    else:
        writing.check_hand(hand.facts, match.rules)
        store(hand, by)
