"""Read a list of names and addresses. Two rows with one name may be two people, so the organiser is asked."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from django.core.exceptions import ValidationError

from league.models import Player
from league.names import Person, read_names
from sheets.reader import values
from sheets.reader.exceptions import CellError, Problem, Question, SheetError, listed, rows_named, some
from sheets.reader.fields import Field
from sheets.reader.lines import spellings
from sheets.reader.options import Options
from sheets.reader.table import Cells, SheetTable


def read_roster(table: SheetTable, options: Options) -> tuple[dict[str, str], list[str]]:
    """Return each name with its email address, which may be empty, and notes on how they were read."""
    written = dict(_people(table))
    players, notes = _players({number: person.name for number, person in written.items()}, options)
    addresses = {number: person.email for number, person in written.items() if _is_address(person.email)}
    if bad := [number for number, person in written.items() if person.reference and number not in addresses]:
        notes.append(f"Not a valid email address, so left out: the one in {rows_named(bad)}.")
    first = {name: next(filter(None, map(addresses.get, numbers)), "") for name, numbers in players.items()}
    return first, notes


def _is_address(text: str) -> bool:
    try:
        Player._meta.get_field("email").run_validators(text)
    except ValidationError:
        return False
    return bool(text)


def _players(written: dict[int, str], options: Options) -> tuple[dict[str, list[int]], list[str]]:
    """Return the rows of each player."""
    byes = [number for number, name in written.items() if values.is_bye(name)]
    notes = [f"Left out, as a bye is not a player: {rows_named(byes)}."] if byes else []
    spelling = spellings(written.values(), options.same)
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for number, name in written.items():
        if not values.is_bye(name):
            rows[spelling[values.folded(name)]].append(number)
    repeated = {name: numbers for name, numbers in rows.items() if len(numbers) > 1}
    if not repeated:
        return rows, notes
    where = some(f"{name} ({rows_named(numbers)})" for name, numbers in repeated.items())
    if options.namesakes == "one":
        return rows, [*notes, f"Each is one player, listed more than once: {where}."]
    if options.namesakes != "several":
        choices = {"several": "different people: add each, with a number after the name", "one": "one person each"}
        text = f"The roster repeats {where}. Are they namesakes? If only some are, add an initial in the sheet."
        raise SheetError(Question("namesakes", text, choices))
    taken = set(map(values.folded, rows))
    added = []
    for name, numbers in repeated.items():
        numbered = (f"{name[: values.MAX_NAME - 9]} ({n})" for n in count(2))
        free = (other for other in numbered if values.folded(other) not in taken)
        rows[name] = numbers[:1]
        for number, other in zip(numbers[1:], free, strict=False):
            rows[other] = [number]
            added.append(f"row {number} is {other}")
    return rows, [*notes, f"Namesakes are numbered, and can be renamed afterwards: {listed(added[:50])}."]


def _people(table: SheetTable) -> Iterator[tuple[int, Person]]:
    errors: list[Problem | Question] = []
    indexes = table.indexes
    table.used.add(Field.EMAIL)
    for row in table.rows:
        cells = Cells(row, indexes, table.used)
        try:
            text = cells[Field.NAME] or cells[Field.FIRST_NAME]
            if not text.endswith(f" {cells[Field.LAST_NAME]}") or not cells[Field.NAME]:
                text = f"{text} {cells[Field.LAST_NAME]}".strip()
            name, address = values.name(text, "the player"), cells.peek(Field.EMAIL)
            if len(table.columns) == 1 and len(people := read_names(name).people) == 1:
                name, address = people[0].name, people[0].email  # A typed list may be numbered, or give addresses.
            yield row.number, Person(name, "" if values.is_blank(address) else address)
        except CellError as cause:
            errors += cause.at(row.number)
    if errors:
        raise SheetError(*errors)
