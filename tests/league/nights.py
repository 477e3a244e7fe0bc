"""Shortcuts for tests that run an event through the real write functions."""

from games.bulk import PlayedGame
from games.models import Game
from league import events, members
from league.draw import entries
from league.results import writes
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
    return round.fixtures.involving(named(round.event.league, name)).get()


def win(fixture, name, **options):
    totals = (100, 50) if fixture.home.name == name else (50, 100)
    if fixture.match.refereed:
        number = fixture.match.games.count() + 1
        game = Game(number=number, ending=Game.Ending.TOTALS, total_0=totals[0], total_1=totals[1])
        return writes.record_games(fixture, [PlayedGame(game)])
    return writes.record_totals(fixture, totals, by=None, **options)


def play_out(round):
    """Whoever is first in the alphabet wins."""
    for fixture in round.fixtures.in_play():
        win(fixture, min(player.name for player in fixture.players))
    return round


def points(event):
    return {row.player.name: row.points for row in tables.event_table(event)}
