"""Turn a saved match into one HTML file, and open it in a browser."""

import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from upcard_kit.commands import saved_matches
from upcard_kit.commands.arguments import CommandError
from upcard_kit.workbench import replays


def add_arguments(parser: ArgumentParser) -> None:
    saved_matches.add_arguments(parser)
    parser.add_argument("--output", "-o", type=Path, metavar="HTML", help="default: beside the file")
    parser.add_argument("--no-open", action="store_true", help="only write it")


def run(options: Namespace) -> int:
    page = replays.page(saved_matches.read(options))
    path = options.output or Path("match" if options.file == "-" else options.file).with_suffix(".html")
    if path.resolve() == Path(options.file).resolve():
        raise CommandError(f"That would write over {path}. Name another file with --output.")
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}.")
    if sys.stdout.isatty() and not options.no_open:
        webbrowser.open(path.resolve().as_uri())
    return 0
