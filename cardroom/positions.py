"""A hand on the table, as the templates draw it."""

from collections.abc import Sequence

from upcard_kit.gin.cards import Card
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.html import spoken
from upcard_kit.gin.moves import Play


def in_words(play: Play, names: Sequence[object], drawn: Card | None = None) -> str:
    """As in "Ann drew from the stock". Give `drawn` only where the reader may see it."""
    card = spoken(play.card) if play.card else ""
    what = {
        "pass": "passed",
        "take": f"took {card}",
        "draw": f"drew {spoken(drawn)}" if drawn else "drew from the stock",
        "discard": f"discarded {card}",
        "knock": f"knocked with {card}",
        "big_gin": "laid down big gin",
    }[play.do]
    return f"{names[play.seat]} {what}"


def position(hand: Hand, names: Sequence[object], seen: Sequence[int]) -> dict[str, object]:
    """Both players' cards, face up for the seats in `seen` and for everyone once the hand is over."""
    return {
        "hand": hand,
        "top": hand.pile[-1] if hand.pile else None,
        "score": hand.score if hand.over else None,
        "names": names,
        "seats": [
            {
                "name": names[seat],
                "deals": seat == hand.dealer,
                "spread": hand.spread(seat) if seat in seen or hand.over else None,
                "count": hand.held[seat].bit_count(),
                "fresh": (hand.taken or hand.drawn) if seat == hand.to_move and seat in seen else None,
            }
            for seat in (0, 1)
        ],
    }
