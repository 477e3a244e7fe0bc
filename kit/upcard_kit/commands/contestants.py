"""Find a bot that is named on a command line: house:NAME, PATH, or PATH:ENTRY where a path holds several."""

import sys
from pathlib import Path

from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError
from upcard_kit.arena.packaging import packages
from upcard_kit.arena.packaging.packages import Package, Upload
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.house import HOUSE_BOTS


def package_of(name: str, framework: Path | None) -> tuple[Upload, Package]:
    path, _, entry = (name, "", "") if Path(name).exists() or ":" not in name else name.rpartition(":")
    if not Path(path).exists():
        hint = f" For the house bot, write house:{name}." if name in HOUSE_BOTS else ""
        raise CommandError(f"There is no file or folder {path}.{hint}")
    try:
        upload = packages.read_path(Path(path))
        package = packages.build(upload, entry, packages.read_path(framework) if framework else None)
    except EntryNeeded as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise CommandError(f"{error} For example: {path}:{error.choices[0]}") from None
        print(f"{path}: {error}\n> ", end="", file=sys.stderr, flush=True)
        return package_of(f"{path}:{input().strip()}", framework)
    except FrameworkNeeded as error:
        raise CommandError(f"{error} Give it with --framework PATH.") from None
    except PackageError as error:
        raise CommandError(str(error)) from None
    print(as_text(f"{path} plays {package.plays}."), file=sys.stderr)
    return upload, package
