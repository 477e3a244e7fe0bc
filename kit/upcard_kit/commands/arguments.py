"""Options, errors and input that the kit's commands share."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from io import BufferedReader, TextIOWrapper
from pathlib import Path

from upcard_kit.gin.notation import NotationError
from upcard_kit.gin.rules import PRESETS, Rules, preset

MAX_LINE = 1_000_000
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class CommandError(Exception):
    """Ends a command with a message and exit status 2."""


def add_rules(parser: ArgumentParser) -> None:
    parser.add_argument("--rules", metavar="NAME", help=f"{', '.join(PRESETS)} (default: classic)")
    parser.add_argument(
        "--set", metavar="KEY=VALUE", type=_setting, action="append", default=[], help="change one setting"
    )


def rules_from(options: Namespace, usual: Rules = PRESETS["classic"]) -> Rules:
    return (preset(options.rules) if options.rules else usual).changed(dict(options.set))


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} needs a value, as in gin_bonus=20")
    return name, value


def whole_number(least: int, most: int, *, even: bool = False) -> Callable[[str], int]:
    def read(text: str) -> int:
        digits = text.replace(",", "").replace("_", "")
        if not re.fullmatch("[0-9]{1,12}", digits) or not least <= int(digits) <= most:
            raise ArgumentTypeError(f"must be a whole number from {least} to {most:,}, not {text!r}")
        if even and int(digits) % 2:
            raise ArgumentTypeError("must be even, because each deal is played twice with the seats swapped")
        return int(digits)

    return read


def as_text(log: str) -> str:
    """Escape control characters, so that a bot's output cannot drive the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], log.replace("\r\n", "\n"))


def json_lines(name: str) -> Iterator[tuple[int, object]]:
    """Each line's number and value, or a `NotationError` in place of the value. Empty lines are skipped."""
    try:
        opened = nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")  # noqa: SIM115
    except OSError as error:
        raise CommandError(f"{name} cannot be read: {error.strerror}.") from None
    with opened as file:
        assert isinstance(file, BufferedReader)
        utf16 = file.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")  # As PowerShell's > writes it.
        text = TextIOWrapper(file, "utf-16" if utf16 else "utf-8-sig", errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), start=1):
            if len(line) > MAX_LINE:
                while line and not line.endswith("\n"):
                    line = text.readline(MAX_LINE)
                yield number, NotationError(f"A line can be at most {MAX_LINE:,} characters long.")
            elif line := line.strip().strip("\ufeff\x1a"):
                yield number, _parsed(line)


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = "too large"
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        return NotationError(f"This is not JSON ({cause}). Each line must hold one whole object.")
