"""Exceptions that say who is at fault, and so whether to forfeit a game, retry it or tell the uploader."""

from collections.abc import Sequence


class BotFault(Exception):
    """The bot broke a rule or a limit, and forfeits the game. The reason is written for its author."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class PlatformFault(Exception):
    """We could not run the bot. The work is tried again, and nobody forfeits."""


class PackageError(Exception):
    """The files given are not a bot that can run. The message names the cause and the way out."""


class EntryNeeded(PackageError):
    """Several files or classes could be the bot: ask which, and pass the answer as `entry`."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)


class FrameworkNeeded(PackageError):
    """An EAAI entry came without the framework that it is written against: ask for it."""
