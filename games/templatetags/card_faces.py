"""Playing cards as inline SVG, 100 by 140 units. static/css/cards.css sizes and arranges them."""

from collections.abc import Iterable
from functools import cache

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from upcard_kit.gin.cards import Card

register = template.Library()

RANK_NAMES = ["ace", *map(str, range(2, 11)), "jack", "queen", "king"]
SUIT_NAMES = {"S": "spades", "H": "hearts", "C": "clubs", "D": "diamonds"}

_BLACK, _RED, _PAPER, _BRASS, _BLUE = "#1b1f1d", "#bd1f24", "#fffefa", "#d9ab3c", "#27508c"
_BLANK = f'<rect x=".75" y=".75" width="98.5" height="138.5" rx="8" fill="{_PAPER}" stroke="#857f6c"/>'
_TURNED = 'transform="rotate(180 50 70)"'

# Each suit is drawn 20 units high, around the origin.
_PIPS = {
    "S": "M0-10C2-6 9-2.5 9 2.5C9 7 3.5 8 1 4.5Q1 8 3.5 10H-3.5Q-1 8-1 4.5C-3.5 8-9 7-9 2.5C-9-2.5-2-6 0-10Z",
    "H": "M0 10C-2 5-9.5 1-9.5-4.5C-9.5-10.5-1.5-11.5 0-5.5C1.5-11.5 9.5-10.5 9.5-4.5C9.5 1 2 5 0 10Z",
    "C": "M-2.2-1.6A4.5 4.5 0 1 1 2.2-1.6A4.5 4.5 0 1 1 1 4Q1 8 3.5 10H-3.5Q-1 8-1 4A4.5 4.5 0 1 1-2.2-1.6Z",
    "D": "M0-10.5Q3.5-4.5 8 0Q3.5 4.5 0 10.5Q-3.5 4.5-8 0Q-3.5-4.5 0-10.5Z",
}

_LEFT, _MIDDLE, _RIGHT = 35, 50, 65


def _sides(*heights: int) -> list[tuple[int, int]]:
    return [(x, y) for y in heights for x in (_LEFT, _RIGHT)]


def _centre(*heights: int) -> list[tuple[int, int]]:
    return [(_MIDDLE, y) for y in heights]


_LAYOUTS = {
    2: _centre(30, 110),
    3: _centre(30, 70, 110),
    4: _sides(30, 110),
    5: _sides(30, 110) + _centre(70),
    6: _sides(30, 70, 110),
    7: _sides(30, 70, 110) + _centre(50),
    8: _sides(30, 70, 110) + _centre(50, 90),
    9: _sides(26, 55, 85, 114) + _centre(70),
    10: _sides(26, 55, 85, 114) + _centre(40, 100),
}

# The top half of each picture card: what is behind the face, then what is in front of it.
_COURTS = {
    11: (
        f'<path d="M40 32h20l2 16H38z" fill="{_BRASS}"/>',
        f'<path d="M56 27q4-11 15-10q-2 9-15 10" fill="{_BRASS}"/>'
        '<path d="M37 33q-1-10 13-10t13 10z" fill="currentColor"/>',
    ),
    12: (
        f'<path d="M40 31h20q2 12 7 24H33q5-12 7-24" fill="{_BRASS}"/>',
        '<path d="M41 32l-2-9l6 3l5-7l5 7l6-3l-2 9z" fill="currentColor"/>'
        f'<path d="M48 45h4" stroke="{_RED}" stroke-width="1.5"/>',
    ),
    13: (
        '<path d="M40 31h20l3 18H37z" fill="#ddd"/>',
        '<path d="M42 43q4 2 8 0q4 2 8 0q0 11-8 15q-8-4-8-15" fill="#ddd"/>'
        f'<path d="M40 32l-4-14l8 6l6-8l6 8l8-6l-4 14z" fill="{_BRASS}"/>',
    ),
}


@register.filter
def card_name(card: Card | str) -> str:
    """A card in words: "queen of hearts"."""
    card = Card.parse(card)
    return f"{RANK_NAMES[card.rank - 1]} of {SUIT_NAMES[card.suit]}"


