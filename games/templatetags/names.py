"""A template filter that lets long names wrap in narrow columns."""

import re

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def wrappable(name: object) -> SafeString:
    """Let "house:patient" or "my_bot" wrap at its punctuation, before it has to break within a word."""
    return format_html_join(mark_safe("<wbr>"), "{}", ((part,) for part in re.split(r"(?<=[:_./])(?=\w)", str(name))))
