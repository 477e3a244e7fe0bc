"""Formats whose matches are made one at a time."""

from league.draw.formats.base import Format


class OpenPlay(Format):
    """Any two members play when they like."""

    for_bots = False
    has_rounds = False
    players_start_matches = True


class Ladder(Format):
    """Bots are paired where their ranking is least sure."""

    for_people = False
    has_rounds = False
    pairs_itself = True
    in_season_table = False
    has_table = False
    template = None
