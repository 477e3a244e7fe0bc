"""Work out which earlier sheets a sheet is a later copy of.

A sheet is known by its rows, since files are renamed and a new week's file may have the last one's name. An earlier
sheet goes by the number of its last import. A season's sheet can be a copy of all its weekly sheets at once.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from sheets.importer.index import LeagueIndex
from sheets.importer.matching import SAME, Likeness, Pair, SheetRow, pair_off
from sheets.reader.exceptions import Question, SheetError, quoted, rows_named, some
from sheets.reader.options import Options

_TELLING_HANDS = 3  # So many hands in a row do not repeat by chance.
_MOST_OFFERED = 5


class EarlierSheets:
    def __init__(self, index: LeagueIndex, rows: Sequence[SheetRow], options: Options) -> None:
        self._index, self._rows = index, rows
        imported = [stored for stored in index.fixtures if stored.sheet]
        self._sizes = Counter(stored.sheet for stored in imported)
        self._games = Counter(stored.sheet for stored in imported if stored.values.away)
        alike = pair_off(rows, imported, SAME, each_sheet=True) if len(self._sizes) > 1 else []
        shared = Counter(pair.stored.sheet for pair in alike)
        # A row that several sheets have goes to the one that is most like this, and last to what was scored here.
        self._fixtures = sorted(
            index.fixtures, key=lambda each: (not each.sheet, self._sizes[each.sheet] - 2 * shared[each.sheet])
        )
        #: The rows that the league has, from a copy of this sheet or from no sheet.
        self.same = pair_off(rows, self._fixtures, SAME)
        #: The rows that are like those of a sheet which may or may not be a copy.
        self.unsure: list[Pair] = []
        self.question: Question | None = None
        self.copies = numbers(options.copy_of, self._sizes, "earlier sheet") if options.copy_of else self._certain()
        if _by_sheet(self.same).keys() - self.copies:
            self._pair_with_copies()
        if options.copy_of or options.repeats == "add":
            return
        likely, unsure = self._weigh_the_rest()
        if unsure and options.repeats:
            self.copies |= _by_sheet(unsure).keys()
            self._pair_with_copies()
        elif unsure:
            self.unsure, self.question = unsure, self._ask(likely, unsure)

    def _pair_with_copies(self) -> None:
        fixtures = [stored for stored in self._fixtures if not stored.sheet or stored.sheet in self.copies]
        self.same = pair_off(self._rows, fixtures, SAME)

    def _certain(self) -> set[int]:
        """The sheets that have one row which proves it, or most of whose scores are here, or that are exactly this."""
        by_sheet = _by_sheet(self.same)
        if len(self.same) == len(self._rows) and all(len(by_sheet[pk]) == self._sizes[pk] for pk in by_sheet):
            return set(by_sheet)
        return {
            sheet
            for sheet, pairs in by_sheet.items()
            if any(map(_is_proof, pairs)) or sum(pair.row.has_score for pair in pairs) > max(self._games[sheet] / 2, 1)
        }

    def _weigh_the_rest(self) -> tuple[list[int], list[Pair]]:
        """Find the other sheets that are like the rows that are left, the likeliest first, and pair them with those."""
        known = {pair.row for pair in self.same}
        rows = [row for row in self._rows if row not in known]
        others = [stored for stored in self._fixtures if stored.sheet and stored.sheet not in self.copies]
        alike = _by_sheet(pair_off(rows, others, Likeness, each_sheet=True))
        likely = [sheet for sheet, pairs in alike.items() if self._may_be_copy(sheet, pairs)]
        likely.sort(key=lambda pk: -sum(2 if pair.likeness in SAME else 1 for pair in alike[pk]) / self._sizes[pk])
        rank = {sheet: place for place, sheet in enumerate(likely)}
        others = sorted((stored for stored in others if stored.sheet in rank), key=lambda stored: rank[stored.sheet])
        return likely, pair_off(rows, others, Likeness)

    def _may_be_copy(self, sheet: int, pairs: Sequence[Pair]) -> bool:
        """Whether it has one of these games, or a row like one of the same day, or half its games are nearly these."""
        for pair in pairs:
            same_day = pair.is_anchored and pair.likeness is not Likeness.OTHER_DATE
            if same_day or (pair.likeness in SAME and (pair.row.match.games or not self._games[sheet])):
                return True
        # The same people meet every week, and somebody has the bye.
        games = [pair for pair in pairs if pair.row.match.games and pair.likeness is not Likeness.PLAYERS]
        return 2 * len(games) + any(pair.row.has_score for pair in games) > self._games[sheet]

    def _ask(self, likely: Sequence[int], unsure: Sequence[Pair]) -> Question:
        def answer(*sheets: int) -> str:
            return ",".join(map(str, sorted({*self.copies, *sheets}))) or "none"

        choices = {answer(sheet): f"a later copy of {self._index.describe(sheet)}" for sheet in likely[:_MOST_OFFERED]}
        if len(together := sorted(_by_sheet(unsure))) > 1:
            choices[answer(*together)] = f"it gathers the sheets of imports {some(map(str, together))}"
        choices[answer()] = "no: those rows are further games"
        rows = rows_named([pair.row.match.first.row for pair in unsure])
        text = f"An earlier sheet has games like {rows}, such as {unsure[0].stored.values}. Is this that sheet again?"
        return Question("copy_of", text, choices)


def numbers(given: str, known: Collection[int], what: str) -> set[int]:
    """Read an option that lists ids, or says "none"."""
    by_text = {str(pk): pk for pk in known}
    words = [word for word in given.replace(",", " ").split() if word != "none"]
    if unknown := [quoted(word) for word in words if word not in by_text]:
        there = f"The numbers are {some(by_text)}." if known else "There is none."
        raise SheetError(f"No {what} has the number {some(unknown)}. {there}")
    return {by_text[word] for word in words}


def _by_sheet(pairs: Iterable[Pair]) -> dict[int, list[Pair]]:
    by_sheet = defaultdict(list)
    for pair in pairs:
        if pair.stored.sheet:
            by_sheet[pair.stored.sheet].append(pair)
    return by_sheet


def _is_proof(pair: Pair) -> bool:
    """Whether one row could not be so alike by chance."""
    hands = sum(len(game.hands) for game in pair.row.match.games)
    return (
        pair.likeness is Likeness.CARRIED_ON
        or (pair.likeness is Likeness.FINGERPRINT and hands >= _TELLING_HANDS)
        or (pair.is_anchored and bool(pair.row.match.games or pair.row.exported))
    )
