"""Write the hands or the decisions of saved matches as a table: CSV, NPZ or Parquet, by the file's ending."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from upcard_kit.arena.reports import counted
from upcard_kit.arena.transcripts import Mismatch
from upcard_kit.commands import progress
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.workbench import data, exports


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("matches", nargs="+", metavar="MATCH", help="a match file, a folder of them, or - for standard input")
    add("--hands", type=Path, metavar="FILE", help="write a row for each hand")
    add("--decisions", type=Path, metavar="FILE", help="write a row for each decision")
    add("--hidden", action="store_true", help="add the opponent's hand and the stock to each decision")


def run(options: Namespace) -> int:
    _check(options)
    try:
        paths = data.match_paths(*options.matches)
        with ExitStack() as stack:
            hands, decisions = (
                stack.enter_context(exports.table(path, kind, hidden=options.hidden)) if path else None
                for path, kind in ((options.hands, data.HandRow), (options.decisions, data.Decision))
            )
            show = progress.as_lines(len(paths), "matches", delay=progress.SECONDS_BETWEEN_LINES)
            for done, path in enumerate(paths):
                for row, made in data.read_rows(path, decisions=bool(decisions), hidden=options.hidden):
                    if hands:
                        hands.add([row])
                    if decisions:
                        decisions.add(made)
                    show(done, f"game {row.game:,} of the next")
    except Mismatch as error:
        raise CommandError(f"{error} Nothing was written.") from None
    except OSError as error:
        raise CommandError(f"{error.filename or 'The export stopped'}: {error.strerror or error}.") from None
    for table, word, file in ((hands, "hand", options.hands), (decisions, "decision", options.decisions)):
        if table:
            print(as_text(f"Wrote {counted(table.count, word)} to {file}."))
    return 0


def _check(options: Namespace) -> None:
    files: list[Path] = [path for path in (options.hands, options.decisions) if path]
    if not files:
        raise CommandError("Say what to write, as in --hands hands.csv or --decisions decisions.npz.")
    if options.hidden and not options.decisions:
        raise CommandError("--hidden adds cards to decisions. Give --decisions FILE too.")
    if len({path.resolve() for path in files}) < len(files):
        raise CommandError("Hands and decisions have different columns. Give each a file of its own.")
    for path in files:
        if path.suffix.lower() not in exports.WRITERS:
            raise CommandError(f"{path} must end in one of {', '.join(exports.WRITERS)}.")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise CommandError(f"{path} cannot be written: {cause}.")
        if path.resolve() in {Path(name).resolve() for name in options.matches}:
            raise CommandError(f"That would write over the match {path}. Name another file.")
        if path.suffix.lower() == ".parquet" and not find_spec("pyarrow"):
            raise CommandError("Parquet needs PyArrow. Run `pip install pyarrow`, or write .csv or .npz.")
