"""The errors that stop an import: rows to mend, and questions to answer."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

ANOTHER_GAME = "This looks like a sheet from another rummy game"


@dataclass(frozen=True)
class Problem:
    cause: str
    row: int | None = None

    @property
    def text(self) -> str:
        return f"Row {self.row}: {self.cause}" if self.row else self.cause

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Question:
    """Something that the sheet leaves open. `option` names the field of `Options` that settles it."""

    option: str
    text: str
    choices: Mapping[str, str]  # Each answer and what it means; empty where the answer is typed.
    examples: Mapping[str, str] = field(default_factory=dict)  # Likely answers, where it is typed.

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        answers = "; ".join(f"{flag} {answer} ({meaning})" for answer, meaning in self.choices.items())
        return f"{self.text} Settle it with {answers or flag}."


class SheetError(Exception):
    """A sheet cannot be imported. It holds every problem and question that was found."""

    def __init__(self, *reasons: Problem | Question | str) -> None:
        super().__init__(*reasons)
        problems = [Problem(r) if isinstance(r, str) else r for r in reasons if not isinstance(r, Question)]
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.row or 0)
        self.questions = list({r.option: r for r in reversed(reasons) if isinstance(r, Question)}.values())

    def __str__(self) -> str:
        return "\n".join(map(str, [*self.problems, *self.questions]))


class ColumnsError(SheetError):
    """It is not certain what the columns hold, so the user has to be asked."""


class OtherSheetError(ColumnsError):
    """The columns seem to be those of something that cannot be imported, such as another game's scores."""


class CellError(ValueError):
    """A row cannot be read. Whoever catches this knows the row's number."""

    def __init__(self, cause: str, *questions: Question) -> None:
        super().__init__(cause)
        self.questions = questions

    def at(self, row: int) -> list[Problem | Question]:
        return [Problem(str(self), row), *self.questions]


def quoted(text: str) -> str:
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def some(words: Iterable[str], most: int = 20) -> str:
    every = list(words)
    return listed(every if len(every) <= most else [*every[:most], f"{len(every) - most:,} more"])


def rows_named(numbers: Collection[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {some(map(str, sorted(numbers)))}"
