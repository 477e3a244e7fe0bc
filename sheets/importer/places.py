"""Which seasons and events a sheet's matches go into, and what that does to the league."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from django.db.models import Min
from django.utils import timezone

from league.models import Event, League, Round
from sheets.event_labels import event_labels
from sheets.reader.exceptions import SheetError, quoted, rows_named, some
from sheets.reader.records import Line, Place, SheetMatch
from sheets.reader.values import MAX_NAME, folded

DEFAULT_EVENT, DEFAULT_ROUNDS = "Imported games", "Imported rounds"
MAX_EVENTS = 2_000
MOST_AT_ONCE = 200
"""So many matches can be stored in one transaction without holding anyone up."""
_STALE = datetime.timedelta(days=120)

Key = tuple[str, str]


class Places:
    def __init__(self, league: League) -> None:
        self.current = league.current_season()
        self.seasons = {folded(season.name): season for season in league.seasons.all()}
        self._labels = event_labels(Event.objects.filter(season__league=league).select_related("season"))
        self._by_id = {event.pk: event for event in self._labels}
        self.events = {(folded(event.season.name), folded(label)): event for event, label in self._labels.items()}
        scheduled = Round.objects.filter(event__season__league=league, status=Round.Status.SCHEDULED)
        self.first_unopened: dict[int, int] = dict(scheduled.order_by().values_list("event").annotate(Min("number")))

    def key(self, place: Place) -> Key:
        return folded(place.season or self.current.name), folded(place.event or DEFAULT_EVENT)

    def event(self, place: Place) -> Event | None:
        return self.events.get(self.key(place))

    def is_in(self, place: Place, event: int) -> bool:
        return folded(place.event) == folded(self._labels[self._by_id[event]])

    def assign(self, new: Sequence[SheetMatch], homes: Iterable[tuple[SheetMatch, int]]) -> list[SheetMatch]:
        """The new matches with an event each. `homes` are the sheet's other matches, with the events that hold them."""
        names: dict[object, tuple[str, str]] = {}
        for match, pk in homes:  # A sheet of rounds that has grown goes on in its own event.
            if match.first.place.round and not match.first.names_event:
                names[_group(match.first.place)] = self._by_id[pk].season.name, self._labels[self._by_id[pk]]
        sizes = Counter(_group(match.first.place) for match in new)
        placed = []
        for match in new:
            place = match.first.place
            if not place.event or place.night:
                if (group := _group(place)) not in names:
                    names[group] = place.season, self._name(place, sizes[group])
                place = place._replace(season=names[group][0], event=names[group][1])
                match = replace(match, first=replace(match.first, place=place))
            placed.append(match)
        return placed

    def _name(self, place: Place, size: int) -> str:
        name = place.event or (DEFAULT_ROUNDS if place.round else DEFAULT_EVENT)
        if place.night:
            name = f"{name[: MAX_NAME - 22]}, {place.night.day} {place.night:%b %Y}"
        elif not place.round and size <= MOST_AT_ONCE:
            return name  # A larger import gets an event of its own, which stays out of sight until it is whole.
        numbered = (name if n == 1 else f"{name} ({n})" for n in count(1))
        return next(free for free in numbered if not self.event(place._replace(event=free)))

    def night_of(self, line: Line) -> datetime.date:
        """A match that the sheet does not date is of its event's night, if that is one night."""
        event = self.event(line.place)
        is_a_night = event and not event.name.startswith(DEFAULT_EVENT)
        return line.date or (event.date if event and is_a_night else timezone.localdate())

    def next_current(self, matches: Sequence[SheetMatch]) -> str | None:
        """The season of the sheet that is to be the current one. Only a league with no events takes one."""
        lines: defaultdict[str, list[Line]] = defaultdict(list)
        for match in () if self.events else matches:
            lines[self.key(match.first.place)[0]].append(match.first)
        today = timezone.localdate()
        last = {key: max((line.date for line in own if line.date), default=today) for key, own in lines.items()}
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
        return None if today - last[newest] > _STALE or max(years, default=today.year) < today.year else newest

    def notes(self, matches: Sequence[SheetMatch]) -> list[str]:
        places = {self.key(match.first.place): match.first.place for match in matches}
        if len(places) > MAX_EVENTS:
            raise SheetError(f"A sheet can name at most {MAX_EVENTS:,} events.")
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

    def warnings(self, matches: Sequence[SheetMatch], amended: Iterable[int]) -> list[str]:
        places = {self.key(match.first.place): match.first.place for match in matches}
        named = {season: place.season or self.current.name for (season, _), place in places.items()}
        events = [*(self.events[key] for key in places if key in self.events), *map(self._by_id.__getitem__, amended)]
        seasons = [*(self.seasons[key] for key in named if key in self.seasons), *(event.season for event in events)]
        current = self.next_current(matches)
        if current == folded(self.current.name):
            current = None
        sentences = {
            "The current season becomes {}, as the league has no events yet.": [named[current]] if current else [],
            "Added as a past season: {}. The current season takes new games.": [
                name for key, name in named.items() if key not in self.seasons and key != current
            ],
            "This changes the table of a closed season: {}.": [season.name for season in seasons if season.closed],
            "This changes the results of a finished event: {}.": [
                event.name for event in events if event.finished and not event.name.startswith(DEFAULT_EVENT)
            ],
        }
        return [text.format(some(map(quoted, dict.fromkeys(names)))) for text, names in sentences.items() if names]


def _group(place: Place) -> object:
    return folded(place.season), folded(place.event), bool(place.round), place.night


def _has_rounds(event: Event | None) -> bool:
    return event is None or event.has_rounds
