"""Players' ratings. They are only ever worked out from scratch, so no correction can leave a trace."""

import time
from collections import Counter, defaultdict
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from openskill.models import PlackettLuce, PlackettLuceRating

from games.models import Game
from league.models import Fixture, League, Rating

START = 1500.0
_DEVIATION = 350.0
# openskill's own proportions, on the scale that players know from chess.
_MODEL = PlackettLuce(mu=START, sigma=_DEVIATION, beta=_DEVIATION / 2, tau=_DEVIATION / 100)
_RANKS = {0: (0, 1), 1: (1, 0), None: (0, 0)}
_MOST_TRAIL_POINTS = 120
_LEASE = timedelta(minutes=2)
_BATCH = 25
"""Ratings stored at a time. Whoever is recording a hand waits for one batch, not for the whole league."""


def refresh_stale() -> None:
    """Rate every league whose results have changed, unless another worker is at it."""
    free = Q(ratings_leased_until=None) | Q(ratings_leased_until__lt=timezone.now())
    due = League.objects.filter(free, ratings_stale=True)
    for league in due:
        if due.filter(pk=league.pk).update(ratings_leased_until=timezone.now() + _LEASE):
            refresh(league)


def refresh(league: League) -> None:
    league.refresh_from_db(fields=["revision"])
    ratings = {rating.player_id: rating for rating in compute(league)}
    row = League.objects.filter(pk=league.pk)
    players = list(league.players.values_list("pk", flat=True))
    for start in range(0, len(players), _BATCH):
        with transaction.atomic():
            row.update(ratings_leased_until=timezone.now() + _LEASE)  # This takes the league's lock.
            present = list(league.players.filter(pk__in=players[start : start + _BATCH]).values_list("pk", flat=True))
            Rating.objects.filter(player__in=present).delete()
            Rating.objects.bulk_create(ratings[player] for player in present if player in ratings)
        time.sleep(0.01)  # SQLite's writers do not queue, but try again. This gives them a gap to find.
    # If anything changed meanwhile, the next sweep rates it again.
    row.update(ratings_stale=~Q(revision=league.revision), ratings_leased_until=None)


def compute(league: League) -> list[Rating]:
    """Unsaved ratings from the league's matches in order of date. A forfeit says nothing about skill."""
    forfeited = Exists(Game.objects.filter(match=OuterRef("match"), ending=Game.Ending.FORFEIT))
    results = (
        Fixture.objects.decided()
        .filter(~forfeited, event__season__league=league, event__hidden=False)
        .order_by("match__played_on", "pk")
        .values_list("home", "away", "match__winner", "match__played_on")
    )
    skills: defaultdict[int, PlackettLuceRating] = defaultdict(_MODEL.rating)
    trails: defaultdict[int, dict[date, tuple[float, float]]] = defaultdict(dict)
    matches: Counter[int] = Counter()
    for home, away, winner, day in results:
        teams = _MODEL.rate([[skills[home]], [skills[away]]], ranks=list(_RANKS[winner]))
        for player, (skill,) in zip((home, away), teams, strict=True):
            skills[player] = skill
            trails[player][day or date.min] = skill.mu, skill.sigma
            matches[player] += 1
    return [
        Rating(
            player_id=player,
            value=skill.mu,
            deviation=skill.sigma,
            matches=matches[player],
            trail=_thinned(trails[player]),
        )
        for player, skill in skills.items()
    ]


def _thinned(trail: dict[date, tuple[float, float]]) -> list[tuple[str, int, int]]:
    """No more points than a chart can show, always ending with the newest."""
    days = list(trail.items())
    step = -(-len(days) // _MOST_TRAIL_POINTS)
    return [(str(day), round(value), round(deviation)) for day, (value, deviation) in days[::-step][::-1]]
