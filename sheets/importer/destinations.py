"""Choose the season and event for each of a sheet's matches, and say what that does to the league."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from django.db.models import Min

from league.models import Event, League, Round, Season
from sheets.event_labels import event_labels
from sheets.reader.exceptions import SheetError, quoted, rows_named, some
from sheets.reader.records import Destination, SheetLine, SheetMatch
from sheets.reader.values import MAX_NAME, folded

DEFAULT_EVENT, DEFAULT_ROUNDS = "Imported games", "Imported rounds"
MAX_EVENTS = 2_000
BATCH_MATCHES = 200
"""So many matches can be stored in one transaction without holding anyone up."""
_STALE = datetime.timedelta(days=120)

EventKey = tuple[str, str]
"""The folded names of a season and of an event in it."""


class Destinations:
    """A league's seasons and events, by the names that a sheet gives them."""

    def __init__(self, league: League) -> None:
        self.current, self.today = league.current_season(), league.today()
        self.seasons = {folded(season.name): season for season in league.seasons.all()}
        self.labels = event_labels(Event.objects.filter(season__league=league).select_related("season"))
        self.by_id = {event.pk: event for event in self.labels}
        self.events = {(folded(event.season.name), folded(label)): event for event, label in self.labels.items()}
        scheduled = Round.objects.filter(event__season__league=league, status=Round.Status.SCHEDULED)
        self.first_unopened: dict[int, int] = dict(scheduled.order_by().values_list("event").annotate(Min("number")))

    def key(self, place: Destination) -> EventKey:
        return folded(place.season or self.current.name), folded(place.event or DEFAULT_EVENT)

    def event(self, place: Destination) -> Event | None:
        return self.events.get(self.key(place))

    def assign(
        self, matches: Sequence[tuple[SheetMatch, int | None]], known: Iterable[tuple[Destination, int]]
    ) -> None:
        """Give each match an event.

        With each comes the event of the fixture that it replaces, if any. `known` has the sheet's other matches'
        places, with the events that hold them.
        """
        homes: dict[object, tuple[str, str]] = {}
        for place, pk in [*((match.first.place, pk) for match, pk in matches if pk), *known]:
            # A sheet of rounds that has grown goes on in its own event.
            if place.round and self._suits(place, self.by_id[pk]):
                homes[_group(place)] = self._names(pk)
        sizes = Counter(_group(match.first.place) for match, _ in matches)
        for match, replaced in matches:
            place = match.first.place
            if replaced and not place.round and self._suits(place, self.by_id[replaced]):
                season, event = self._names(replaced)
            elif place.event and not place.night and not (replaced and _group(place) in homes):
                continue
            else:
                if (group := _group(place)) not in homes:
                    homes[group] = place.season, self._name(place, sizes[group])
                season, event = homes[group]
            match.first = replace(match.first, place=place._replace(season=season, event=event, night=None))

    def _names(self, pk: int) -> tuple[str, str]:
        return self.by_id[pk].season.name, self.labels[self.by_id[pk]]

    def _suits(self, place: Destination, event: Event) -> bool:
        """Whether nothing that a sheet says of a match rules this event out."""
        if bool(place.round) != event.has_rounds or folded(place.season) not in ("", folded(event.season.name)):
            return False
        return place.night == event.date if place.night else folded(place.event) in ("", folded(self.labels[event]))

    def _name(self, place: Destination, size: int) -> str:
        name = place.event or (DEFAULT_ROUNDS if place.round else DEFAULT_EVENT)
        if place.night:
            name = f"{name[: MAX_NAME - 22]}, {place.night.day} {place.night:%b %Y}"
        elif not place.round and size <= BATCH_MATCHES:
            return name  # A larger import gets an event of its own, which stays out of sight until it is whole.
        numbered = (name if n == 1 else f"{name} ({n})" for n in count(1))
        return next(free for free in numbered if not self.event(place._replace(event=free)))

    def night_of(self, line: SheetLine) -> datetime.date:
        """Date a match by its row, or else by its event if that is a single night, or else today."""
        event = self.event(line.place)
        is_a_night = event and not event.name.startswith(DEFAULT_EVENT)
        return line.date or (event.date if event and is_a_night else self.today)

    def next_current(self, matches: Sequence[SheetMatch]) -> str | None:
        """The season of the sheet that is to be the current one. Only a league with no events takes one."""
        lines: defaultdict[str, list[SheetLine]] = defaultdict(list)
        for match in () if self.events else matches:
            lines[self.key(match.first.place)[0]].append(match.first)
        last = {key: max((line.date for line in own if line.date), default=self.today) for key, own in lines.items()}
        setups = {
            key: line.setup.season for key, own in lines.items() for line in own if line.setup and line.setup.season
        }
        open_seasons = [key for key in lines if not setups.get(key, {}).get("closed")]
        if len(setups) > 1:  # A whole league's export goes on where that league was.
            return open_seasons[-1] if open_seasons else None
        if folded(self.current.name) in lines or not open_seasons:
            return None
        newest = max(reversed(open_seasons), key=last.__getitem__)
        years = [int(year) for year in re.findall(r"(?:19|20)\d\d", newest)]
        return (
            None
            if self.today - last[newest] > _STALE or max(years, default=self.today.year) < self.today.year
            else newest
        )

    def notes(self, matches: Sequence[SheetMatch]) -> list[str]:
        places = {self.key(match.first.place): match.first.place for match in matches}
        if len(places) > MAX_EVENTS:
            raise SheetError(f"A sheet can name at most {MAX_EVENTS:,} events.")
        if cancelled := [event.name for event in map(self.events.get, places) if event and event.cancelled]:
            raise SheetError(f"The event {quoted(cancelled[0])} is cancelled. Reopen it, or name another in the sheet.")
        if not places:
            return []
        seasons = dict.fromkeys(quoted(place.season or self.current.name) for place in places.values())
        event = quoted(next(iter(places.values())).event)
        where = f"{len(places):,} events" if len(places) > 1 else f"the event {event}"
        notes = [f"The games go into {where}, in the season{'s' * (len(seasons) > 1)} {some(seasons)}."]
        if undated := [match.first.row for match in matches if match.games and not match.first.date]:
            notes.append(f"With no date, a game gets its event's, or else today's: {rows_named(undated)}.")
        if lost := [m.first.row for m in matches if m.first.place.round and not _has_rounds(self.event(m.first.place))]:
            notes.append(f"The round is not used, as the event is open play: {rows_named(lost)}.")
        return notes

    def reached(self, matches: Sequence[SheetMatch], losing: Iterable[int]) -> tuple[list[Event], list[Season]]:
        """List the stored events and seasons that change. The default event is left out, as it is meant to grow."""
        keys = dict.fromkeys(self.key(match.first.place) for match in matches)
        events = [*(self.events[key] for key in keys if key in self.events), *map(self.by_id.__getitem__, losing)]
        seasons = [*(self.seasons[key] for key, _ in keys if key in self.seasons), *(event.season for event in events)]
        return [event for event in events if not event.name.startswith(DEFAULT_EVENT)], seasons

    def warnings(self, matches: Sequence[SheetMatch], losing: Iterable[int]) -> list[str]:
        """`losing` are the events from which fixtures are removed."""
        places = {self.key(match.first.place): match.first.place for match in matches}
        named = {season: place.season or self.current.name for (season, _), place in places.items()}
        events, seasons = self.reached(matches, losing)
        current = self.next_current(matches)
        if current == folded(self.current.name):
            current = None
        sentences = {
            "The current season becomes {}, as the league has no events yet.": [named[current]] if current else [],
            "Added as a past season: {}. The current season takes new games.": [
                name for key, name in named.items() if key not in self.seasons and key != current
            ],
            "This changes the table of a closed season: {}.": [season.name for season in seasons if season.closed],
            "This changes the results of a finished event: {}.": [event.name for event in events if event.finished],
        }
        return [text.format(some(map(quoted, dict.fromkeys(names)))) for text, names in sentences.items() if names]


def _group(place: Destination) -> object:
    return folded(place.season), folded(place.event), bool(place.round), place.night


def _has_rounds(event: Event | None) -> bool:
    return event is None or event.has_rounds
