"""A league's mail."""

from collections.abc import Sequence
from datetime import datetime

from league.models import League, Notice


def send_notices(league: League, notices: Sequence[Notice], *, expires_at: datetime | None = None) -> None:
    """Mail the notices whose recipients have answered an invitation. Nobody can be invited yet."""
