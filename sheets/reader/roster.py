"""Read a list of names. Two rows with one name may be two people, so the organiser is asked."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from league.names import read_names
from sheets.reader import values
from sheets.reader.exceptions import CellError, Problem, Question, SheetError, listed, rows_named, some
from sheets.reader.fields import Field
from sheets.reader.lines import spellings
from sheets.reader.options import Options
from sheets.reader.table import Cells, SheetTable


def read_roster(table: SheetTable, options: Options) -> tuple[list[str], list[str]]:
    """Return the names, and notes on how they were read."""
    written = dict(_names(table))
    byes = [number for number, name in written.items() if values.is_bye(name)]
    notes = [f"Left out, as a bye is not a player: {rows_named(byes)}."] if byes else []
    spelling = spellings(written.values(), options.same)
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for number, name in written.items():
        if not values.is_bye(name):
            rows[spelling[values.folded(name)]].append(number)
    names = list(rows)
    repeated = {name: numbers for name, numbers in rows.items() if len(numbers) > 1}
    if not repeated:
        return names, notes
    where = some(f"{name} ({rows_named(numbers)})" for name, numbers in repeated.items())
    if options.namesakes == "one":
        return names, [*notes, f"Each is one player, listed more than once: {where}."]
    if options.namesakes != "several":
        choices = {"several": "different people: add each, with a number after the name", "one": "one person each"}
        text = f"The roster repeats {where}. Are they namesakes? If only some are, add an initial in the sheet."
        raise SheetError(Question("namesakes", text, choices))
    taken = set(map(values.folded, names))
    added = []
    for name, numbers in repeated.items():
        numbered = (f"{name[: values.MAX_NAME - 9]} ({n})" for n in count(2))
        free = (other for other in numbered if values.folded(other) not in taken)
        for number, other in zip(numbers[1:], free, strict=False):
            names.append(other)
            added.append(f"row {number} is {other}")
    return names, [*notes, f"Namesakes are numbered, and can be renamed afterwards: {listed(added[:50])}."]


def _names(table: SheetTable) -> Iterator[tuple[int, str]]:
    errors: list[Problem | Question] = []
    indexes = table.indexes
    for row in table.rows:
        cells = Cells(row, indexes, table.used)
        try:
            text = cells[Field.NAME] or cells[Field.FIRST_NAME]
            if not text.endswith(f" {cells[Field.LAST_NAME]}") or not cells[Field.NAME]:
                text = f"{text} {cells[Field.LAST_NAME]}".strip()
            name = values.name(text, "the player")
            if len(table.columns) == 1 and len(people := read_names(name).people) == 1:
                name = people[0].name  # A typed list may be numbered, or give addresses.
            yield row.number, name
        except CellError as cause:
            errors += cause.at(row.number)
    if errors:
        raise SheetError(*errors)
