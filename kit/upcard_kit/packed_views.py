"""The short lines in which the referee tells a Python bot's runner of a deal, or asks it for a move.

Each is one record in Base64, and a question holds all of the view that changes during a hand. So the runner parses no
JSON for a move, and needs no news of the opponent's. The format is private: both ends are always of the same kit.
"""

from __future__ import annotations

from binascii import b2a_base64
from struct import Struct
from time import process_time

from upcard_kit.gin.cards import DECK
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import Phase, View, make_view

# A record starts with its kind and its table.
OFFER, DRAW, DISCARD, DEAL = range(4)
ALONE = 255
"""In place of a table's number, when only one game is in play."""

_DEAL = Struct("<BB Q B ? B ii d")
"""The hand, the upcard, whether the bot deals, the knock limit, the scores and the time left."""
_QUESTION = Struct("<BB Q BBB B")
"""The hand, the top discard, the card taken, the card drawn and the size of the stock. The log follows."""
_LOG_START = _QUESTION.size
_PHASES: tuple[Phase, ...] = ("offer", "draw", "discard")
_KINDS = {phase: kind for kind, phase in enumerate(_PHASES)}
_CARDS = (*DECK, None)
_NO_CARD = len(DECK)
_FULL_STOCK = 31


def write_deal(table: int, hand: Hand, seat: int, scores: tuple[int, int], time_left: float) -> bytes:
    terms = (hand.upcard.index, hand.dealer == seat, hand.knock_limit, *scores, time_left)
    return b2a_base64(_DEAL.pack(DEAL, table, hand.held[seat], *terms))


def read_deal(record: bytes, rules: Rules) -> View:
    """Return the view before either player moves."""
    _, _, held, index, is_dealer, knock_limit, mine, theirs, time_left = _DEAL.unpack(record)
    phase, upcard = "offer" if rules.opening == "offer" else "draw", DECK[index]
    terms = (is_dealer, upcard, knock_limit, rules, (mine, theirs), process_time() + time_left)
    return make_view((phase, held, upcard, None, None, _FULL_STOCK, b"", *terms))


def write_question(table: int, hand: Hand) -> bytes:
    """Pack what the player to move sees."""
    pile, taken, drawn = hand.pile, hand.taken, hand.drawn
    fields = _QUESTION.pack(
        _KINDS[hand.phase],
        table,
        hand.held[hand.to_move],
        pile[-1].index if pile else _NO_CARD,
        taken.index if taken else _NO_CARD,
        drawn.index if drawn else _NO_CARD,
        len(hand.stock),
    )
    return b2a_base64(fields + hand.log)


def terms_of(dealt: View) -> tuple[object, ...]:
    """Return the fields of a view that stay the same for the whole hand, which are those after the log."""
    return dealt[7:]


def read_question(record: bytes, terms: tuple[object, ...]) -> View:
    kind, _, held, top, taken, drawn, stock_count = _QUESTION.unpack_from(record)
    changing = (_PHASES[kind], held, _CARDS[top], _CARDS[taken], _CARDS[drawn], stock_count, record[_LOG_START:])
    return make_view(changing + terms)
