"""A view or a hand as HTML that needs no style sheet, which is how a notebook shows them."""

from __future__ import annotations

from collections.abc import Iterable

from upcard_kit.gin.cards import SUIT_SYMBOLS, Card
from upcard_kit.gin.showdown import Spread

_FELT = (
    "background:#17493a;color:#f4efe0;padding:.7em 1em;border-radius:.6em;font:15px/1.5 sans-serif;width:fit-content"
)
_FACE = (
    "display:inline-block;width:2.1em;padding:.35em 0;margin:1px;border-radius:.25em;text-align:center;"
    "font:600 1.1em/1.15 Georgia,serif;"
)


def spoken(card: Card) -> str:
    return card.text[0].replace("T", "10") + SUIT_SYMBOLS[card.suit]


def faces(cards: Iterable[Card], fresh: Card | None = None) -> str:
    return "".join(
        f'<span style="{_FACE}background:{"#fdf0bd" if card is fresh else "#fff"};'
        f'color:{"#b3261e" if card.suit in "DH" else "#111"}">{spoken(card)[:-1]}<br>{spoken(card)[-1]}</span>'
        for card in cards
    )


def groups(spread: Spread, fresh: Card | None = None) -> str:
    loose = sorted(spread.deadwood_cards), [lay_off.card for lay_off in spread.lay_offs]
    return "&ensp;".join(faces(cards, fresh) for cards in (*spread.melds, *loose) if cards)


def felt(rows: Iterable[tuple[str, str]]) -> str:
    """Each row is a caption and cards, both as HTML."""
    body = "".join(f"<div>{caption}</div><div style='margin-bottom:.5em'>{cards}</div>" for caption, cards in rows)
    return f'<div style="{_FELT}">{body}</div>'
