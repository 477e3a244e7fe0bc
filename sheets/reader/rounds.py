"""Number the rounds. With no Event beside it, a Round column may count rounds or the hands of a game."""

from collections import defaultdict
from collections.abc import Sequence

from sheets.reader.exceptions import SheetError
from sheets.reader.records import SheetLine
from sheets.reader.values import folded

MAX_ROUND = 10_000


def round_number(label: str) -> int | None:
    return int(label) if label.isdecimal() and len(label) < 9 and 0 < int(label) <= MAX_ROUND else None


def number_event_rounds(lines: Sequence[SheetLine]) -> None:
    """Number the rounds of each named event that has labels such as "Final" or -1."""
    events: defaultdict[tuple[str, str], list[SheetLine]] = defaultdict(list)
    for line in lines:
        if line.names_event and line.round_label:
            events[folded(line.place.season), folded(line.place.event)].append(line)
    for own in events.values():
        numbers = _numbers([line.round_label for line in own])
        if len(numbers) > MAX_ROUND:
            raise SheetError(f"An event can have at most {MAX_ROUND:,} rounds.")
        for line in own:
            line.place = line.place._replace(round=numbers[line.round_label])


def place_in_rounds(lines: Sequence[SheetLine]) -> bool:
    """Put the lines into rounds, if the column can mean that: nobody is in two matches of one round."""
    labels = [line.round_label for line in lines]
    if not lines or not all(labels) or _number_hands(lines, labels):
        return False
    numbers = _numbers(labels)
    for by_night in (False, True):
        seats: dict[object, object] = {}
        places = [
            line.place._replace(round=numbers[label], night=line.date if by_night else None)
            for line, label in zip(lines, labels, strict=True)
        ]
        if len(numbers) <= MAX_ROUND and all(
            seats.setdefault((place._replace(match=""), player), table) == table
            for line, place in zip(lines, places, strict=True)
            for table in [(frozenset(line.players), line.date)]
            for player in line.players
        ):
            for line, place in zip(lines, places, strict=True):
                line.place = place
            return True
    return False


def _numbers(labels: Sequence[str]) -> dict[str, int]:
    """Map labels to round numbers. Names, and the -1, -2 of a bracket's losers' side, go in the sheet's order."""
    numbers = {label: number for label in labels if (number := round_number(label))}
    if len(numbers) == len(set(labels)):
        return numbers
    return {label: number for number, label in enumerate(dict.fromkeys(labels), start=1)}


def _number_hands(lines: Sequence[SheetLine], labels: Sequence[str]) -> bool:
    """Whether the labels count hands. A real round has several hands in a row between the same two players."""
    latest: dict[object, str] = {}
    repeats = hands = 0
    for line, label in zip(lines, labels, strict=True):
        if line.facts is not None:
            table = (frozenset(line.players), line.date)
            hands, repeats = hands + 1, repeats + (latest.get(table) == label)
            latest[table] = label
    return bool(hands) and 3 * repeats < hands
