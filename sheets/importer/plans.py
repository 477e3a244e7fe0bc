"""Work out what importing a sheet would do to a league, and put it in words."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from heapq import nsmallest

from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize
from django.utils.functional import cached_property

from league import members, quotas
from league.models import Event, League
from league.names import Person
from league.results import scopes
from league.results.scopes import Scope
from sheets.importer import removal
from sheets.importer.comparison import CHANGES, Comparison, Difference, Mark
from sheets.importer.index import FixtureValues, LeagueIndex
from sheets.importer.lookalikes import lookalikes
from sheets.reader.exceptions import Problem, Question, SheetError, listed, rows_named, some
from sheets.reader.options import Options
from sheets.reader.records import Ending, SheetGame, SheetLine, SheetMatch
from sheets.reader.sheet import Sheet
from sheets.reader.values import folded

MOST_TRIED = 500
"""An import of more matches works in batches, so it cannot be tried and rolled back."""
MAX_CHANGES_SHOWN = 2_000
_SHOWN_FIRST = [Mark.UNSURE, Mark.REMOVED, Mark.CHANGED, Mark.NEW, Mark.KNOWN]


@dataclass
class Plan:
    sheet: Sheet
    comparison: Comparison
    new_players: list[str] = field(default_factory=list)
    addressed: list[Person] = field(default_factory=list)  # The players, new or not, who get an email address.
    lookalikes: list[tuple[str, str]] = field(default_factory=list)
    unused: removal.Ids = field(default_factory=dict)  # What goes with the fixtures that are removed.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # What it does to members, seasons and whatever is closed.

    @cached_property
    def added(self) -> list[SheetMatch]:
        matches = (each.row.match for each in self.comparison.differences if each.row and each.adds)
        return sorted(matches, key=lambda match: match.first.row)

    @cached_property
    def removed(self) -> list[FixtureValues]:
        return [each.stored.values for each in self.comparison.differences if each.stored and each.removes]

    @cached_property
    def games(self) -> list[tuple[SheetGame, Mark]]:
        rows = ((each.row.match, each.mark) for each in self.comparison.differences if each.row)
        games = ((game, mark) for match, mark in rows for game in match.scored_games)
        return sorted(games, key=lambda pair: pair[0].first.row)

    @cached_property
    def rows(self) -> list[Difference]:
        """The matches and byes, of the sheet and of its earlier copies."""
        differences = self.comparison.differences
        return [each for each in differences if not each.row or each.row.match.first.ending is not Ending.ENTERED]

    def shown(self, most: int) -> list[Difference]:
        """Choose so many rows, those that matter most first, and return them in the sheet's order.

        Changed and removed rows are shown past that limit, up to `MAX_CHANGES_SHOWN`.
        """
        most = max(most, min(sum(each.mark in CHANGES for each in self.rows), MAX_CHANGES_SHOWN))
        chosen = nsmallest(most, self.rows, key=lambda each: _SHOWN_FIRST.index(each.mark))
        return sorted(chosen, key=lambda each: each.row.match.first.row if each.row else 0)

    @property
    def tally(self) -> str:
        """As in "2 new and 4 known"."""
        marks = Counter(each.mark for each in self.rows)
        return listed([f"{marks[mark]:,} {mark}" for mark in Mark if marks[mark]] or [""])

    @property
    def digest(self) -> str:
        """Hash what must be seen before the import goes ahead. Empty when it only adds, and warns of nothing."""
        said = [*self.warnings, *self.removed]
        return hashlib.sha256(repr(said).encode()).hexdigest() if said else ""

    @property
    def scope(self) -> Scope:
        """The tables that the import can reach. The plan itself shows which matches change."""
        index = self.comparison.index
        events, seasons = index.destinations.reached(self.added, {values.event for values in self.removed})
        long = len(self.added) + len(self.removed) > MOST_TRIED
        return scopes.of_tables(index.league, events, seasons) | Scope(long=long)

    @cached_property
    def _new(self) -> list[SheetMatch]:
        return [each.row.match for each in self.comparison.differences if each.row and each.adds and not each.removes]

    @property
    def new_games(self) -> int:
        return sum(len(match.scored_games) for match in self._new)

    @property
    def summary(self) -> str:
        """What the import consists of, as in "6 games, 1 correction and 4 players". Empty when it does nothing."""
        entries = sum(match.first.ending is Ending.ENTERED for match in self._new)
        corrections = len(self.added) - len(self._new)
        counts = {
            "game,games": self.new_games,
            "bye or pairing,byes and pairings": sum(not match.games for match in self._new) - entries,
            "correction,corrections": corrections,
            "deletion,deletions": len(self.removed) - corrections,
            "check-in,check-ins": entries,
            "player,players": len(self.new_players),
            "email address,email addresses": len(self.addressed),
        }
        return listed([f"{count:,} {pluralize(count, words)}" for words, count in counts.items() if count] or [""])


class Undecided(SheetError):
    """The sheet was read, but cannot go into this league as it stands. The plan shows which rows are meant."""

    def __init__(self, plan: Plan, *reasons: Problem | Question) -> None:
        super().__init__(*reasons)
        self.plan = plan


def remembering(league: League, options: Options) -> Options:
    """The options with the league's spellings and scoring, and the misspellings that earlier imports were told of."""
    earlier = league.sheet_imports.filter(undone=False).order_by("pk").values_list("same", flat=True)
    names = {name: name for name in league.players.values_list("name", flat=True)}
    for same in [*earlier, options.same]:
        names |= same
    events = Event.objects.filter(season__league=league, name=options.event)
    usual = "hollywood" if (events.first() or league).length.hollywood else ""
    return replace(options, same=names, scoring=options.scoring or usual)


