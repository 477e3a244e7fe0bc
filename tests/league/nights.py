"""Shortcuts for tests that run an event through the real write functions."""

from league import events, members
from league.draw import entries
from league.scoring import results
from league.standings import tables

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida"]


def night(league, size, format="swiss", **settings):
    """An event with the first `size` names entered, seeded in that order."""
    members.add_players(league, NAMES)
    event = events.create_event(league, "Night", format=format, **settings)
    entries.seed(event, [named(league, name) for name in NAMES[:size]])
    return event


def named(league, name):
    return league.players.get(name=name)


def seating(round):
    fixtures = round.fixtures.order_by("table")
    return [tuple(player.name for player in (f.home, f.away) if player) for f in fixtures]


def table_of(round, name):
    return round.fixtures.of(named(round.event.league, name)).get()


def win(fixture, name, **options):
    results.record_totals(fixture, (100, 50) if fixture.home.name == name else (50, 100), by=None, **options)


def play_out(round):
    """Whoever is first in the alphabet wins."""
    for fixture in round.fixtures.in_play():
        win(fixture, min(player.name for player in fixture.players))
    return round


def points(event):
    return {row.player.name: row.points for row in tables.event_table(event)}
