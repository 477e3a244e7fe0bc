"""Hold a sheet against a league, to find what importing it would add."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import nsmallest

from django.template.defaultfilters import pluralize

from league.models import Event, League
from sheets.importer.duplicates import Mark, Verdict, recognise
from sheets.importer.ledger import Ledger
from sheets.importer.lookalikes import lookalikes
from sheets.reader.exceptions import Problem, Question, SheetError, listed, rows_named, some
from sheets.reader.options import Options
from sheets.reader.records import Ending, Line, SheetGame, SheetMatch
from sheets.reader.sheet import Sheet
from sheets.reader.values import folded


@dataclass
class Plan:
    sheet: Sheet
    verdicts: list[Verdict]
    new_players: list[str] = field(default_factory=list)
    lookalikes: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # What it does to seasons, and to whatever is closed.

    @cached_property
    def new(self) -> list[SheetMatch]:
        return [verdict.match for verdict in self.verdicts if verdict.mark is Mark.NEW]

    @cached_property
    def amended(self) -> list[Verdict]:
        """The league's matches that get further hands, or another date."""
        return [verdict for verdict in self.verdicts if verdict.further_hands or verdict.redate]

    @cached_property
    def games(self) -> list[tuple[SheetGame, Verdict]]:
        games = ((game, verdict) for verdict in self.verdicts for game in verdict.match.scored_games)
        return sorted(games, key=lambda pair: pair[0].first.row)

    def shown(self, most: int) -> list[tuple[SheetGame, Verdict]]:
        """So many of the games, in order. Those in doubt come before the new, and the new before the known."""
        wanted = [Mark.UNSURE, Mark.CHANGED, Mark.NEW, Mark.KNOWN]
        chosen = nsmallest(most, self.games, key=lambda pair: wanted.index(pair[1].mark))
        return sorted(chosen, key=lambda pair: pair[0].first.row)

    @property
    def tally(self) -> str:
        """As in "2 new and 4 known"."""
        marks = Counter(verdict.mark for _, verdict in self.games)
        return listed([f"{marks[mark]:,} {mark}" for mark in Mark if marks[mark]] or [""])

    @property
    def new_games(self) -> int:
        return sum(len(match.scored_games) for match in self.new)

    @property
    def summary(self) -> str:
        """What is added, as in "6 games and 4 players". Empty when nothing is."""
        entries = sum(match.first.ending is Ending.ENTERED for match in self.new)
        gameless = sum(not match.games for match in self.new) - entries
        hands = sum(len(verdict.further_hands) for verdict in self.amended)
        dates = sum(verdict.redate for verdict in self.amended)
        parts = {
            f"game{pluralize(self.new_games)}": self.new_games,
            f"hand{pluralize(hands)} of unfinished games": hands,
            f"corrected date{pluralize(dates)}": dates,
            pluralize(gameless, "bye or pairing,byes and pairings"): gameless,
            f"check-in{pluralize(entries)}": entries,
            f"player{pluralize(len(self.new_players))}": len(self.new_players),
        }
        return listed([f"{count:,} {what}" for what, count in parts.items() if count] or [""])


class Undecided(SheetError):
    """The sheet was read, but cannot go into this league as it stands. The plan shows which games are meant."""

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


