"""A Round column with no Event beside it, which may number an event's rounds, each night's, or a game's hands."""

from collections.abc import Sequence

from sheets.reader.records import Line

MAX_ROUND = 10_000


def place_in_rounds(lines: Sequence[Line]) -> bool:
    """Put the lines into rounds, if the column can mean that: nobody is in two matches of one round."""
    labels, last = [], ""
    for line in lines:
        labels.append(last := line.round_label or last)  # Written once for each round.
    if not all(labels) or _number_hands(lines, labels):
        return False
    numbers = {label: int(label) for label in labels if label.isdecimal() and 0 < int(label) <= MAX_ROUND}
    if len(numbers) < len(set(labels)):  # "Semi-final", "Final": they go in the sheet's order.
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels), start=1)}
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


def _number_hands(lines: Sequence[Line], labels: Sequence[str]) -> bool:
    """A round has several hands between the same two players, one after another."""
    latest: dict[object, str] = {}
    repeats = hands = 0
    for line, label in zip(lines, labels, strict=True):
        if line.facts is not None:
            table = (frozenset(line.players), line.date)
            hands, repeats = hands + 1, repeats + (latest.get(table) == label)
            latest[table] = label
    return bool(hands) and 3 * repeats < hands
