"""Hold a sheet against a league, to find what importing it would add."""

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from games.lengths import Length
from games.models import Hand, Match
from league.models import Entry, Fixture, League
from sheets.importing.lookalikes import lookalikes
from sheets.importing.places import Places
from sheets.models import ImportedFixture
from sheets.reading.assembly import swapped
from sheets.reading.options import Options
from sheets.reading.records import Ending, SheetMatch
from sheets.reading.refusals import Problem, Question, SheetError, listed
from sheets.reading.sheet import Sheet
from sheets.reading.values import folded
from upcard_kit.gin.scoring import HandFacts


class Stored(NamedTuple):
    """What tells one of the league's fixtures from another."""

    id: int
    event: int
    round: int | None
    home: str
    away: str | None
    date: datetime.date | None
    points_0: int | None
    points_1: int | None
    over: bool | None
    ending: str | None


class Continuation(NamedTuple):
    match: SheetMatch
    fixture: int
    hands: list[HandFacts]  # Those beyond what the league has, by the fixture's seats.


@dataclass
class Plan:
    sheet: Sheet
    new: list[SheetMatch] = field(default_factory=list)
    continued: list[Continuation] = field(default_factory=list)
    new_players: list[str] = field(default_factory=list)
    lookalikes: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def new_games(self) -> int:
        return sum(len(match.games) for match in self.new)

    @property
    def summary(self) -> str:
        """What is added, as in "6 games and 4 players". Empty when nothing is."""
        gameless = sum(not match.games for match in self.new)
        hands = sum(len(continuation.hands) for continuation in self.continued)
        parts = {
            f"game{pluralize(self.new_games)}": self.new_games,
            f"hand{pluralize(hands)} of unfinished games": hands,
            pluralize(gameless, "bye or pairing,byes and pairings"): gameless,
            f"player{pluralize(len(self.new_players))}": len(self.new_players),
        }
        return listed([f"{count:,} {what}" for what, count in parts.items() if count] or [""])


def remembering(league: League, options: Options) -> Options:
    """The options with the league's own spellings, and the misspellings that earlier imports were told of."""
    earlier = league.sheet_imports.filter(undone=False).order_by("pk").values_list("same", flat=True)
    names = {name: name for name in league.players.values_list("name", flat=True)}
    for same in [*earlier, options.same]:
        names |= same
    return replace(options, same=names)


def plan_import(league: League, sheet: Sheet, options: Options) -> Plan:
    if league.refereed:
        raise SheetError(f"{league} is a league of bots, whose games only the referee records.")
    plan = Plan(sheet, notes=list(sheet.notes))
    ledger = _Ledger(league)
    unknown = ledger.unknown(sheet.matches)
    trouble: list[Problem | Question] = []
    for match in unknown:
        if continuation := ledger.continuation(match):
            plan.continued.append(continuation)
        elif clash := ledger.clash(match):
            trouble.append(Problem(clash, match.first.row))
        elif options.changed == "add" or not (earlier := ledger.earlier_version(match)):
            plan.new.append(match)
        elif options.changed == "skip":
            plan.notes.append(f"Row {match.first.row} is left out, as a changed copy of a game that is here.")
        else:
            trouble.append(_changed(match, earlier))
    if trouble:
        raise SheetError(*trouble)
    known = list(league.players.values_list("name", flat=True))
    wanted = dict.fromkeys(name for match in plan.new for name in match.first.players) if sheet.matches else None
    taken = set(map(folded, known))
    plan.new_players = [name for name in (sheet.players if wanted is None else wanted) if folded(name) not in taken]
    plan.lookalikes = lookalikes(plan.new_players, known, {frozenset(m.first.players) for m in sheet.matches})
    plan.notes += ledger.places.notes(plan.new)
    return plan


def fingerprint(match: SheetMatch) -> str:
    """Stands for what the sheet says of a match, whichever player it names first and whatever the rules.

    Fingerprints are stored, so what goes into them must never change.
    """
    line = match.first
    names = [folded(name) for name in line.players]
    turn = names != sorted(names)
    games = [
        (game.totals[:: -1 if turn else 1] if game.bare else None, [_said(hand, turn) for hand in game.hands])
        for game in match.games
    ]
    said = (
        str(line.date),
        line.place.round and (folded(line.place.event), line.place.round),
        sorted(names),
        games,
    )
    return hashlib.blake2b(ascii(said).encode(), digest_size=16).hexdigest()


def _said(hand: HandFacts, turn: bool) -> tuple[int | None, ...]:
    hand = swapped(hand) if turn else hand
    return hand.knocker, hand.knocker_deadwood, hand.defender_deadwood, hand.winner, hand.points


def length_of(match: SheetMatch) -> Length:
    play = match.first.play
    return Length(play.kind, play.count) if play.kind else Length(count=len(match.games) or 1)


