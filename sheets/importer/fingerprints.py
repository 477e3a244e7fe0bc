"""What a sheet says of a match, in 32 characters. Fingerprints are stored, so what goes into them must never change."""

import datetime
import hashlib
import unicodedata
from collections.abc import Iterable, Iterator

from sheets.reader.assembly import swapped
from sheets.reader.records import SheetGame, SheetMatch
from upcard_kit.gin.scoring import HandFacts


def fingerprint(match: SheetMatch) -> str:
    """The same whichever player the sheet names first, and whatever the rules."""
    return next(fingerprints_on(match, [match.first.date]))


def fingerprints_on(match: SheetMatch, dates: Iterable[datetime.date | None]) -> Iterator[str]:
    """What the match's fingerprint would be, had the sheet given it each of these dates."""
    line = match.first
    names = [_folded(name) for name in line.players]
    turn = names != sorted(names)
    round = (_folded(line.place.event), line.place.round) if line.names_event and line.place.round else None
    rest = f"{round!a}, {sorted(names)!a}, {[_game(game, turn) for game in match.games]!a}"
    for date in dates:
        yield hashlib.blake2b(f"('{date}', {rest})".encode(), digest_size=16).hexdigest()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _game(game: SheetGame, turn: bool) -> tuple[object, ...]:
    hands = [_hand(hand, turn) for hand in (*game.hands, *game.beside)]
    said = (game.totals[:: -1 if turn else 1] if game.bare else None, hands)
    return (*said, game.winner ^ turn) if game.scoreless and game.winner is not None else said


def _hand(hand: HandFacts, turn: bool) -> tuple[int | None, ...]:
    hand = swapped(hand) if turn else hand
    return hand.knocker, hand.knocker_deadwood, hand.defender_deadwood, hand.winner, hand.points
