"""Compute and store players' ratings. They are always computed from scratch, so a correction leaves no trace."""

from contextlib import suppress
from datetime import date, timedelta
from math import ceil

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from games.lengths import LengthKind
from games.models import Game
from league.models import Fixture, Forecast, League, Rating, Season
from league.standings import forecasts, rating_model
from league.standings.rating_model import Results

_HOLLYWOOD_GAMES = 1.3
"""Its three games share their hands, so together they say only as much as this many separate ones."""
_MOST_TRAIL_POINTS = 120
_LEASE = timedelta(minutes=2)
_BATCH = 25
"""Ratings stored at a time. Whoever is recording a hand waits for one batch, not for the whole league."""
_MATCHES_A_SECOND_OF_REST = 10_000
"""A worker keeps the lease of a large league for a while afterwards, or a club night would use a core all evening."""


def refresh_stale(leagues: QuerySet[League]) -> None:
    """Refresh each league whose ratings or forecast are out of date, unless another worker holds its lease."""
    free = Q(ratings_leased_until=None) | Q(ratings_leased_until__lt=timezone.now())
    foreseen = Exists(Forecast.objects.filter(season__league=OuterRef("pk"), revision=OuterRef("revision")))
    due = leagues.filter(free, Q(ratings_stale=True) | Q(~foreseen, kind=League.Kind.PEOPLE))
    for league in due:
        if due.filter(pk=league.pk).update(ratings_leased_until=timezone.now() + _LEASE):
            with suppress(League.DoesNotExist, Season.DoesNotExist):  # It has just been deleted.
                refresh(league, only_if_stale=True)


def refresh(league: League, *, only_if_stale: bool = False) -> None:
    """Work out the ratings, and from them the season's forecast."""
    league.refresh_from_db(fields=["revision", "ratings_stale"])
    matches = _rate(league) if league.ratings_stale or not only_if_stale else 0
    forecasts.refresh(league)
    rest = timedelta(seconds=matches // _MATCHES_A_SECOND_OF_REST if only_if_stale else 0)
    League.objects.filter(pk=league.pk).update(ratings_leased_until=timezone.now() + rest if rest else None)


def _rate(league: League) -> int:
    """Store the ratings, and return how many matches they rest on."""
    ratings = {rating.player_id: rating for rating in compute(league)}
    row = League.objects.filter(pk=league.pk)
    players = list(league.players.people().order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(players), _BATCH):
        with transaction.atomic():
            row.update(ratings_leased_until=timezone.now() + _LEASE)  # This takes the league's lock.
            batch = league.players.filter(pk__in=players[start : start + _BATCH])
            present = list(batch.order_by().values_list("pk", flat=True))
            Rating.objects.filter(player__in=present).delete()
            Rating.objects.bulk_create(ratings[player] for player in present if player in ratings)
    # If anything changed meanwhile, the league's timer has been set again.
    row.update(ratings_stale=~Q(revision=league.revision))
    return sum(rating.matches for rating in ratings.values()) // 2


def compute(league: League) -> list[Rating]:
    """Unsaved ratings from the league's matches in order of date."""
    ids, results = _results(league)
    if not ids:
        return []
    values, deviations = (column.ravel() for column in rating_model.estimate(results))
    seats, days = results.players.ravel(), results.day.repeat(2)
    ratings = []
    for player, own in zip(ids, np.split(seats.argsort(kind="stable"), np.bincount(seats).cumsum()), strict=False):
        each_day = own[np.diff(days[own], append=-1) != 0]
        # No more points than a chart can show, always ending with the newest.
        shown = each_day[:: -ceil(len(each_day) / _MOST_TRAIL_POINTS)][::-1]
        points = zip(days[shown].tolist(), values[shown].tolist(), deviations[shown].tolist(), strict=True)
        ratings.append(
            Rating(
                player_id=player,
                value=float(values[own[-1]]),
                deviation=float(deviations[own[-1]]),
                matches=len(own),
                trail=[(str(date.fromordinal(day)), round(value), round(doubt)) for day, value, doubt in points],
            )
        )
    return ratings


def _results(league: League) -> tuple[list[int], Results]:
    """Return the players' ids, and the matches with players numbered by that list. Forfeits are left out."""
    forfeited = Exists(Game.objects.filter(match=OuterRef("match"), ending=Game.Ending.FORFEIT))
    of_match = ["played_on", "games_0", "games_1", "game_count", "length_kind"]
    rows = (
        Fixture.objects.decided()
        .filter(~forfeited, event__season__league=league, event__hidden=False, home__partner_0=None)
        .order_by("match__played_on", "pk")
        .values_list("home", "away", *(f"match__{name}" for name in of_match))
    )
    places: dict[int, int] = {}
    players, evidence, shares, days = [], [], [], []
    for home, away, day, won, lost, count, kind in rows:
        games = max(count, won + lost, 1)  # Any that neither won were drawn.
        players.append((places.setdefault(home, len(places)), places.setdefault(away, len(places))))
        evidence.append(min(games, _HOLLYWOOD_GAMES) if kind == LengthKind.HOLLYWOOD else games)
        shares.append((games + won - lost) / (2 * games))
        days.append((day or date.min).toordinal())
    return list(places), Results(np.array(players), np.array(evidence, float), np.array(shares), np.array(days))
