"""A column of a sheet: its heading, what it is taken to hold, and what its first cells look like."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from string import ascii_uppercase

from django.utils.functional import cached_property

from league.names import ADDRESS
from sheets.reader.dates import is_date
from sheets.reader.exceptions import SheetError, listed, quoted
from sheets.reader.fields import Field
from sheets.reader.values import as_number, folded, is_error, keyword, score_pair, share

_TICKS = {"yes", "no", "y", "n", "true", "false"}


@dataclass
class Column:
    index: int
    heading: str
    sample: list[str]  # Its first cells that hold anything.
    field: Field | None = None
    chosen: bool = False  # The user said what it holds.

    @property
    def letter(self) -> str:
        high, low = divmod(self.index, 26)
        return (ascii_uppercase[high - 1] if high else "") + ascii_uppercase[low]

    @cached_property
    def numeric(self) -> bool:
        return self._mostly(lambda cell: as_number(cell) is not None or is_error(cell))

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it counts up from 1, as rows and rounds do and scores do not. It may start again, or at -1."""
        numbers = [abs(as_number(cell) or 0) for cell in self.sample]
        highest = accumulate(numbers, max, initial=0.0)
        return bool(numbers) and all(1 <= number <= above + 1 for number, above in zip(numbers, highest, strict=False))

    @cached_property
    def holds_results(self) -> bool:
        """Whether it holds results such as W, 1-0 or 0.5."""
        return self._mostly(lambda cell: share(cell) is not None) and not (
            self.numeric and any(share(cell) is None for cell in self.sample)
        )

    @cached_property
    def holds_score_pairs(self) -> bool:
        return self._mostly(lambda cell: score_pair(cell) is not None)

    @cached_property
    def holds_dates(self) -> bool:
        return not (self.numeric or self.holds_score_pairs) and self._mostly(is_date)

    @cached_property
    def holds_addresses(self) -> bool:
        return self._mostly(lambda cell: bool(ADDRESS.fullmatch(cell)))

    @cached_property
    def holds_ticks(self) -> bool:
        return self._mostly(lambda cell: keyword(cell) in _TICKS)

    @cached_property
    def holds_words(self) -> bool:
        """Whether it holds text that could be names."""
        return not (self.numeric or self.holds_results or self.holds_score_pairs or self.holds_dates) and self._mostly(
            lambda cell: bool(re.match(r"\W*[^\W\d]", cell)) and "@" not in cell and keyword(cell) not in _TICKS
        )

    @cached_property
    def values(self) -> set[str]:
        return set(map(folded, self.sample))

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, self.sample)) > len(self.sample)

    def __str__(self) -> str:
        return quoted(self.heading) if self.heading else f"column {self.letter}"


def apply_choices(columns: Sequence[Column], choices: Mapping[str, str]) -> None:
    """Give the columns that the user has named, by letter or heading, their fields."""
    for name, choice in choices.items():
        found = [c for c in columns if c.letter == name] or [c for c in columns if folded(c.heading) == folded(name)]
        if not (found := found or [c for c in columns if c.letter == name.upper()]):
            known = listed(map(str, columns)) if columns else "none"
            raise SheetError(f"The sheet has no column {quoted(name)}. It has {known}.")
        field = next((f for f in Field if keyword(f.value) == keyword(choice)), None)
        if field is None:
            raise SheetError(f"A column cannot hold {quoted(choice)}. It can hold {listed(Field, 'or')}.")
        for column in found:
            column.field, column.chosen = field, True
