"""Forecasts from the ratings: each player's chance of winning a pairing, and of a seat in the season's play-off."""

from collections import defaultdict
from decimal import Decimal
from statistics import fmean, pstdev

import numpy as np
from django.db import transaction
from django.db.models import Count, F, Q
from django.db.models.functions import Abs
from django.utils.functional import cached_property

from games.lengths import Length
from league.draw.formats import get_format
from league.models import Entry, Fixture, Forecast, League, Player, Round, Season
from league.models.events import TALLY_FIELDS
from league.standings import tables
from league.standings.rating_model import START, USUAL_SPREAD, Floats, match_chance
from league.standings.simulation import RemainingEvent, SeasonSimulation
from league.tiebreaks import Record

_USUAL_ROUNDS, _USUAL_MARGINS = 3, [40, 160]
"""What a season is taken to be like until it has results."""
_MARGINS_READ = 1000


def pairing_chances(fixture: Fixture) -> tuple[int, int] | None:
    """Each seat's chance of winning, in percent, before the match has begun. Read the fixture `for_display`."""
    match = fixture.match
    if match is None or match.played_on or match.over:
        return None
    ratings = [getattr(player, "rating", None) for player in fixture.players]
    if not any(ratings):
        return None
    home, away = ((rating.value, rating.deviation) if rating else (START, USUAL_SPREAD) for rating in ratings)
    chance = match_chance(home[0] - away[0], home[1] ** 2 + away[1] ** 2, _games(match.length))
    percent = min(max(round(100 * chance), 1), 99)
    return percent, 100 - percent


def refresh(league: League) -> None:
    """Store the current season's forecast, as of `league.revision`."""
    season = league.current_season()
    events_left, chances = _SeasonArrays(season).forecast(season.playoff_seats) if season.playoff_seats else (0, {})
    with transaction.atomic():
        League.objects.filter(pk=league.pk).update(revision=F("revision"))  # Lock it without a new revision.
        Forecast.objects.filter(season__league=league).delete()
        if league.seasons.filter(pk=season.pk).exists():
            Forecast.objects.create(season=season, revision=league.revision, events_left=events_left, chances=chances)


def keep_valid(league: League) -> None:
    """Keep the stored forecast valid across the change that holds the lock, because that change does not affect it."""
    valid_before = Forecast.objects.filter(season__league=league, revision=F("season__league__revision") - 1)
    valid_before.update(revision=F("revision") + 1)


def stored(season: Season) -> Forecast | None:
    """Return the season's stored forecast, or None if it has no chances to show."""
    if season.closed or not season.playoff_seats:
        return None
    forecast = Forecast.objects.filter(season=season).first()
    return forecast if forecast and forecast.chances else None


def _games(length: Length) -> int:
    """Count a match's games for a forecast. Hollywood counts as one, because its three games share their hands."""
    return 1 if length.hollywood else length.most_games