class _Ledger:
    """The league's fixtures. Each can account for one match of the sheet, so a repeated score is kept."""

    def __init__(self, league: League) -> None:
        self.places = Places(league)
        columns = ["pk", "event", "round__number", "home__name", "away__name"]
        columns += [f"match__{name}" for name in ("played_on", "points_0", "points_1", "over", "ending")]
        rows = Fixture.objects.filter(event__season__league=league).order_by("-pk").values_list(*columns)
        self._free = {row[0]: Stored(*row) for row in rows.iterator()}
        self._by_key: defaultdict[object, list[int]] = defaultdict(list)
        self._import_of: dict[int, int] = {}
        self._overlapping: set[int | None] = set()
        self._seated = {
            (stored.event, stored.round, folded(name))
            for stored in self._free.values()
            for name in (stored.home, stored.away)
            if stored.round and name
        }
        entries = Entry.objects.filter(event__season__league=league).values_list("event", "player__name")
        self._entered = {(event, folded(name)) for event, name in entries}
        links = ImportedFixture.objects.filter(sheet_import__league=league).order_by("-pk")
        for fixture, said, sheet_import in links.values_list("fixture", "fingerprint", "sheet_import"):
            self._by_key[said].append(fixture)
            self._import_of[fixture] = sheet_import
        for stored in self._free.values():
            names = (stored.home, stored.away or "")
            self._by_key[stored.date, _sides(names, (stored.points_0, stored.points_1))].append(stored.id)
            if stored.id in self._import_of:
                self._by_key[_sides(names)].append(stored.id)
            if not stored.over or stored.ending == Match.Ending.VOID:
                self._by_key[stored.event, stored.round, _sides(names)].append(stored.id)

    def unknown(self, matches: Sequence[SheetMatch]) -> list[SheetMatch]:
        left = [match for match in matches if not self._is_entered(match)]
        for key_of in (fingerprint, self._result, self._seat) if self._free else ():
            left = [match for match in left if not self._take(key_of(match))]
        return left

    def continuation(self, match: SheetMatch) -> Continuation | None:
        """The imported game that this one carries on, if the league holds its first hands and no others."""
        if len(match.games) != 1 or match.games[0].ending:
            return None
        for stored in self._between(match):
            if not stored.over and match.first.date in (None, stored.date):
                had = [hand.facts for hand in Hand.objects.filter(game__match__fixture=stored.id)]
                same_way = folded(stored.home) == folded(match.first.players[0])
                hands = [hand if same_way else swapped(hand) for hand in match.games[0].hands]
                if had and len(hands) > len(had) and hands[: len(had)] == had:
                    del self._free[stored.id]
                    return Continuation(match, stored.id, hands[len(had) :])
        return None

    def clash(self, match: SheetMatch) -> str:
        event, number = self.places.event(match.first.place), match.first.place.round
        if event and event.has_rounds and not number and match.first.ending is not Ending.ENTERED:
            return f"{event} is played in rounds, and this row names none. Add Event and Round columns."
        for name in match.first.players if event else ():
            if event and (event.pk, number, folded(name)) in self._seated:
                return (
                    f"{name} already has a place in round {number} of {event}, with another opponent or score. "
                    "Change it on the event's page, or take this row out."
                )
        return ""

    def earlier_version(self, match: SheetMatch) -> Stored | None:
        """A game of these players and this day that an earlier copy of the sheet had, and this one lacks."""
        for stored in self._between(match):
            if match.first.date in (None, stored.date) and self._import_of[stored.id] in self._overlapping:
                return self._free.pop(stored.id)
        return None

    def _is_entered(self, match: SheetMatch) -> bool:
        event = self.places.event(match.first.place) if match.first.ending is Ending.ENTERED else None
        return event is not None and (event.pk, folded(match.first.players[0])) in self._entered

    def _between(self, match: SheetMatch) -> Iterator[Stored]:
        ids = self._by_key.get(_sides(match.first.players), [])
        ids[:] = [pk for pk in ids if pk in self._free]
        return (self._free[pk] for pk in ids)

    def _take(self, key: object) -> bool:
        ids = self._by_key.get(key, [])
        while ids:
            if stored := self._free.pop(ids.pop(), None):
                self._overlapping.add(self._import_of.get(stored.id))
                return True
        return False

    def _result(self, match: SheetMatch) -> object:
        points = [sum(game.totals[seat] for game in match.games) for seat in (0, 1)]
        return (match.first.date, _sides(match.first.players, points)) if match.first.date and match.games else None

    def _seat(self, match: SheetMatch) -> object:
        """For a match of an exported sheet that has no result to be known by."""
        event = self.places.event(match.first.place)
        if not event or match.first.ending is Ending.ENTERED or not (match.first.play.kind or not match.games):
            return None
        if not match.void and length_of(match).decided_after(dict(enumerate(match.games, start=1))):
            return None
        return event.pk, match.first.place.round, _sides(match.first.players)


def _sides(names: Sequence[str], points: Sequence[int | None] = (None, None)) -> object:
    return frozenset((folded(name), scored) for name, scored in zip(names, points, strict=False) if name)


def _changed(match: SheetMatch, earlier: Stored) -> Question:
    return Question(
        "changed",
        f"Row {match.first.row} has a game between {listed(match.first.players)} that is new, and the "
        f"{earlier.points_0}–{earlier.points_1} that an earlier copy of this sheet gave them is gone. "
        "To replace a game, correct it on its page, or undo the earlier import first.",
        {"skip": "leave such rows out, as changed copies", "add": "add them as further games"},
    )
