"""A refereed match that grows a hand at a time, as at the card table. The caller holds the lock."""

from games import deriving, writing
from games.models import Game, Hand, Match
from upcard_kit.gin.game import Game as GameInPlay
from upcard_kit.gin.packing import pack


def take_over(match: Match) -> None:
    """From here on Upcard deals its cards, and no pad can write to it."""
    match.refereed = True
    Match.objects.filter(pk=match.pk).update(refereed=True)
    Game.objects.filter(match=match).delete()  # All that a pad can have said so far is who deals.
    writing.begin(match)


def add_hand(match: Match, played: GameInPlay) -> None:
    """Store the hand that has just ended."""
    facts = {"first_dealer": played.first_dealer, "ending": Game.Ending.TIME if played.stopped else ""}
    if not Game.objects.filter(match=match, number=played.number).update(**facts):
        Game.objects.bulk_create([Game(match=match, number=played.number, **facts)])
    game = Game.objects.get(match=match, number=played.number)
    hand = Hand(game=game, number=len(played.hands), moves=pack(played.hand), **Hand.fields_for(played.hand.facts))
    Hand.objects.bulk_create([hand])
    deriving.refresh_game(match, game)
    deriving.refresh_match(match)
