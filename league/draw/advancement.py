"""Advance the right players through a bracket after a result changes.

A match's winner and loser are moved together or not at all, and only if nothing has been played further on. That keeps
each player's path through the bracket unbroken. A table with no score is unpaired while it waits for an earlier one,
and paired again once that is decided, so that nobody is seated at two open tables.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from league import tallies
from league.draw import fixtures
from league.draw.algorithms.knockout import Feed, Spot
from league.draw.algorithms.pairing import Pairing
from league.draw.brackets import Bracket
from league.models import Fixture, Player


@dataclass(frozen=True)
class Misplacement:
    """A seat that is not held by the player whom the results send there. As a string, it explains itself."""

    spot: Spot
    feed: Feed
    source: str
    seated: Player | None
    due: Player | None
    decided: bool
    #: Describes later play that prevents the seat from being changed, if there is any.
    overtaken: str
    replay: bool
    #: The event has finished with matches cut short, which are not paired again until it is reopened.
    needs_reopening: bool

    @property
    def can_be_fixed(self) -> bool:
        return self.decided and not self.overtaken

    def __str__(self) -> str:
        where = f"round {self.spot.round}"
        if not self.decided:
            waits = f"{self.seated} stays in {where}" if self.seated else f"Its seat in {where} is empty"
            return f"{self.source} is undecided again. {waits} until it is decided."
        if self.due:
            cause = f"{self.due} now {'loses' if self.feed.loser else 'wins'} {self.source}"
        else:
            cause = f"{self.source} needs no replay" if self.replay else f"Nobody goes on from {self.source}"
        if self.overtaken:
            stays_out = f" and {self.due} does not go on" if self.due and not self.feed.loser else ""
            remedy = "reopen the event" if self.needs_reopening else "void it"
            stands = f"That match stands{stays_out}, unless you {remedy} and play it again."
            return f"{cause}, but {self.overtaken}. {stands}"
        if self.due is None:
            walkover = "" if self.replay else " Whoever was to play them has a walkover."
            return f"{cause}, so {self.seated} leaves {where}.{walkover}"
        place = f"{self.seated}'s place" if self.seated else "the empty place"
        return f"{cause} and takes {place} in {where}."


def misplacements(bracket: Bracket) -> list[Misplacement]:
    doubtful, played = bracket.doubtful(), cache(partial(_played_from, bracket))
    bracket.fetch_players(doubtful)
    return [place for spot in bracket.plan if spot in doubtful for place in _out_of(bracket, spot, played)]


def advance(bracket: Bracket) -> list[str]:
    """Reseat players as the results require, where nothing has been played since. Return a note on each seat."""
    said: list[str] = []
    doubtful, played = bracket.doubtful(), cache(partial(_played_from, bracket))
    bracket.fetch_players(doubtful)
    moved: set[Spot] = set()
    # In order of play, so each sees what the ones before it did.
    for spot in bracket.plan:
        if spot.round in bracket.rounds and (notes := _wait_or_fill(bracket, spot, played)):
            said += notes
            moved.add(spot)
        if spot in moved:
            _reseat(bracket, spot)
        for place in list(_out_of(bracket, spot, played)) if spot in doubtful or spot in moved else ():
            said.append(str(place))
            if place.can_be_fixed:
                _hold(bracket, place.feed, place.due.pk if place.due else None)
                moved.add(place.spot)
    if moved:
        tallies.recompute(bracket.event)
    return said


def _wait_or_fill(bracket: Bracket, spot: Spot, played: Callable[[], dict[Spot, int]]) -> list[str]:
    """Take the seats from a table that has to wait, or give them to an empty one that need not. Say what was done."""
    feeds, earlier = bracket.plan[spot].feeds, bracket.waits_for(spot)
    if spot in bracket.ties:
        if not earlier or spot in played():
            return []
        for feed in feeds:
            _hold(bracket, feed, None)
        return [f"Table {spot.table} of round {spot.round} is unpaired until {_name(bracket, earlier)} is decided."]
    coming = {feed: player for feed in feeds if (player := bracket.coming(feed))}
    if earlier or not coming or spot in played():
        return []
    bracket.holders.update(coming)
    names = [str(bracket.player(player)) for player in coming.values()]
    seated = f"{' v '.join(names)} is paired" if len(names) == 2 else f"{names[0]} has a walkover"
    return [f"{seated} in round {spot.round}."]


def _hold(bracket: Bracket, feed: Feed, player: int | None) -> None:
    if player:
        bracket.holders[feed] = player
    else:
        bracket.holders.pop(feed, None)


def _played_from(bracket: Bracket) -> dict[Spot, int]:
    """Map each table that has a score, or leads to one, to the first round in which that score is."""
    played: dict[Spot, int] = {}
    for spot, table in reversed(bracket.plan.items()):
        if (tie := bracket.ties.get(spot)) and (tie.has_result or tie.fixture in bracket.cut_short):
            played[spot] = spot.round
        for feed in table.feeds if spot in played else ():
            played[feed.spot] = min(played[spot], played.get(feed.spot, played[spot]))
    return played


def _out_of(bracket: Bracket, source: Spot, played: Callable[[], dict[Spot, int]]) -> Iterator[Misplacement]:
    """Yield the misplacements among the seats that one table feeds."""
    decided, wrong = bracket.is_decided(source), {}
    for feed in (Feed(source), Feed(source, loser=True)):
        if (spot := bracket.onward.get(feed)) and spot.round in bracket.rounds:
            holder, due = bracket.holders.get(feed), bracket.due(feed)
            if decided and holder in (due, bracket.present(due)):
                continue
            # A table that is waiting or empty has nobody to misplace, unless play has gone on from it.
            if (decided and spot in bracket.ties) or spot in played():
                wrong[feed] = spot
    overtaken = ""
    for feed, spot in wrong.items():
        if spot in played() and not overtaken:
            holder_played = played()[spot] == spot.round and bracket.player(bracket.holders.get(feed))
            how = f"{holder_played} has already played in" if holder_played else "play has gone on past"
            overtaken = f"{how} round {spot.round}"
    for feed, spot in wrong.items():
        holder = bracket.holders.get(feed)
        yield Misplacement(
            spot,
            feed,
            source=_name(bracket, source),
            seated=bracket.player(holder),
            due=bracket.player(bracket.present(bracket.due(feed))),
            decided=decided,
            overtaken=overtaken,
            replay=bracket.plan[spot].replay,
            needs_reopening=bool(bracket.cut_short),
        )


def _name(bracket: Bracket, spot: Spot) -> str:
    if len(players := bracket.seated(spot)) == 2:
        return " v ".join(str(bracket.player(player)) for player in players)
    return f"Table {spot.table} of round {spot.round}"


def _reseat(bracket: Bracket, spot: Spot) -> None:
    if old := bracket.ties.pop(spot, None):
        fixtures.clear(Fixture.objects.filter(pk=old.fixture))
    if players := [bracket.holders[feed] for feed in bracket.plan[spot].feeds if feed in bracket.holders]:
        [new] = fixtures.seat(bracket.event, bracket.rounds[spot.round], {spot.table: Pairing(*players)})
        bracket.read(Fixture.objects.filter(pk=new.pk))
    elif bracket.plan[spot].replay:
        bracket.rounds.pop(spot.round).delete()
