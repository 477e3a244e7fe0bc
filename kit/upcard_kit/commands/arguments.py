"""Options, errors and input that the kit's commands share."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator

from upcard_kit.arena.json_lines import read_lines
from upcard_kit.gin.rules import PRESETS, Rules, preset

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


def percent(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,4})?%?", text) or not 0.1 <= (number := float(text.rstrip("%"))) < 50:
        raise ArgumentTypeError(f"must be a percentage from 0.1 to 49, such as 2 for 2%, not {text[:40]!r}")
    return number / 100


def as_text(log: str) -> str:
    """Escape control characters, so that a bot's output cannot drive the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], log.replace("\r\n", "\n"))


def json_lines(name: str) -> Iterator[tuple[int, object]]:
    try:
        yield from read_lines(name)
    except OSError as error:
        raise CommandError(f"{name} cannot be read: {error.strerror}.") from None
