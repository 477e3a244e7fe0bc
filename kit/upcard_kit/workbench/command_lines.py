"""Any program as a bot: `cmd:` and a command line. It runs outside the sandbox, so no part of a site imports this."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from upcard_kit.arena.players import Contestant
from upcard_kit.arena.programs import Command
from upcard_kit.bot import BotError

PREFIX = "cmd:"
_SHELL_OPERATOR = re.compile(r"&&?|\|\|?|;|[12]?>>?(&[12]|/.*)?|<")


def contestant(name: str) -> Contestant:
    """Make a contestant of "cmd:./bot --fast". It starts in the current folder, and no shell reads the line."""
    if sys.platform == "win32":
        raise BotError("On Windows, only Python bots can be played. WSL 2 runs any program.")
    words = _words(name.removeprefix(PREFIX))
    if any(map(_SHELL_OPERATOR.fullmatch, words)) or re.match(r"\w+=", words[0]):
        raise BotError(f"{name} needs a shell. Put it in a script, or write cmd:\"sh -c '…'\".")
    return Contestant(Command([_find(words[0]), *words[1:]]), sandboxed=False, folder=Path.cwd())


def _words(line: str) -> list[str]:
    try:
        words = shlex.split(line)
        # Where no shell took the quotes off cmd:"./bot --fast", they make the whole line one word.
        if len(words) == 1 and words[0] != line and not os.path.exists(words[0]):  # noqa: PTH110 (it never raises)
            words = shlex.split(words[0])
    except ValueError as error:
        raise BotError(f"{PREFIX}{line} cannot be read: {str(error).lower()}.") from None
    if not words:
        raise BotError('cmd: needs a command, as in cmd:"./bot --fast".')
    return words


def _find(word: str) -> str:
    program = os.path.expanduser(word)  # noqa: PTH111 (a Path would drop the "./")
    if found := shutil.which(program):
        return str(Path(found).absolute())
    if not os.path.isfile(program):  # noqa: PTH113
        raise BotError(f"There is no program {word}.")
    if os.access(program, os.X_OK):
        raise BotError(f"{word} is not on the PATH. For the one in this folder, write ./{word}.")
    raise BotError(f"{word} is not executable. Run `chmod +x {shlex.quote(word)}`, or put its interpreter first.")
