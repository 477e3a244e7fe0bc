"""Collect what a bot writes to standard error, up to a limit."""

import re

TAIL_BYTES = 4096
CUT = b"\n[The log is cut here: it passed its limit for this game.]\n"
_LABEL = re.compile(rb"\x1e(\d\d?)\n")


class Log:
    """Keeps the start of each game's log, and the very end, where a crash leaves its traceback.

    While several games are played, each has a log of its own, and the bot's labels say whose text follows.
    """

    def __init__(self, limit: int) -> None:
        self.unread = bytearray()
        self._limit = limit
        self.start_game()

    def start_game(self, tables: int = 1) -> None:
        self.tail = b""
        self.last_table: int | None = None
        """The table that the latest label named."""
        self._room = self._limit if tables == 1 else 2 * tables * self._limit
        self._tables = [Log(self._limit) for _ in range(tables)] if tables > 1 else []
        self._written: set[int] = set()

    def add(self, data: bytes) -> None:
        if self._tables:
            self._share_out(data)
        elif self._room >= 0:
            self.unread += data[: self._room]
            if len(data) > self._room:
                self.unread += CUT
        self._room -= len(data)
        self.tail = (self.tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]

    def _share_out(self, data: bytes) -> None:
        if self._room < 0:  # Sorting a flood would cost the referee more than it costs the bot.
            data = _LABEL.sub(b"", data[-TAIL_BYTES:])
        for place, piece in enumerate(_LABEL.split(data)):
            if place % 2:
                self.last_table = int(piece) % len(self._tables)
            elif piece:
                self._tables[self.last_table or 0].add(piece)
                self._written.add(self.last_table or 0)

    def keep_ending(self) -> None:
        if self._tables:
            self._tables[self.last_table or 0].keep_ending()
            self._written.add(self.last_table or 0)
        elif self._room < 0:
            self.unread += self.tail[self._room :]
            self._room = 0

    def take(self) -> str:
        text = decode(self.unread)
        self.unread.clear()
        return text

    def take_tables(self) -> list[tuple[int, str]]:
        written, self._written = self._written, set()
        return [(table, text) for table in written if (text := self._tables[table].take())]


def decode(data: bytes | bytearray) -> str:
    """Decode a log, replacing invalid UTF-8 and also NUL, which PostgreSQL cannot store in text."""
    return data.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
