"""A bot on disk, and the command that starts it."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Program:
    folder: Path
    """The bot's working directory. It can read all of it."""
    runtime: str
    """A key of `runtimes.RUNTIMES`."""
    entry: str
    """The file to run, relative to the folder; for an EAAI entry, the class."""
    prelude: str = ""
    """Python source to run in a Python bot's process before its own code. It can read `entry`."""
    local: bool = False
    """Whether it plays on its author's machine and not on a site, which changes the advice after a crash."""
    house_networks: bool = True
    """Whether the sandbox lets it read the weights of the kit's trained networks."""


@dataclass(frozen=True)
class Command:
    """What the launcher runs, once any sandbox is in place."""

    argv: list[str]
    readable: list[Path] = field(default_factory=list)
    """What the runtime needs to read, beyond the system's libraries and the bot's folder."""
    listable: list[Path] = field(default_factory=list)
    """Folders whose names it needs, but not their contents."""
    packages: dict[str, str] | None = None
    """For Python, the path of each allowed file or folder, by its name in site-packages.

    Then `argv` is a module and the arguments of its `main`, which is called in the launcher's own
    interpreter: that saves starting a second one.
    """
    environment: dict[str, str] = field(default_factory=dict)
    """Constants that the runtime needs. In the sandbox, nothing is inherited from the referee."""
    reserved_mb: int = 0
    """What the runtime maps and does not use. The hard limit on memory leaves room for it; the watch does not."""
    directory: str = "."
    """Where it starts, within the bot's folder."""
    unreadable: list[Path] = field(default_factory=list)
    """Files that it may not read, although they are beneath something readable."""
