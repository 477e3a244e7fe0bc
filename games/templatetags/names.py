"""Template filters that fit long names into narrow columns."""

import math
import re
from functools import lru_cache

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

MOST_EMS = 14
"""The widest word that upcard.css has a class for."""


@register.filter
def wrappable(name: object) -> SafeString:
    """Let "house:patient" or "my_bot" wrap at its punctuation, before it has to break within a word."""
    return format_html_join(mark_safe("<wbr>"), "{}", ((part,) for part in re.split(r"(?<=[:_./])(?=\w)", str(name))))


@register.filter
def fitted(name: object, room: int = 6) -> SafeString:
    """Set a name in type small enough for its widest word to fit the box around it, which must have its own width.

    `room` is the width in ems that the box is sure to have.
    """
    return _fitted(str(name), room)


@lru_cache(maxsize=4096)
def _fitted(name: str, room: int) -> SafeString:
    ems = math.ceil(max(sum(map(_ems, word)) for word in re.split(r"\s|(?<=[-:_./])", name)))
    if ems <= room:
        return wrappable(name)
    html = '<span class="fitted{}"><span class="ems-{}">{}</span></span>'
    return format_html(html, " long" if ems > 6 else "", min(ems, MOST_EMS), wrappable(name))


def _ems(letter: str) -> float:
    """Estimate a letter's width in a broad, bold typeface."""
    if letter in "mwMW":
        return 1.05
    if letter in "fijlrtI'.:-":
        return 0.42
    return 0.78 if letter.isupper() else 0.69
