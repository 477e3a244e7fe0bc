"""The seasons, events, rounds and entries that a sheet's matches go into."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from league.checking import save_checked
from league.draw.formats import FORMATS
from league.events import INHERITED
from league.models import Entry, Event, League, Player, Round, Season
from sheets.event_labels import event_labels
from sheets.reading.records import Ending, Line, Place, SheetMatch
from sheets.reading.refusals import Problem, SheetError, listed, quoted
from sheets.reading.setup import EVENT_SETTINGS, LEAGUE_SETTINGS, SEASON_SETTINGS
from sheets.reading.values import folded

DEFAULT_EVENT = "Imported games"
MAX_EVENTS = 2_000
Row = TypeVar("Row", bound=models.Model)


class Places:
    def __init__(self, league: League) -> None:
        self.league = league
        self.created: defaultdict[str, list[int]] = defaultdict(list)
        self.rounds: dict[tuple[int, int | None], Round] = {}
        self._current = folded(league.current_season().name)
        self._seasons = {folded(season.name): season for season in league.seasons.all()}
        labels = event_labels(Event.objects.filter(season__league=league).select_related("season"))
        self._events = {(folded(event.season.name), folded(label)): event for event, label in labels.items()}

    def event(self, place: Place) -> Event | None:
        return self._events.get(self._key(place))

    def notes(self, matches: Sequence[SheetMatch]) -> list[str]:
        places = {self._key(match.first.place): match.first.place for match in matches}
        if len(places) > MAX_EVENTS:
            raise SheetError(f"A sheet can name at most {MAX_EVENTS:,} events.")
        if not places:
            return []
        seasons = dict.fromkeys(quoted(p.season or self._seasons[self._current].name) for p in places.values())
        event = quoted(next(iter(places.values())).event or DEFAULT_EVENT)
        where = f"{len(places):,} events" if len(places) > 1 else f"the event {event}"
        return [f"The games go into {where}, in the season{'s' * (len(seasons) > 1)} {listed(seasons)}."]

    def prepare(self, matches: Sequence[SheetMatch], players: Mapping[str, Player]) -> list[Event]:
        """Create whatever is missing, and return every event that the matches go into."""
        by_event: defaultdict[tuple[str, str], list[Line]] = defaultdict(list)
        for match in matches:
            by_event[self._key(match.first.place)].append(match.first)
        for key, lines in by_event.items():
            if key not in self._events:
                self._events[key] = self._new_event(key[0], lines)
            self._add_rounds(self._events[key], lines)
            self._enter(self._events[key], lines, players)
        return [self._events[key] for key in by_event]

    def _key(self, place: Place) -> tuple[str, str]:
        return folded(place.season) or self._current, folded(place.event or DEFAULT_EVENT)

    def _new_event(self, season_key: str, lines: list[Line]) -> Event:
        first = next((line for line in lines if line.setup and line.setup.event), lines[0])
        dates = [line.date for line in lines if line.date] or [timezone.localdate()]
        if first.setup and not self._events:  # A league with no events has no table that this could change.
            self._save(self.league, first.setup.league, LEAGUE_SETTINGS, first)
        season = self._seasons.get(season_key) or Season(league=self.league, name=first.place.season)
        if not (season.pk and season.events.exists()):
            self._save(season, first.setup.season if first.setup else {}, SEASON_SETTINGS, first)
        self._seasons[season_key] = season
        in_rounds = all(line.place.round for line in lines if line.ending is not Ending.ENTERED)
        event = Event(
            season=season,
            name=first.place.event or DEFAULT_EVENT,
            date=min(dates),
            format=Event.Format.SWISS if in_rounds else Event.Format.OPEN,
            finished=True,
            **{name: getattr(self.league, name) for name in INHERITED},
        )
        settings = first.setup.event if first.setup else {}
        if (format := FORMATS.get(str(settings.get("format")))) and not format.for_people:
            settings = {**settings, "format": Event.Format.OPEN, "counts_for_season": False}
        return self._save(event, settings, EVENT_SETTINGS, first)

    def _add_rounds(self, event: Event, lines: list[Line]) -> None:
        if not event.has_rounds:
            return
        self.rounds |= {(event.pk, round.number): round for round in event.rounds.all()}
        for line in lines:
            if line.place.round and (event.pk, line.place.round) not in self.rounds:
                scheduled = line.setup and line.setup.match.get("scheduled")
                status = Round.Status.SCHEDULED if scheduled else Round.Status.OPEN
                round = Round(event=event, number=line.place.round, status=status)
                self.rounds[event.pk, line.place.round] = self._save(round, {}, (), line)

    def _enter(self, event: Event, lines: list[Line], players: Mapping[str, Player]) -> None:
        entered = set(event.entries.values_list("player", flat=True))
        plain = []
        for line in lines:
            for seat, name in enumerate(line.players):
                player = players[folded(name)]
                if player.pk in entered:
                    continue
                entered.add(player.pk)
                entry = Entry(event=event, player=player)
                if line.setup and seat < len(line.setup.players):
                    self._save(entry, line.setup.players[seat], ("seed", "withdrawn"), line)
                    if player.pk in self.created["player"]:
                        self._save(player, line.setup.players[seat], ("guest",), line)
                else:
                    plain.append(entry)
        self.created["entry"] += [entry.pk for entry in Entry.objects.bulk_create(plain)]

    def _save(self, row: Row, given: Mapping[str, Any], allowed: Collection[str], line: Line) -> Row:
        changes, new = {name: given[name] for name in allowed if name in given}, row.pk is None
        try:
            save_checked(row, changes, allowed)
        except (ValidationError, TypeError, AttributeError) as error:  # The last two: JSON of the wrong type.
            causes = " ".join(getattr(error, "messages", []))
            raise SheetError(Problem(f"the Upcard setup is not valid. {causes}".strip(), line.row)) from error
        if new:
            self.created[type(row).__name__.lower()].append(row.pk)
        return row
