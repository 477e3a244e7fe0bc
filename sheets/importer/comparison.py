"""Compare a sheet with what the last import of that sheet held, as rows that are known, new, changed or removed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from django.template.defaultfilters import pluralize

from league.models import Fixture
from sheets.importer.batches import batches
from sheets.importer.earlier import EarlierSheets, numbers
from sheets.importer.fingerprints import fingerprints
from sheets.importer.index import FixtureValues, LeagueIndex, StoredFixture
from sheets.importer.matching import NEAR, Likeness, Pair, SheetRow, pair_off
from sheets.importer.removal import touched
from sheets.reader.assembly import Assembler
from sheets.reader.exceptions import Question, listed, rows_named
from sheets.reader.options import Options
from sheets.reader.records import Ending, SheetMatch
from sheets.reader.setup import HOLLYWOOD, Play
from sheets.reader.values import folded


class Mark(StrEnum):
    NEW = "new"
    KNOWN = "known"
    CHANGED = "changed"
    REMOVED = "removed"
    UNSURE = "unsure"


CHANGES = (Mark.CHANGED, Mark.REMOVED)
_BY_REPEATS = {"redate": "correct", "known": "skip", "add": "add"}  # For a row of which only the date has changed.


@dataclass(slots=True)
class Difference:
    """A row of the sheet, a fixture of an earlier copy, or the two together, and what the import does about them."""

    mark: Mark
    row: SheetRow | None = None
    stored: StoredFixture | None = None
    adds: bool = False
    removes: bool = False
    #: The organiser has still to say what is done.
    open: bool = False
    #: The fixture has been scored, corrected or disputed here since it was imported.
    touched: bool = False

    @property
    def players(self) -> Sequence[str]:
        return self.row.match.first.players if self.row else self.stored.values.players if self.stored else ()

    @property
    def note(self) -> str:
        """Say what the league has, and what becomes of it."""
        if not self.stored or self.mark is Mark.KNOWN:
            return ""
        had = f"{self.stored.values}{', scored, corrected or disputed here since' * self.touched}"
        if self.mark is Mark.UNSURE:
            return f"Like {had}"
        if self.open:
            return f"{'Was' if self.row else 'No longer in the sheet:'} {had}"
        if self.removes:
            return f"{'Replaces' if self.row else 'Deletes'} {had}"
        return f"{'Added beside' if self.adds else 'Left out, keeping' if self.row else 'Keeps'} {had}"


class Comparison:
    def __init__(self, index: LeagueIndex, matches: Sequence[SheetMatch], options: Options) -> None:
        """The matches that are to be added are given their events."""
        self.index, self.options = index, options
        self.differences: list[Difference] = []
        #: Those that apply to this sheet, whether or not the options answer them.
        self.questions: list[Question] = []
        exported = any(match.first.setup for match in matches)
        said = {each: stored.values for stored in index.fixtures for each in stored.fingerprints}
        parts = (replace(part) for match in matches for part in _as_first_imported(match, said))
        rows = [SheetRow(part, index.destinations, exported=exported) for part in parts]
        played = [row for row in rows if row.match.first.ending is not Ending.ENTERED]
        earlier = EarlierSheets(index, played, options)
        #: The last imports of the sheets of which this is a later copy.
        self.copies = sorted(earlier.copies)
        self.questions += filter(None, [earlier.question])
        self.differences += (Difference(Mark.UNSURE, row, stored, open=True) for row, stored, _ in earlier.unsure)
        carried_on = [pair for pair in earlier.same if pair.likeness is Likeness.CARRIED_ON]
        self._settle_same(pair for pair in earlier.same if pair.likeness is not Likeness.CARRIED_ON)
        lost = [stored for stored in _unpaired(index.fixtures, earlier.same) if stored.sheet in earlier.copies]
        continued = {pair.row for pair in carried_on}
        changed = _pair_changes([row for row in self._left(played) if row not in continued], lost)
        lost = _unpaired(lost, changed)
        if exported:  # The export of one event says nothing of the others.
            events = {row.setting[1] for row in rows}
            lost = [stored for stored in lost if stored.values.event in events]
        self._settle_changes([*carried_on, *changed], lost)
        self._settle_new(self._left(rows))
        self._ask()

    def _left(self, rows: Iterable[SheetRow]) -> list[SheetRow]:
        settled = {each.row for each in self.differences}
        return [row for row in rows if row not in settled]

    def _settle_same(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if pair.stored.sheet or pair.is_anchored:
                self.differences.append(Difference(Mark.KNOWN, pair.row, pair.stored))
            elif pair.row.has_score:
                self._settle_repeat(pair)

    def _settle_repeat(self, pair: Pair) -> None:
        """Settle a row that is like a fixture which did not come from a sheet, and has no date to go by."""
        if self.options.repeats != "add":
            mark = Mark.KNOWN if self.options.repeats else Mark.UNSURE
            self.differences.append(Difference(mark, pair.row, pair.stored, open=mark is Mark.UNSURE))

    def _settle_changes(self, changed: Sequence[Pair], lost: Sequence[StoredFixture]) -> None:
        changes = [*changed, *((None, stored, None) for stored in lost)]
        ids = [stored.values.id for _, stored, _ in changes]
        kept = numbers(self.options.keep, set(ids), "changed or removed game")
        batched = (Fixture.objects.filter(pk__in=batch) for batch in batches(ids, 2_000))
        used = (touched(fixtures) | fixtures.exclude(disputed_by=None) for fixtures in batched)
        used_here = {pk for fixtures in used for pk in fixtures.values_list("pk", flat=True)}
        for row, stored, likeness in changes:
            pk, answer = stored.values.id, self.options.changed
            if row and not row.setting[0] and {*fingerprints(row.match, stored.values.date)} & {*stored.fingerprints}:
                self.differences.append(Difference(Mark.KNOWN, row, stored))  # The date was typed last time.
                continue
            if pk in kept:
                answer = "add"
            elif likeness is Likeness.CARRIED_ON and pk not in used_here:
                answer = "correct"  # Nothing is lost.
            elif likeness is Likeness.OTHER_DATE:
                answer = answer or _BY_REPEATS.get(self.options.repeats, "")
            removes = answer == "replace" or (answer == "correct" and row is not None)
            adds = row is not None and (removes or answer == "add")
            if row and removes and not row.match.first.date:  # It is the same game, and keeps its day.
                row.match.first = replace(row.match.first, date=stored.values.date)
            mark = Mark.CHANGED if row else Mark.REMOVED
            self.differences.append(Difference(mark, row, stored, adds, removes, not answer, pk in used_here))

    def _settle_new(self, rows: Sequence[SheetRow]) -> None:
        destinations = self.index.destinations
        adding: list[tuple[SheetMatch, int | None]] = [(row.match, None) for row in rows]
        known = []
        for each in self.differences:
            if each.row and each.stored and each.adds:
                adding.append((each.row.match, each.stored.values.event if each.removes else None))
            elif each.row and each.stored and each.mark is Mark.KNOWN:
                known.append((each.row.match.first.place, each.stored.values.event))
        destinations.assign(adding, known)
        # A bye has no date or score, so one that no import made can be recognised only now that the row has an event.
        byes = {
            SheetRow(row.match, destinations, exported=True): row
            for row in rows
            if row.match.first.ending is Ending.BYE
        }
        used = {each.stored for each in self.differences}
        free = [stored for stored in self.index.fixtures if not stored.sheet and stored not in used]
        for pair in pair_off(list(byes), free, [Likeness.UNDECIDED]):
            if pair.stored.values.round:
                self.differences.append(Difference(Mark.KNOWN, byes[pair.row], pair.stored))
            else:
                self._settle_repeat(pair._replace(row=byes[pair.row]))
        for row in self._left(rows):
            line = row.match.first
            event = destinations.event(line.place) if line.ending is Ending.ENTERED else None
            entered = event is not None and (event.pk, folded(line.players[0])) in self.index.sections
            self.differences.append(Difference(Mark.KNOWN if entered else Mark.NEW, row, adds=not entered))

    def _ask(self) -> None:
        unsure = [
            each for each in self.differences if each.mark is Mark.UNSURE and each.stored and not each.stored.sheet
        ]
        if unsure and unsure[0].stored:
            text = f"The league has the same players and score as {_rows(unsure)}, such as {unsure[0].stored.values}."
            choices = {"add": "further games: add them", "known": "the same games: leave them as they are"}
            self.questions.append(Question("repeats", f"{text} Which are they?", choices))
        if any(question.option == "copy_of" for question in self.questions):
            return  # What has changed depends on that answer.
        changed, lost = ([each for each in self.differences if each.mark is mark] for mark in CHANGES)
        if any(each.open for each in changed + lost) or (self.options.changed and changed + lost):
            happened = [f"{_rows(changed)} {pluralize(len(changed), 'has,have')} changed"] if changed else []
            happened += [f"{len(lost):,} {pluralize(len(lost), 'row has,rows have')} gone"] * bool(lost)
            choices = {"replace": "the sheet is right: make the league match it"}
            if changed and lost:
                choices["correct"] = "correct what has changed, but keep what has gone from the sheet"
            choices["skip"] = "keep what the league has, and add only the new rows"
            if changed:
                choices["add"] = "keep what the league has, and add the changed rows as further games"
            text = f"Since this sheet was last imported, {listed(happened)}. What should be done?"
            self.questions.append(Question("changed", text, choices))


def _pair_changes(rows: Sequence[SheetRow], lost: Sequence[StoredFixture]) -> list[Pair]:
    """Pair each lost fixture with the row that it has become, unless several could be it by their players alone."""
    pairs = pair_off(rows, lost, NEAR)
    taken = {pair.row for pair in pairs}
    spare = [row for row in rows if row not in taken]
    loose = [pair.stored for pair in pairs if pair.likeness is Likeness.PLAYERS]
    contested = {pair.stored for pair in pair_off(spare, loose, [Likeness.PLAYERS])}
    return [pair for pair in pairs if pair.stored not in contested]


def _unpaired(fixtures: Iterable[StoredFixture], pairs: Iterable[Pair]) -> list[StoredFixture]:
    paired = {pair.stored for pair in pairs}
    return [stored for stored in fixtures if stored not in paired]


def _rows(differences: Iterable[Difference]) -> str:
    return rows_named([each.row.match.first.row for each in differences if each.row])


def _as_first_imported(match: SheetMatch, said: Mapping[str, FixtureValues]) -> list[SheetMatch]:
    """The match's games apart, if the league has them so: Upcard 0.1 read neither loose rounds nor Hollywood."""
    loose = match.first.place.round and not match.first.names_event
    if match.first.play.kind == HOLLYWOOD and len(match.games) == 1 and said:
        line, hands = replace(match.first, play=Play(match.first.play.rules)), match.games[0].hands
        apart = Assembler().matches(
            [replace(line, row=line.row + n, facts=hand, game="", hand=None) for n, hand in enumerate(hands)]
        )
    else:
        apart = [SheetMatch(game.first, [game]) for game in match.games] if loose else []
    if len(apart) < 2:
        return [match]
    stored = (said[each] for part in apart for each in fingerprints(part, part.first.date) if each in said)
    # One that is stored in its round is a whole match, which has gained games since.
    return apart if any(not (loose and values.round) for values in stored) else [match]