def plan_import(ledger: Ledger, sheet: Sheet, options: Options, name: str) -> Plan:
    """It uses the ledger up, and asks the database nothing more. `name` is the file's."""
    if ledger.league.refereed:
        raise SheetError(f"{ledger.league} is a league of bots, whose games only the referee records.")
    _check_names(ledger, sheet)
    plan = Plan(sheet, recognise(ledger, sheet.matches, options, name), notes=list(sheet.notes))
    clashes = [Problem(cause, match.first.row) for match in plan.new if (cause := _clash(ledger, match))]
    if (questions := list(_questions(plan.verdicts))) or clashes:
        raise Undecided(plan, *clashes, *questions)
    wanted = dict.fromkeys(name for match in plan.new for name in match.first.players) if sheet.matches else None
    taken = set(map(folded, ledger.names))
    plan.new_players = [name for name in (sheet.players if wanted is None else wanted) if folded(name) not in taken]
    plan.lookalikes = lookalikes(plan.new_players, ledger.names, {frozenset(m.first.players) for m in sheet.matches})
    if wanted is None and (members := [name for name in sheet.players if folded(name) in taken]):
        plan.notes.append(f"Taken for the members of that name: {some(members)}. Give a namesake an initial.")
    if rows := [v.match.first.row for v in plan.verdicts if v.mark is Mark.KNOWN and v.why]:
        plan.notes.append(
            f"Known by their players and scores alone: {rows_named(rows)}. If they are another night's, give its date."
        )
    if rows := [
        v.match.first.row for v in plan.verdicts if v.mark is Mark.CHANGED and not (v.redate or v.further_hands)
    ]:
        plan.notes.append(f"Left out, as changed copies of games that are here: {rows_named(rows)}.")
    plan.notes += ledger.places.notes(plan.new)
    plan.warnings += ledger.places.warnings(plan.new, [each.stored.event for each in plan.amended if each.stored])
    return plan


def _check_names(ledger: Ledger, sheet: Sheet) -> None:
    times, named = Counter(map(folded, ledger.names)), set(map(folded, sheet.players))
    if twins := [name for name in ledger.names if times[folded(name)] > 1 and folded(name) in named]:
        raise SheetError(f"A sheet cannot tell {some(twins)} apart by case. Rename or merge one of them first.")


def _clash(ledger: Ledger, match: SheetMatch) -> str:
    event, number = ledger.places.event(match.first.place), match.first.place.round
    if event and len(match.first.players) == 2 and bool(event.partners) != match.first.play.partners:
        how = "with partners, and this row has none" if event.partners else "singly, and this row has partners"
        return f"{event} is played {how}. Name another event."
    if event and event.has_rounds and not number and match.first.ending is not Ending.ENTERED:
        return f"{event} is played in rounds, and this row names none. Add a Round column, or name another event."
    for name in match.first.players:
        if event and (event.pk, number, folded(name)) in ledger.seated:
            return (
                f"{name} already has a place in round {number} of {event}, with another opponent or score. "
                "Change it on the event's page, or take this row out."
            )
    if event and number and number >= ledger.places.first_unopened.get(event.pk, number + 1):
        return f"Round {number} of {event} is not open yet. Open it at the desk, or name another event."
    if event and number and not event.format_spec.free_seating and not match.first.setup:
        return f"The matches of {event} come from its bracket. Score them at the desk, or name another event."
    if event and number and event.sections > 1 and not _in_one_section(ledger, event, match.first):
        who = listed(match.first.players)
        return f"{event} is played in sections, and no section has {who}. Pair them at the desk, or name another event."
    return ""


def _in_one_section(ledger: Ledger, event: Event, line: Line) -> bool:
    said = [each.get("section") for each in line.setup.players] if line.setup else []
    first, *others = (
        ledger.entered.get((event.pk, folded(name)), section)
        for name, section in zip(line.players, [*said, None, None], strict=False)
    )
    return first is not None and all(other == first for other in others)


def _questions(verdicts: list[Verdict]) -> Iterator[Question]:
    if unsure := [verdict for verdict in verdicts if verdict.asks == "repeats"]:
        choices = {"add": "further games: add them", "known": "the same games: leave them as they are"}
        if any(verdict.match.first.date for verdict in unsure):
            choices["redate"] = "the same games: give them this sheet's dates"
        text = f"The league has the same players and score as {_rows(unsure)}, such as {unsure[0].stored}."
        yield Question("repeats", f"{text} Which are they?", choices)
    if changed := [verdict for verdict in verdicts if verdict.asks == "changed"]:
        yield Question(
            "changed",
            f"The score has changed in {_rows(changed)}: an earlier copy of this sheet had {changed[0].stored}, and "
            "this one has not. To replace a game, correct it on its page, or undo the earlier import first.",
            {"skip": "leave such rows out, as changed copies", "add": "add them as further games"},
        )


def _rows(verdicts: list[Verdict]) -> str:
    return rows_named([verdict.match.first.row for verdict in verdicts])
