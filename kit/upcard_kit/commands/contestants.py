"""Find a bot that is named on a command line: house:NAME, PATH, or PATH:ENTRY where a path holds several."""

import os
import shlex
import sys
from pathlib import Path

from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError
from upcard_kit.arena.packaging import packages
from upcard_kit.arena.packaging.packages import Package, Upload
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.house import HOUSE_BOTS
from upcard_kit.workbench import command_lines
from upcard_kit.workbench.parameters import split_entry


def package_of(name: str, framework: Path | None) -> tuple[Upload, Package]:
    if name.startswith(command_lines.PREFIX):
        raise CommandError("A command line plays only on this machine. Give the bot's file, folder or zip.")
    path, entry = split_entry(name)
    if not path.exists():
        hint = f" For the house bot, write house:{name}." if name in HOUSE_BOTS else ""
        raise CommandError(f"There is no file or folder {path}.{hint}")
    try:
        upload = packages.read_path(path)
        package = packages.build(upload, entry, packages.read_path(framework) if framework else None)
    except EntryNeeded as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise CommandError(f"{error} For example: {path}:{error.choices[0]}") from None
        print(f"{path}: {error}\n> ", end="", file=sys.stderr, flush=True)
        return package_of(f"{path}:{input().strip()}", framework)
    except FrameworkNeeded as error:
        raise CommandError(f"{error} Give it with --framework PATH.") from None
    except PackageError as error:
        line = shlex.quote(shlex.quote(str(path.absolute())))  # The user's shell reads it first, and then the kit.
        hint = f" To duel it as it is, write cmd:{line} and add --no-sandbox."
        raise CommandError(f"{error}{hint if _is_a_program(path) else ''}") from None
    print(as_text(f"{path} plays {package.plays}."), file=sys.stderr)
    return upload, package


def _is_a_program(path: Path) -> bool:
    return path.is_file() and (path.suffix == ".sh" or (not path.suffix and os.access(path, os.X_OK)))
