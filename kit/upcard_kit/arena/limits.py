"""Limits on a bot's time, memory, threads and output."""

from dataclasses import dataclass

KB = 1024
MB = 1024 * KB
SLOWEST = 10
"""How many times slower than a core of its own a busy machine may make a bot."""
MOST_CLOCKS = 4
"""Games that are played at once pool their clocks, up to this many."""


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 30
    """CPU time for each game, counted in all threads and whether or not it is the bot's turn."""
    start_seconds: float = 10
    """CPU time from launch until the first game begins."""
    wall_seconds: float = 20
    """Time that a bot may sleep in each game while its answer is due. Waiting for a busy core does not count."""
    memory_mb: int = 512
    threads: int = 64
    line_bytes: int = 4 * KB
    """The longest reply."""
    log_bytes: int = 64 * KB
    """How much log is kept for each game. The rest is dropped without a fault."""

    def wall_limit(self, cpu_seconds: float) -> float:
        """The longest that the referee waits, by the wall clock, for a bot that has so much CPU time."""
        return self.wall_seconds + SLOWEST * cpu_seconds

    @property
    def longest_game(self) -> float:
        """The most wall-clock seconds that one game can take, including the start of both bots."""
        return 2 * (self.wall_limit(self.start_seconds) + self.wall_limit(self.cpu_seconds))

    @property
    def longest_sitting(self) -> float:
        """The most wall-clock seconds for a sitting: several games played at once by bots that are running."""
        return 2 * MOST_CLOCKS * self.wall_limit(self.cpu_seconds)
