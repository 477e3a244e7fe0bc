"""The ids of rows, as a request gives them."""

import re

MAX_ID = 2**62
ID_PATTERN = "[0-9]{1,18}"


def parse_id(text: str) -> int | None:
    """Return the whole number in `text`, or None unless it is ASCII digits that fit a database's integer."""
    return int(text) if re.fullmatch(ID_PATTERN, text) else None
