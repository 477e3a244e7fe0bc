"""A web process's places for waiting at card tables, and how many of them one address or one seat may take."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from django.http import HttpRequest

from cardroom.models import Table
from core.http import client_address
from core.ratelimit import RateLimitExceeded

MOST_WAITING, MOST_SPECTATORS = 5000, 4000
MOST_AT_AN_ADDRESS = 500
"""Of players, and as many again of spectators, so that those in a hall cannot shut out its players."""
MOST_FOR_A_SEAT = 20

_taken = Counter[Hashable]()


class Place(NamedTuple):
    address: str
    table: str
    seat: int | None

    @classmethod
    def claim(cls, request: HttpRequest, table: Table, seat: int | None) -> Self:
        """Return the place for this request, or raise RateLimitExceeded. It counts only while it is `held`."""
        place = cls(client_address(request), table.key, seat)
        for group, most, what in place._groups():
            if _taken[group] >= most:
                raise RateLimitExceeded(what, 10)
        return place

    @contextmanager
    def held(self) -> Iterator[None]:
        groups = [group for group, _, _ in self._groups()]
        _taken.update(groups)
        try:
            yield
        finally:
            _taken.subtract(groups)
            for group in groups:
                if not _taken[group]:
                    del _taken[group]

    def _groups(self) -> Iterator[tuple[Hashable, int, str]]:
        yield "all", MOST_WAITING, "people at the card tables"
        if self.seat is None:
            yield "spectators", MOST_SPECTATORS, "spectators at the card tables"
            yield ("spectators", self.address), MOST_AT_AN_ADDRESS, "spectators from this address"
        else:
            yield ("players", self.address), MOST_AT_AN_ADDRESS, "players from this address"
            yield (self.table, self.seat), MOST_FOR_A_SEAT, "pages open for this seat"
