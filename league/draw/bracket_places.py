"""Rank the players of a bracket. Each function maps a player's id to a key, of which the least is the best."""

from typing import NamedTuple

from league.draw.algorithms.knockout import Feed, Side, Spot
from league.draw.brackets import Bracket


class Place(NamedTuple):
    #: Minus the last round that the player is sure to reach.
    reach: int
    for_third: bool
    #: Among those who are sure of the same: negative for a winner or someone who is still in, and 0 once they are out.
    standing: int


def places(bracket: Bracket) -> dict[int, Place]:
    """Place each player as if they lost every match that they have still to play.

    Someone who has left is then out, and so is behind those who are sure of the same place but can still improve on it.
    """
    filled = _filled(bracket)
    return {player: _place(bracket, filled, player, spot) for player, spot in _latest_tables(bracket).items()}


def places_by_last_seat(bracket: Bracket) -> dict[int, tuple[int, int]]:
    """Place each player by the last seat that they held or are to take, for an event that is `ranked_by_last_seat`."""
    keys = {}
    for player, spot in _latest_tables(bracket).items():
        won = bracket.out_of(Feed(spot)) == player
        if bracket.plan[spot].side is Side.THIRD_PLACE:
            keys[player] = (-spot.round, 4 - won)
        elif (feed := Feed(spot, not won)) in bracket.onward and bracket.coming(feed) == player:
            to = bracket.onward[feed]
            keys[player] = (-to.round, 3 if bracket.plan[to].side is Side.THIRD_PLACE else 1)
        else:
            keys[player] = (-spot.round, 0 if won else 2 if bracket.is_decided(spot) else 1)
    return keys


def _latest_tables(bracket: Bracket) -> dict[int, Spot]:
    return {player: spot for spot in sorted(bracket.ties) if spot in bracket.plan for player in bracket.seated(spot)}


def _place(bracket: Bracket, filled: set[Feed], player: int, spot: Spot) -> Place:
    here, tie = bool(bracket.present(player)), bracket.ties[spot]
    if tie.in_play:
        return _losing_from(bracket, filled, spot, still_in=here)
    for feed in (Feed(spot), Feed(spot, loser=True)):
        if feed in bracket.onward and bracket.bound_for(feed) == player == bracket.holders.get(feed, player):
            still_in = here and not bracket.is_decided(bracket.onward[feed])
            return _losing_from(bracket, filled, _next_match(bracket, filled, feed), still_in=still_in)
    if tie.out[0] == player:
        return _at(bracket, spot, -1)
    if not (here or any(tie.out) or _leads_on(bracket, Feed(spot))):  # Whoever left a void final has lost it.
        return _at(bracket, spot, 1)
    return _losing_from(bracket, filled, spot, still_in=False)


def _losing_from(bracket: Bracket, filled: set[Feed], spot: Spot, *, still_in: bool) -> Place:
    """Return the place of a player who loses at this table, and at every one after it."""
    lives = 1
    while _leads_on(bracket, feed := Feed(spot, loser=True)):
        spot, lives = _next_match(bracket, filled, feed), lives + 1
    return _at(bracket, spot, -lives if still_in else 0)


def _next_match(bracket: Bracket, filled: set[Feed], feed: Feed) -> Spot:
    """Follow a feed, past any byes, to the first table that has an opponent."""
    spot = bracket.onward[feed]
    while filled.isdisjoint(set(bracket.plan[spot].feeds) - {feed}) and _leads_on(bracket, feed := Feed(spot)):
        spot = bracket.onward[feed]
    return spot


def _leads_on(bracket: Bracket, feed: Feed) -> bool:
    """Whether a feed leads to another stage. A final and its replay are one stage."""
    return feed in bracket.onward and not bracket.plan[bracket.onward[feed]].replay


def _at(bracket: Bracket, spot: Spot, standing: int) -> Place:
    table = bracket.plan[spot]
    return Place(-(table.feeds[0].spot if table.replay else spot).round, table.side is Side.THIRD_PLACE, standing)


def _filled(bracket: Bracket) -> set[Feed]:
    """Find the feeds that would bring a player if nobody had left. A bye has no loser, and a void table neither."""
    filled: set[Feed] = set()
    for spot, table in bracket.plan.items():
        tie = bracket.ties.get(spot)
        if not tie or tie.in_play or any(tie.out):
            players = max(len(bracket.seated(spot)), len(filled.intersection(table.feeds)))
            filled.update([Feed(spot), Feed(spot, loser=True)][:players])
    return filled