class _SeasonArrays:
    """A season as arrays, with a row for each player who has been entered and a column for each counted event."""

    def __init__(self, season: Season) -> None:
        self.season = season
        self.events = list(tables.counted_events(season).annotate(paired=Count("rounds")).order_by("date", "pk"))
        self.columns = {event.pk: column for column, event in enumerate(self.events)}
        self.worth = [tables.worth_in(season, event) for event in self.events]
        if season.method == Season.Method.AVERAGE:
            self.worth = [worth._replace(bye=Decimal()) for worth in self.worth]
        entries = Entry.objects.filter(event__in=self.events).values_list("player", "event", "withdrawn", *TALLY_FIELDS)
        self.rows = {player: row for row, player in enumerate(sorted({entry[0] for entry in entries}))}
        shape = len(self.rows), len(self.events)
        self.scores, self.played, self.present = np.full(shape, np.nan), np.zeros(shape, int), np.zeros(shape)
        for player, event, withdrawn, *tally in entries:
            cell, record = (self.rows[player], self.columns[event]), Record(*tally)
            self.present[cell], self.played[cell] = not withdrawn, record.played
            if record.played or record.byes:
                self.scores[cell] = self.worth[cell[1]].earned(record)

    def forecast(self, seats: int) -> tuple[int, dict[int, float]]:
        """Return the number of events left and each contender's chance. Both are empty if nothing can be forecast."""
        if any(event.partners for event in self.events):  # Ratings say nothing of a match with partners.
            return 0, {}
        members = Player.objects.filter(league=self.season.league_id, guest=False, active=True).order_by()
        if self.season.divisions > 1:  # The play-off is cut from the top.
            members = members.filter(placements__season=self.season, placements__division=1)
        rated = members.values_list("pk", "rating__value", "rating__deviation")
        contenders = {pk: (value or START, doubt or USUAL_SPREAD) for pk, value, doubt in rated if pk in self.rows}
        if len(contenders) <= seats:
            return 0, {}
        running = self._running()
        ahead = [*running.values(), *self._planned()]
        if not ahead:
            return 0, {}
        ratings, deviations = np.array([contenders.get(pk, (START, USUAL_SPREAD)) for pk in self.rows]).T
        chances = SeasonSimulation(
            ratings,
            deviations,
            eligible=np.array([pk in contenders for pk in self.rows]),
            scores=np.delete(self.scores, list(running), axis=1),
            played=self.played.sum(axis=1),
            ahead=ahead,
            best=self.season.best_events if self.season.method == Season.Method.BEST else None,
            minimum=self.season.minimum_matches if self.season.method == Season.Method.AVERAGE else None,
        ).chances(seats)
        return len(ahead), {pk: round(float(chances[self.rows[pk]]), 4) for pk in contenders}

    def _running(self) -> dict[int, RemainingEvent]:
        """Return the events that have something left to play, by column."""
        waiting, banked = defaultdict(list), self.scores.copy()
        unscored = Fixture.objects.filter(event__in=self.events, absent=False, round__isnull=False).waiting_byes()
        to_come = Q(match__over=False) | Q(away=None, round__status=Round.Status.SCHEDULED) | Q(pk__in=unscored)
        fixtures = Fixture.objects.filter(to_come, event__in=self.events).exclude(round__status=Round.Status.FINISHED)
        for event, home, away in fixtures.order_by("pk").values_list("event", "home", "away"):
            column = self.columns[event]
            if away is None and home in self.rows:
                cell = self.rows[home], column
                banked[cell] = np.nan_to_num(banked[cell]) + float(self.worth[column].earned(Record(byes=1)))
            elif home in self.rows and away in self.rows:  # Unless they were entered a moment ago.
                waiting[column].append((self.rows[home], self.rows[away]))
        running = {}
        for column in self.columns.values():
            rounds, turnout = self._unpaired(column)
            if rounds or waiting[column]:
                running[column] = self._ahead(column, banked[:, column], waiting[column], rounds, turnout)
        return running

    def _planned(self) -> list[RemainingEvent]:
        """Return the events that are planned but not set up, each modelled on the last one that is."""
        event = self._ahead(-1, np.full(len(self.rows), np.nan), [], self._usual_rounds, self._turnout)
        return [event] * ((self.season.planned_events or 0) - len(self.events))

    def _unpaired(self, column: int) -> tuple[int, Floats]:
        """How many more rounds an event will pair, and the chance that each player is in them."""
        event, present = self.events[column], self.present[:, column]
        field = int(present.sum())
        if event.finished or (event.paired and (field < 2 or event.format_spec.schedules_ahead)):
            return 0, present
        if field < 2:
            return event.planned_rounds or self._usual_rounds, self._turnout
        return max(get_format(event).match_count(field, event) // (field // 2) - event.paired, 0), present

    def _ahead(
        self, column: int, banked: Floats, paired: list[tuple[int, int]], rounds: int, turnout: Floats
    ) -> RemainingEvent:
        win, loss, scatter = self._margin if self.season.net_points else (float(self.worth[column].win), 0, 0)
        seats = np.array(paired, int).reshape(-1, 2)
        return RemainingEvent(banked, seats, rounds, turnout, _games(self.events[column].length), win, loss, scatter)

    @cached_property
    def _turnout(self) -> Floats:
        """Each player's rate of attendance, shrunk a little towards the average."""
        came = self.played[:, self.played.any(axis=0)] > 0
        turnout: Floats = (came.sum(axis=1) + (came.mean() if came.size else 1)) / (came.shape[1] + 1)
        return turnout

    @cached_property
    def _usual_rounds(self) -> int:
        whole = self.played[:, [event.finished for event in self.events]]
        return round(whole[whole > 0].mean()) if whole.any() else self.events[-1].planned_rounds or _USUAL_ROUNDS

    @cached_property
    def _margin(self) -> tuple[float, float, float]:
        """In net points: what a win and a loss are worth, and how much that varies."""
        latest = Fixture.objects.filter(event__in=self.events).decided().order_by("-pk")
        margins = [
            *_USUAL_MARGINS,
            *latest.values_list(Abs(F("match__points_0") - F("match__points_1")), flat=True)[:_MARGINS_READ],
        ]
        return fmean(margins), -fmean(margins), pstdev(margins)
