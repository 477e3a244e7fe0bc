"""Hash what a sheet says of a match. Fingerprints are stored, so what goes into them must never change."""

import datetime
import hashlib
import unicodedata

from league.models import Player
from sheets.reader.assembly import swapped
from sheets.reader.records import SheetGame, SheetMatch
from upcard_kit.gin.scoring import HandFacts


def fingerprints(match: SheetMatch, date: datetime.date | None) -> tuple[str, ...]:
    """Return the fingerprint to store, and then those that Upcard 0.1 and 0.2 may have stored.

    Theirs have no endings, and a round only if they read one. All are the same whichever player the sheet names first,
    and whatever the rules.
    """
    line, place = match.first, match.first.place
    names = [_folded(name) for name in line.players]
    swap = names != sorted(names)
    round = (_folded(place.event), place.round) if line.names_event and place.round else None
    rest = f"{sorted(names)!a}, {[_game(game, swap) for game in match.games]!a}"
    scores = [f"('{date}', {each!a}, {rest})" for each in dict.fromkeys([round, None])]
    endings = [
        (str(game.ending), game.ending and game.winner_name and _folded(game.winner_name)) for game in match.games
    ]
    details = ascii((_folded(place.season), _folded(place.event), place.round, match.void, endings))
    return tuple(map(_digest, [scores[0] + details, *scores]))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _game(game: SheetGame, swap: bool) -> tuple[object, ...]:
    hands = [_hand(hand, swap) for hand in (*game.hands, *game.beside)]
    said = (game.totals[:: -1 if swap else 1] if game.bare else None, hands)
    return (*said, game.winner ^ swap) if game.scoreless and game.winner is not None else said


def _hand(hand: HandFacts, swap: bool) -> tuple[int | None, ...]:
    hand = swapped(hand) if swap else hand
    return hand.knocker, hand.knocker_deadwood, hand.defender_deadwood, hand.winner, hand.points


def address_hash(player: Player) -> str:
    """Lets an undoing tell whether an address is still the imported one, without keeping a copy of it."""
    return hashlib.sha256(player.email.encode()).hexdigest()[:16]
