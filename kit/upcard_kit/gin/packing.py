"""A hand, finished or not, in about 45 bytes that replay without the match's seed.

Format 1: the version; 29 bytes of the deal's number, doubled, plus the dealer; then the hand's log (see
`moves`) without its draws, which the discards imply, unless a draw is the last move. A knocker's
declared melds follow, two bytes each: the first card's index, then a run's length or a set's suits.
"""

from __future__ import annotations

from collections.abc import Iterator

from upcard_kit.gin.cards import SUITS, cards_in
from upcard_kit.gin.deal import DEALS, Deal
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.melds import is_set
from upcard_kit.gin.moves import DRAW, LOG_DRAW, LOGGED, Move
from upcard_kit.gin.rules import Rules

FORMAT_VERSION = 1
_HEADER_BYTES = 30
_SET = 0x80
_A_DRAW = bytes([LOG_DRAW])


class DamagedMoves(ValueError):
    """Stored moves that no hand under these rules could have produced."""


def pack(hand: Hand) -> bytes:
    header = (hand.deal.number * 2 + hand.dealer).to_bytes(_HEADER_BYTES - 1)
    moves = hand.log[:-1].replace(_A_DRAW, b"") + hand.log[-1:]
    return b"".join([FORMAT_VERSION.to_bytes(), header, moves, *map(_pack_meld, hand.declared)])


def _pack_meld(meld: int) -> bytes:
    cards = cards_in(meld)
    shape = _SET + sum(1 << SUITS.index(card.suit) for card in cards) if is_set(meld) else len(cards)
    return bytes([cards[0].index, shape])


def _unpack_melds(data: bytes) -> tuple[int, ...]:
    if len(data) % 2:
        raise DamagedMoves("The stored moves end in the middle of a meld.")
    melds = []
    for first, shape in zip(data[::2], data[1::2], strict=True):
        if shape & _SET:
            meld = sum(1 << 13 * suit + first % 13 for suit in range(4) if shape >> suit & 1)
        else:
            meld = (1 << shape) - 1 << first
        if meld >> 52:
            raise DamagedMoves("The stored moves declare a meld of cards that do not exist.")
        melds.append(meld)
    return tuple(melds)


def replay_steps(data: bytes, rules: Rules) -> Iterator[Hand]:
    """Yield one `Hand` again and again: as dealt, then after each move. Copy it to keep a position."""
    data = bytes(data)
    hand = _dealt(data, rules)
    yield hand
    for place in range(_HEADER_BYTES, len(data)):
        if data[place] >= len(LOGGED):
            raise DamagedMoves(f"The stored moves hold {data[place]}, which is not a move.")
        move = LOGGED[data[place]]
        if move.do in ("discard", "knock", "big_gin") and hand.phase in ("draw", "stock"):
            yield _played(hand, DRAW)
        if move.do in ("knock", "big_gin"):
            yield _played(hand, move._replace(melds=_unpack_melds(data[place + 1 :])))
            return
        yield _played(hand, move)
        if move.do == "take" and move.card is not hand.taken:
            raise DamagedMoves(f"The stored moves take {move.card}, but the top discard was {hand.taken}.")


def replay(data: bytes, rules: Rules) -> Hand:
    """The hand after its last stored move, ready to be played on if it is not over."""
    *_, hand = replay_steps(data, rules)
    return hand


def _dealt(data: bytes, rules: Rules) -> Hand:
    if data and data[0] != FORMAT_VERSION:
        raise DamagedMoves(f"These moves are in format {data[0]}, but this Upcard reads format {FORMAT_VERSION}.")
    number, dealer = divmod(int.from_bytes(data[1:_HEADER_BYTES]), 2)
    if len(data) < _HEADER_BYTES or number >= DEALS:
        raise DamagedMoves("The stored moves do not begin with a deal.")
    return Hand(Deal.from_number(number), rules, dealer)


def _played(hand: Hand, move: Move) -> Hand:
    try:
        hand.play(move)
    except IllegalMove as error:
        raise DamagedMoves(f"Stored move {len(hand.log) + 1} breaks the rules. {error}") from None
    return hand
