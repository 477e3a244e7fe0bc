"""Read a list of names as people paste it: one to a line or with commas, numbered or not, or cells of a spreadsheet.

The result reports every line that was left out or was ambiguous, so that nothing is guessed silently.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from django.core.exceptions import ValidationError

from core.text import folded, plain, tidy

MAX_NAME, MAX_REFERENCE, MAX_LINE, MAX_NAMES = 80, 120, 20_000, 10_000

_BULLET = re.compile(r"^(?:\d{1,4}[.)]?\s+|\d{1,4}[.)](?=[^\W\d])|[-*•–]\s+)")
ADDRESS = re.compile(r"(?<![^\s<>,;\"(])([^\s<>,;\"()@]+@[^\s<>,;\"()]+)")
_CELL = re.compile(r'"[^"]*"|[^\t,;]+')
_NUMBER = re.compile(r"\D{,2}\d{4,}\w?")
SUFFIXES = {"jr", "sr", "jnr", "snr", "ii", "iii", "iv"}
_NAME_COLUMN = re.compile(r"((first|last|full|given|family|player|student|member) ?|sur|fore)?names?")
_FIRST_COLUMN = re.compile(r"(player|member|student)s?|no\.|#|id")


class Person(NamedTuple):
    name: str
    reference: str = ""
    """Whatever else their line held that is an address or a number."""

    @property
    def email(self) -> str:
        found = ADDRESS.search(self.reference)
        return found[0].removeprefix("mailto:").strip(".'") if found else ""


class Namesake(NamedTuple):
    place: int
    """Among the people of the list, from 0."""
    person: Person
    other: Person
    known: bool
    """The other was there already, and is not an earlier line of this list."""


@dataclass
class Reading:
    people: list[Person] = field(default_factory=list)
    """Those who are new."""
    repeated: list[Person] = field(default_factory=list)
    namesakes: list[Namesake] = field(default_factory=list)
    """Each may be the same person as the other, or not."""
    unsure: list[tuple[str, list[str]]] = field(default_factory=list)
    """Lines that may be one person or several, as each."""
    left_out: list[str] = field(default_factory=list)
    """Lines with no name in them."""
    heading: str = ""


def read_names(
    text: str,
    known: Iterable[Person] = (),
    *,
    several: bool = False,
    different: Collection[int] = (),
) -> Reading:
    """Read the people in a pasted list, and compare them with those already `known`.

    With `several`, an ambiguous line is several people. `different` holds the places of namesakes who are other people.
    """
    reading = Reading()
    seen: defaultdict[str, dict[str, tuple[Person, bool]]] = defaultdict(dict)
    for person in known:
        seen[folded(person.name)][folded(person.reference)] = person, True
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for place, person in enumerate(_people(text, several, reading)):
        if ADDRESS.fullmatch(person.name):
            person = person._replace(name=_name_from(person.email))
        if place == MAX_NAMES:
            raise ValidationError(f"A list holds at most {MAX_NAMES:,} names.")
        alike, reference = seen[folded(person.name)], folded(person.reference)
        if reference and reference in alike:
            reading.repeated.append(person)
            continue
        if alike:
            reading.namesakes.append(Namesake(place, person, *next(iter(alike.values()))))
            if place not in different:
                reading.repeated.append(person)
                continue
            names = (f"{person.name[: MAX_NAME - 8]} ({number})" for number in numbers[folded(person.name)])
            person = person._replace(name=next(name for name in names if not seen[folded(name)]))
        seen[folded(person.name)][reference] = person, False
        reading.people.append(person)
    return reading


def _name_from(address: str) -> str:
    """Make “Ann Lee” of ann.lee@example.org, since a member's name is public and their address is not."""
    return tidy(re.sub(r"[._]", " ", re.split("[+@]", address)[0])).title()[:MAX_NAME] or "Member"


def without_bullet(line: str) -> str:
    """Remove the number or bullet with which a line of a list begins."""
    return _BULLET.sub("", line)


def _people(text: str, several: bool, reading: Reading) -> Iterator[Person]:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), start=1) if tidy(line)]
    in_columns = len(lines) > 1 and all(re.search("[\t,;]", line) for _, line in lines)
    for number, line in lines:
        if len(line) > MAX_LINE:
            raise ValidationError(f"Line {number} is longer than {MAX_LINE:,} characters. Put one name on each line.")
        line = without_bullet(line.replace("\ufeff", "").strip())
        if number == lines[0][0] and len(lines) > 1 and _is_heading(line):
            reading.heading = tidy(line)
            continue
        pieces = _pieces(line, len(lines) == 1)
        alone = len(lines) == len(pieces) == 1
        paired = in_columns or (len(pieces) > 1 and all("," in piece for piece in pieces))
        found = [person for piece in pieces for person in _read(piece, reading, alone, paired, several)]
        if not found:
            reading.left_out.append(tidy(line))
        for person in found:
            if len(person.name) > MAX_NAME:
                raise ValidationError(
                    f"Line {number} is longer than a name can be ({MAX_NAME} characters). Put one on each line."
                )
            yield person


def _is_heading(line: str) -> bool:
    cells = [plain(tidy(cell)).strip('":') for cell in _CELL.findall(line)]
    return any(map(_NAME_COLUMN.fullmatch, cells)) or any(map(_FIRST_COLUMN.fullmatch, cells[:1]))


def _pieces(line: str, alone: bool) -> list[str]:
    """Split a line only where its parts are certainly different people."""
    around = ADDRESS.split(line)
    if len(around) > 3 and "\t" not in line:
        named = [any(map(str.isalpha, words)) for words in around[::2]]
        if not named[-1] and (any(named[1:]) or not named[0]):  # As in a mail's list of recipients.
            return [words + address for words, address in zip(around[::2], around[1::2], strict=False)]
    return line.split(";") if alone and len(around) == 1 and "," in line else [line]


def _read(line: str, reading: Reading, alone: bool, paired: bool, several: bool) -> list[Person]:
    """Read one piece of a line. It is `alone` if it is the whole list, and `paired` if two parts make one name."""
    addresses = ADDRESS.findall(line)
    parts: list[str] = []
    others = []
    for cell in _CELL.findall(re.sub(r"[<(]?\0[>)]?", ",", ADDRESS.sub("\0", line))):
        cell = tidy(cell.replace('"', "") if cell.strip().startswith('"') else cell).strip("> ")
        if parts and cell.lower().strip(".") in SUFFIXES:
            parts[-1] += f" {cell}"
        elif any(map(str.isalpha, cell)) and not _NUMBER.fullmatch(cell):
            parts.append(cell)
        elif any(map(str.isalnum, cell)):
            others.append(cell)
    reference = " ".join([*addresses, *others])[:MAX_REFERENCE]
    if not parts:
        return [Person(address[:MAX_NAME], reference) for address in addresses[:1]]
    whole = Person((" " if "\t" in line or ";" in line else ", ").join(parts), reference)
    if len(parts) == 1 or (len(parts) == 2 and (paired or reference or ("\t" in line and not alone))):
        return [whole]
    apart = [Person(_BULLET.sub("", part).removeprefix("and ")) for part in parts]
    if alone and (len(whole.name) > MAX_NAME or (len(parts) > 2 and not reference and "\t" not in line)):
        return apart
    reading.unsure.append((whole.name, [person.name for person in apart]))
    return apart if several else [whole]


def listed(names: Iterable[object], most: int = 40) -> str:
    """Join names for a message with semicolons, since a name may hold a comma."""
    words = list(map(str, names))
    return "; ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
