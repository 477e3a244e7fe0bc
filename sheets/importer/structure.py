"""Create the players, seasons, events, rounds and entries that an import needs and the league lacks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.core.exceptions import ValidationError

from core.text import tidy
from league import divisions, members, seasons
from league.draw import pairs
from league.events import INHERITED, with_rules_read
from league.models import Entry, Event, Player, Round, Season
from league.models.formats import FORMAT_SPECS
from league.names import Person
from league.validators import save_checked
from sheets.importer.batches import Steps, batches
from sheets.importer.destinations import Destinations
from sheets.importer.fingerprints import address_hash
from sheets.models import SheetImport
from sheets.reader.exceptions import Problem, SheetError
from sheets.reader.records import Ending, SheetLine
from sheets.reader.setup import EVENT_SETTINGS, LEAGUE_SETTINGS, SEASON_SETTINGS
from sheets.reader.values import folded


class StructureWriter:
    """Creates what fixtures belong to, and lists it in `record.created` so that it can be deleted again."""

    def __init__(self, record: SheetImport, destinations: Destinations) -> None:
        self.record, self.league, self.destinations = record, record.league, destinations
        self.players: dict[str, int] = {}
        self.rounds: dict[tuple[int, int | None], int] = {}
        self.matches_stored = 0
        self._newcomers: set[int] = set()

    def make_current(self, lines: Sequence[SheetLine]) -> None:
        """Open the season of these lines. It is for a league with no events, in which that changes no table."""
        if Event.objects.filter(season__league=self.league).exists():
            raise SheetError(f"{self.league} has just been given its first event. Import the sheet again.")
        with _reported_at(lines[0]):
            seasons.make_current(self._season(lines[0]))
        self.record.created["was_current"] = [self.destinations.current.pk]
        for season in self.destinations.seasons.values():
            season.refresh_from_db()

    def add_players(self, names: Sequence[str], lines: Sequence[SheetLine]) -> Steps:
        couples = dict(_couples(lines))
        people = [name for name in names if folded(name) not in couples]
        for batch in batches([*people, *dict.fromkeys(chain(*couples.values()))], 50):
            self._newcomers.update(self._note("player", members.add_players(self.league, batch)))
            yield
        self.players = {folded(name): pk for name, pk in self.league.players.values_list("name", "pk")}
        for batch in batches(list(couples), 200):
            self._add_pairs({name: couples[name] for name in batch})
            yield
        self._check_sides(lines)

    def give_addresses(self, people: Sequence[Person]) -> Steps:
        for batch in batches(people, 500):
            given = members.give_addresses(self.league, batch)
            self.record.created.setdefault("addressed", []).extend([each.pk, address_hash(each)] for each in given)
            yield

    def _check_sides(self, lines: Sequence[SheetLine]) -> None:
        known = set(self.league.players.pairs().values_list("pk", flat=True))
        for line in lines:
            for name in line.players if len(line.players) == 2 else ():
                if (self.players[folded(name)] in known) != line.play.partners:
                    unnamed = f"the match has partners, but no Upcard setup says who {name} are. Restore that row."
                    alone = f"{name} are a pair, and this row is a match of two people. Score theirs at the desk."
                    raise SheetError(Problem(unnamed if line.play.partners else alone, line.row))

    def _add_pairs(self, couples: Mapping[str, Sequence[str]]) -> None:
        """Two people are one pair, whatever the sheet calls it."""
        people = Player.objects.in_bulk([self.players[folded(name)] for name in chain(*couples.values())])
        named = ([people[self.players[folded(name)]] for name in couple] for couple in couples.values())
        known = set(self.league.players.pairs().values_list("pk", flat=True))
        found = pairs.get_or_create(self.league, [(first, second) for first, second in named])
        self._newcomers.update(self._note("player", [pair for pair in found if pair.pk not in known]))
        self.players |= {name: pair.pk for name, pair in zip(couples, found, strict=True)}

    def add_event(self, lines: Sequence[SheetLine]) -> Event:
        """It is hidden, and so counts nowhere, until the import is whole."""
        first = next((line for line in lines if line.setup and line.setup.event), lines[0])
        key = self.destinations.key(first.place)
        with _reported_at(first):
            if (
                first.setup and not self.destinations.events
            ):  # A league with no events has no table that this could change.
                save_checked(self.league, _only(first.setup.league, LEAGUE_SETTINGS), LEAGUE_SETTINGS)
            in_rounds = all(line.place.round for line in lines if line.ending is not Ending.ENTERED)
            matches = [line for line in lines if len(line.players) == 2]
            event = Event(
                season=self._season(first),
                name=first.place.event,
                date=min((line.date for line in matches or lines if line.date), default=self.league.today()),
                format=Event.Format.SWISS if in_rounds else Event.Format.OPEN,
                state=Event.State.FINISHED,
                **{name: getattr(self.league, name) for name in INHERITED},
            )
            settings = with_rules_read(_only(first.setup.event if first.setup else {}, EVENT_SETTINGS))
            if (format := FORMAT_SPECS.get(str(settings.get("format")))) and not format.for_people:
                settings |= {"format": Event.Format.OPEN, "counts_for_season": False}
            save_checked(event, settings | {"hidden": True}, EVENT_SETTINGS)
        self._note("event", [event])
        if not settings.get("hidden"):
            self._note("hidden", [event])
        self.destinations.events[key] = event
        return event

    def _season(self, first: SheetLine) -> Season:
        key = self.destinations.key(first.place)[0]
        if key not in self.destinations.seasons:
            self.destinations.seasons[key] = seasons.add_past(self.league, first.place.season)
            self._note("season", [self.destinations.seasons[key]])
        season = self.destinations.seasons[key]
        if first.setup and not season.events.exists():
            names = (*SEASON_SETTINGS, *LEAGUE_SETTINGS) if season.closed else SEASON_SETTINGS
            save_checked(season, _only(first.setup.league | first.setup.season, names), names)
        return season

    def add_rounds(self, event: Event, lines: Sequence[SheetLine]) -> Steps:
        if not event.has_rounds:
            return
        self.rounds |= {(event.pk, number): pk for number, pk in event.rounds.values_list("number", "pk")}
        wanted = {line.place.round: line for line in reversed(lines) if line.place.round}
        for numbers in batches([number for number in sorted(wanted) if (event.pk, number) not in self.rounds], 500):
            rounds = [Round(event=event, number=number, status=_status(wanted[number])) for number in numbers]
            self._note("round", Round.objects.bulk_create(rounds), event)
            self.rounds |= {(event.pk, round.number): round.pk for round in rounds}
            yield

    def enter(self, event: Event, lines: Sequence[SheetLine]) -> Steps:
        entered = set(event.entries.values_list("player", flat=True))
        for batch in batches(lines, 200):
            entries = []
            for line in batch:
                for seat, name in enumerate(line.players):
                    if (player := self.players[folded(name)]) not in entered:
                        entered.add(player)
                        entries.append(self._entry(event, player, line, seat))
            self._note("entry", Entry.objects.bulk_create(entries), event)
            yield

    def _entry(self, event: Event, player: int, line: SheetLine, seat: int) -> Entry:
        if not line.setup or seat >= len(line.setup.players):
            return Entry(event=event, player_id=player)
        said = line.setup.players[seat]
        stated = _only(said, ("seed", "withdrawn", "section", "drops", "starting_place", "placed_on"))
        entry = Entry(event=event, player_id=player, **stated)
        if event.season.closed:
            entry.guest = said.get("was_guest", said.get("guest"))
        with _reported_at(line):
            entry.clean_fields(exclude=["event", "player"])
        if type(division := said.get("division")) is int and 0 < division < event.season.divisions:
            divisions.adopt(event.season, {player: division})
        if player in self._newcomers and said.get("guest") is True:
            Player.objects.filter(pk=player).update(guest=True)
        return entry

    def _note(self, kind: str, rows: Sequence[Any], inside: Event | None = None) -> list[int]:
        """What is inside an event that the import made goes with that event, and needs no note."""
        ids = [row.pk for row in rows]
        if not (inside and inside.pk in self.record.created.get("event", ())):
            self.record.created.setdefault(kind, []).extend(ids)
        return ids


def _couples(lines: Sequence[SheetLine]) -> Iterator[tuple[str, list[str]]]:
    """Each name that is a pair's, with those of its partners."""
    for line in lines:
        for name, said in zip(line.players, line.setup.players if line.setup else [], strict=False):
            if (partners := said.get("partners")) is not None:
                with _reported_at(line):
                    if not isinstance(partners, list) or len(set(map(folded, partners))) != 2 or len(partners) != 2:
                        raise ValidationError(f"{name} must have two partners.")
                    yield folded(name), list(map(tidy, partners))


def _status(line: SheetLine) -> str:
    return Round.Status.SCHEDULED if line.setup and line.setup.match.get("scheduled") else Round.Status.OPEN


def _only(given: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


@contextmanager
def _reported_at(line: SheetLine) -> Iterator[None]:
    try:
        yield
    except (ValidationError, TypeError, AttributeError) as error:  # The last two: JSON of the wrong type.
        causes = " ".join(getattr(error, "messages", []))
        raise SheetError(Problem(f"the Upcard setup is not valid. {causes}".strip(), line.row)) from error
