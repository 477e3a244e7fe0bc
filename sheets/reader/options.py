"""The options of an import, which answer whatever the sheet leaves open."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ANSWERS = {
    "dates": ("dmy", "mdy", "ymd"),
    "pad": ("hands", "running"),
    "trust": ("deadwood", "points"),
    "overnight": ("continue", "new"),
    "changed": ("replace", "correct", "skip", "add"),
    "scoring": ("games", "hollywood"),
    "repeats": ("known", "redate", "add"),
    "namesakes": ("several", "one"),
    "sides": ("both", "one"),
}


@dataclass(frozen=True)
class Options:
    """Every field is text, as typed on a command line or in a form. Empty means "work it out or ask"."""

    columns: Mapping[str, str] = field(default_factory=dict)  # By heading or letter. If any, the rest are unused.
    same: Mapping[str, str] = field(default_factory=dict)  # From a name in the sheet to the right one.
    season: str = ""  # For games that the sheet puts in none.
    event: str = ""
    header_row: str = ""  # "0" when the sheet has none.
    tab: str = ""
    encoding: str = ""
    date: str = ""  # For games that the sheet does not date.
    year: str = ""  # Of the first date that is written without one.
    dates: str = ""
    pad: str = ""
    trust: str = ""
    overnight: str = ""
    changed: str = ""
    copy_of: str = ""  # The numbers of the imports of which the sheet is a later copy, or "none".
    keep: str = ""  # The numbers of fixtures that stay though the sheet has changed or lost them.
    sides: str = ""
    scoring: str = ""
    repeats: str = ""
    namesakes: str = ""


def write_columns(columns: Mapping[str, str]) -> str:
    """Write a choice of columns as one answer, such as `B=winner C=loser`."""
    return " ".join(f"{letter}={held}" for letter, held in columns.items())


def parse_columns(answer: str) -> dict[str, str]:
    return {letter: held for letter, _, held in (pair.partition("=") for pair in answer.split())}