@register.simple_tag
def card_face(card: Card | str, small: bool = False) -> SafeString:
    """One card. A `small` one has a large rank and suit in place of pips, for widths under about 50 px."""
    return _face(Card.parse(card), small)


@register.simple_tag
@cache
def card_back() -> SafeString:
    lattice = "".join(_pip("D", x, y, 0.8) for x in range(23, 78, 18) for y in range(25, 116, 18))
    return _svg(
        "a card, face down",
        _BRASS,
        '<rect x="6" y="6" width="88" height="128" rx="4" fill="#14402f"/>'
        f'<rect x="11" y="11" width="78" height="118" rx="2" fill="none" stroke="{_BRASS}"/>'
        f'<g opacity=".55">{lattice}</g>',
    )


@register.simple_tag
def card_fan(cards: Iterable[Card | str], small: bool = False) -> SafeString:
    """Cards that overlap as they do in the hand, with each one's corner in sight."""
    faces = format_html_join("", "{}", ((card_face(card, small),) for card in cards))
    return format_html('<span class="card-fan{}">{}</span>', " small" if small else "", faces)


@cache
def _face(card: Card, small: bool) -> SafeString:
    if small:
        drawing = _rank(card, 29, 50, 54) + _pip(card.suit, 29, 77, 1.9)
    else:
        corner = _rank(card, 13.5, 25, 23) + _pip(card.suit, 13.5, 38, 0.75)
        drawing = f"{corner}<g {_TURNED}>{corner}</g>{_body(card)}"
    return _svg(card_name(card), _RED if card.suit in "HD" else _BLACK, drawing)


def _body(card: Card) -> str:
    if card.rank == 1:
        return _pip(card.suit, 50, 70, 2.4)
    if card.rank in _LAYOUTS:
        return "".join(_pip(card.suit, x, y, 1, turned=y > 70) for x, y in _LAYOUTS[card.rank])
    behind, before = _COURTS[card.rank]
    half = (
        f'<g stroke="{_BLACK}" stroke-width=".7" stroke-linejoin="round">{behind}'
        f'<path d="M26 70q0-17 18-20h12q18 3 18 20z" fill="{_BLUE}"/>'
        f'<path d="M38 52l6-2h12l6 2l-5 18H43z" fill="{_BRASS}"/><path d="M44 50h12l-3 20h-6z"/>'
        f'<ellipse cx="50" cy="39" rx="8" ry="10.5" fill="#fbe9d0"/>{before}'
        '<path d="M45 37.5h3m4 0h3" stroke-width="1.3"/></g>'
    )
    frame = f'<rect x="26" y="12" width="48" height="116" rx="3" fill="#faf1d8" stroke="{_BRASS}"/>'
    return f"{frame}{half}<g {_TURNED}>{half}</g>"


def _rank(card: Card, x: float, y: float, size: int) -> str:
    text = "10" if card.rank == 10 else card.text[0]
    squeeze = f' textLength="{size * 0.88:.0f}" lengthAdjust="spacingAndGlyphs"' if card.rank == 10 else ""
    return f'<text x="{x}" y="{y}" font-size="{size}"{squeeze}>{text}</text>'


def _pip(suit: str, x: float, y: float, scale: float, *, turned: bool = False) -> str:
    return f'<path transform="translate({x} {y}) scale({-scale if turned else scale})" d="{_PIPS[suit]}"/>'


def _svg(label: str, ink: str, drawing: str) -> SafeString:
    """Nothing here comes from a user: the label and the drawing are made from the constants above."""
    return mark_safe(
        f'<svg class="card-face" viewBox="0 0 100 140" role="img" aria-label="{label}" color="{ink}" '
        f'fill="currentColor" text-anchor="middle">{_BLANK}{drawing}</svg>'
    )


@register.filter
def in_order(cards: Iterable[Card]) -> list[Card]:
    """By rank, as a player sorts the cards that are in no meld."""
    return sorted(cards)