def plan_import(index: LeagueIndex, sheet: Sheet, options: Options) -> Plan:
    """Raises `Undecided` while there is a question to answer or a row that cannot be stored."""
    if index.league.refereed:
        raise SheetError(f"{index.league} is a league of bots, whose games only the referee records.")
    _check_names(index, sheet)
    comparison = Comparison(index, sheet.matches, options)
    plan = Plan(sheet, comparison, notes=list(sheet.notes))
    if any(each.open for each in comparison.differences):
        raise Undecided(plan, *(each for each in comparison.questions if not getattr(options, each.option)))
    gone = {values.id for values in plan.removed}
    staying = (stored.values for stored in index.fixtures if stored.values.round and stored.values.id not in gone)
    seated = {(values.event, values.round, folded(name)) for values in staying for name in values.players}
    if clashes := [Problem(cause, match.first.row) for match in plan.added if (cause := _clash(index, match, seated))]:
        raise Undecided(plan, *clashes)
    _check_quota(plan, index.league)
    plan.unused = removal.left_unused(
        index, plan.removed, (each.row.match for each in comparison.differences if each.row)
    )
    _plan_players(plan, index)
    _plan_addresses(plan, index.league)
    if comparison.copies:
        plan.notes.append(f"Compared with {some(map(index.describe, comparison.copies))}.")
    known = (each.row.match for each in plan.rows if each.row and each.mark is Mark.KNOWN)
    if rows := [m.first.row for m in known if m.games and not (m.first.date or m.first.names_event)]:
        plan.notes.append(
            f"Known by their players and scores alone: {rows_named(rows)}. If they are another night's, give its date."
        )
    plan.notes += index.destinations.notes(plan.added)
    plan.warnings += index.destinations.warnings(plan.added, {values.event for values in plan.removed})
    return plan


def _check_quota(plan: Plan, league: League) -> None:
    if len(plan.added) > len(plan.removed):  # A sheet that only corrects is never refused.
        hands = sum(len(game.hands) for match in plan.added for game in match.games)
        try:
            quotas.check_import(league, len(plan.added) + hands)
        except ValidationError as error:
            raise SheetError(*error.messages) from None


def _plan_players(plan: Plan, index: LeagueIndex) -> None:
    sheet, taken = plan.sheet, set(map(folded, index.names))
    named = dict.fromkeys(name for match in plan.added for name in match.first.players)
    plan.new_players = [name for name in (named if sheet.matches else sheet.players) if folded(name) not in taken]
    leaving = {player.name for player in index.league.players.in_bulk(plan.unused.get("player", [])).values()}
    if leaving:
        plan.warnings.append(f"Deleted from the members, as no game of theirs is left: {some(sorted(leaving))}.")
    opponents = {frozenset(match.first.players) for match in sheet.matches}
    plan.lookalikes = lookalikes(plan.new_players, [name for name in index.names if name not in leaving], opponents)
    if not sheet.matches and (members := [name for name in sheet.players if folded(name) in taken]):
        plan.notes.append(f"Taken for the members of that name: {some(members)}. Give a namesake an initial.")


def _plan_addresses(plan: Plan, league: League) -> None:
    """As in a pasted list, a member who has an address keeps it."""
    known = {folded(name): address for name, address in members.known(league)} if plan.sheet.addresses else {}
    given = [(name, address, known.get(folded(name))) for name, address in plan.sheet.addresses.items()]
    plan.addressed = [Person(name, address) for name, address, had in given if not had]
    if others := [name for name, address, had in given if had and had.lower() != address.lower()]:
        plan.notes.append(f"They have another email address already, and keep it: {some(others)}.")


def _check_names(index: LeagueIndex, sheet: Sheet) -> None:
    times, named = Counter(map(folded, index.names)), set(map(folded, sheet.players))
    if namesakes := [name for name in index.names if times[folded(name)] > 1 and folded(name) in named]:
        raise SheetError(f"A sheet cannot tell {some(namesakes)} apart by case. Rename or merge one of them first.")


def _clash(index: LeagueIndex, match: SheetMatch, seated: Collection[tuple[int, int | None, str]]) -> str:
    """Say why a match cannot go into its event, if it cannot."""
    event, number = index.destinations.event(match.first.place), match.first.place.round
    if event and len(match.first.players) == 2 and bool(event.partners) != match.first.play.partners:
        how = "with partners, and this row has none" if event.partners else "singly, and this row has partners"
        return f"{event} is played {how}. Name another event."
    if event and event.has_rounds and not number and match.first.ending is not Ending.ENTERED:
        return f"{event} is played in rounds, and this row names none. Add a Round column, or name another event."
    for name in match.first.players:
        if event and (event.pk, number, folded(name)) in seated:
            return (
                f"{name} already has a place in round {number} of {event}, with another opponent or score. "
                "Change it on the event's page, or take this row out."
            )
    if event and number and number >= index.destinations.first_unopened.get(event.pk, number + 1):
        return f"Round {number} of {event} is not open yet. Open it at the desk, or name another event."
    if event and number and not event.format_spec.free_seating and not match.first.setup:
        return f"The matches of {event} come from its bracket. Score them at the desk, or name another event."
    if event and number and event.sections > 1 and not _in_one_section(index, event, match.first):
        who = listed(match.first.players)
        return f"{event} is played in sections, and no section has {who}. Pair them at the desk, or name another event."
    return ""


def _in_one_section(index: LeagueIndex, event: Event, line: SheetLine) -> bool:
    said = [each.get("section") for each in line.setup.players] if line.setup else []
    first, *others = (
        index.sections.get((event.pk, folded(name)), section)
        for name, section in zip(line.players, [*said, None, None], strict=False)
    )
    return first is not None and all(other == first for other in others)
