"""What one bot may use."""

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
    """CPU time a game, in all threads, on turn and off."""
    start_seconds: float = 10
    """CPU time from launch until the first game begins."""
    wall_seconds: float = 20
    """Time a game spent asleep while an answer is due. Waiting for a busy core does not count."""
    memory_mb: int = 512
    threads: int = 64
    line_bytes: int = 4 * KB
    """The longest reply."""
    log_bytes: int = 64 * KB
    """Log kept a game. The rest is dropped, which is no fault."""

    def wall_limit(self, cpu_seconds: float) -> float:
        """The longest that the referee waits, by the wall clock, for a bot that has so much CPU time."""
        return self.wall_seconds + SLOWEST * cpu_seconds

    @property
    def longest_game(self) -> float:
        """Between two bots that must both be started for it."""
        return 2 * (self.wall_limit(self.start_seconds) + self.wall_limit(self.cpu_seconds))

    @property
    def longest_sitting(self) -> float:
        """Of games played at once, by bots that have started already."""
        return 2 * MOST_CLOCKS * self.wall_limit(self.cpu_seconds)
