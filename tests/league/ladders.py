"""Shortcuts for tests of challenge ladders."""

from league.draw import entries, manual_pairings
from tests.league.nights import named, win
from tests.league.stages import places


def start_with(event, *order):
    entries.set_starting_order(event, [named(event.league, name) for name in order])
    return event


def challenges(event, challenger, holder):
    return manual_pairings.start_match(event, named(event.league, challenger), named(event.league, holder))


def beats(event, winner, loser):
    win(fixture := challenges(event, winner, loser), winner)
    return fixture


def names(event):
    """Those who have a place, from the top."""
    return [name for rank, name in places(event) if rank]
