"""What a bot wrote to standard error, within a limit."""

TAIL_BYTES = 4096
CUT = b"\n[The log is cut here: it passed its limit for this game.]\n"


class Log:
    """Keeps the start of each game's log, and the very end, where a crash leaves its traceback."""

    def __init__(self, limit: int) -> None:
        self.unread = bytearray()
        self.tail = b""
        self._limit = self._room = limit

    def add(self, data: bytes) -> None:
        if self._room >= 0:
            self.unread += data[: self._room]
            if len(data) > self._room:
                self.unread += CUT
        self._room -= len(data)
        self.tail = (self.tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]

    def start_game(self) -> None:
        self._room = self._limit
        self.tail = b""

    def keep_ending(self) -> None:
        if self._room < 0:
            self.unread += self.tail[self._room :]
            self._room = 0

    def take(self) -> str:
        text = decode(self.unread)
        self.unread.clear()
        return text


def decode(data: bytes | bytearray) -> str:
    """PostgreSQL cannot store NUL in text, so it goes the way of bytes that are not UTF-8."""
    return data.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
