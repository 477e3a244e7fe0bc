"""Turn the questions of a refused import into whole command lines, and try each before offering it."""

import shlex
from argparse import ArgumentParser
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sheets.reader.exceptions import SheetError
from sheets.reader.options import parse_columns

_MOST_TRIALS = 60
_MOST_BYTES_TRIED = 10_000_000
_NOT_OPTIONS = ("file", "skip_checks", "stdout", "stderr")

Arguments = dict[str, Any]


class Offer(NamedTuple):
    meaning: str
    command: str
    error: str = ""  # Why the command would be refused.


def find_offers(
    error: SheetError, given: Arguments, parser: ArgumentParser, dry_run: Callable[[Arguments], object], size: int
) -> list[Offer]:
    """Follow each answer through the questions after it. A sheet of `size` bytes is tried only so many times."""
    trials = min(_MOST_TRIALS, _MOST_BYTES_TRIED // max(size, 1))
    waiting = deque(_answers(error, given, ()))
    offers = []
    while waiting:
        arguments, meanings = waiting.popleft()
        offer = Offer("; ".join(meanings), command_line(arguments, parser))
        if (trials := trials - 1) < 0:
            offers.append(offer._replace(meaning=f"{offer.meaning} (not tried, so it may ask more)"))
            continue
        try:
            dry_run(arguments)
        except SheetError as further:
            asks_again = arguments["column"] and any(question.option == "columns" for question in further.questions)
            if not asks_again and (answers := list(_answers(further, arguments, meanings))):
                waiting.extendleft(reversed(answers))  # The likeliest reading stays first.
                continue
            offer = offer._replace(error=str(further.problems[0]) if further.problems else further.questions[0].text)
        offers.append(offer)
    return offers


def explain(error: SheetError, offers: list[Offer]) -> str:
    """Write out a refusal: the bad rows, the questions, and a command for each reading that works."""
    lines = [*map(str, error.problems), *(question.text for question in reversed(error.questions))]
    if working := [offer for offer in offers if not offer.error]:
        lines.append("Run the line that reads it rightly:" if working[1:] else "If this reads it rightly, run it:")
        lines += [f"\n  # {offer.meaning}\n  {offer.command}" for offer in working]
    if failing := [offer for offer in offers if offer.error and offer.error not in lines]:
        lines.append("\nThese readings need the sheet to be mended first:")
        lines += [f"- {offer.meaning}. {offer.error}" for offer in failing]
    if any(question.option == "columns" for question in error.questions):
        lines.append("\nTo read it another way, give --column LETTER=FIELD for every column to use. See --help.")
    return "\n".join(lines)


def command_line(arguments: Mapping[str, Any], parser: ArgumentParser) -> str:
    """Write the command that has these arguments, quoted for a shell."""
    file = str(arguments["file"])
    words = ["upcard", "import_sheet", f"./{file}" if file.startswith("-") and file != "-" else file]
    for name in sorted(arguments, key=lambda name: name != "league"):
        value, flag = arguments[name], f"--{name.replace('_', '-')}"
        if name in _NOT_OPTIONS or value == parser.get_default(name):
            continue
        if value is True:
            words.append(flag)
            continue
        for text in map("=".join, value) if isinstance(value, list) else [str(value)]:
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return shlex.join(words)


def _answers(
    error: SheetError, given: Arguments, meanings: tuple[str, ...]
) -> Iterator[tuple[Arguments, tuple[str, ...]]]:
    """Yield the arguments and their meaning for each answer to the first question that is still open."""
    questions = [each for each in error.questions if not given.get(each.option)]
    if not meanings:  # The user's own answer may be the wrong one.
        questions += error.questions
    if not (question := next(iter(questions), None)):
        return
    for answer, meaning in (question.choices or question.examples).items():
        if question.option == "columns":
            yield given | {"column": list(parse_columns(answer).items())}, (*meanings, meaning)
        else:
            yield given | {question.option: answer}, (*meanings, meaning)
