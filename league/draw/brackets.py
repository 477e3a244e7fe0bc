"""A bracket as it is stored: fixtures that are fed by other fixtures' winners and losers.

A fixture's round and table are its spot in the plan. Nobody comes out of a table that is void or empty.
"""

from collections.abc import Callable
from functools import cached_property

from django.db.models import F

from league.draw import lineup, seating
from league.draw.algorithms import knockout
from league.draw.algorithms.knockout import Feed, Plan, Side, Spot
from league.models import Event, Fixture, Player


class Bracket:
    """An event's bracket, read in three queries. Players are given by id, except where they are to be shown."""

    def __init__(self, event: Event, plan: Callable[[int], Plan]) -> None:
        entries = lineup.sides(event).select_related("player").order_by(F("seed").asc(nulls_last=True), "pk")
        self.event = event
        self.entries = {entry.player_id: entry for entry in entries}
        self.plan = plan(sum(entry.seed is not None for entry in entries))
        #: The table that each winner and loser goes on to.
        self.onward = {feed: spot for spot, table in self.plan.items() for feed in table.feeds}
        self.rounds = {round.number: round for round in event.rounds.all()}
        self.fixtures: dict[Spot, Fixture] = {}
        for fixture in event.fixtures.select_related("match").order_by("round__number", "table"):
            if fixture.round_id and fixture.table:
                self.place(fixture)
        #: Who has the seat that each feed leads to. After a correction, that may not be whom it sends.
        self.holders = {feed: player for spot in self.fixtures for feed, player in self._arrivals(spot)}

    @property
    def depth(self) -> int:
        return max((spot.round for spot in self.plan), default=0)

    @property
    def paired(self) -> int:
        return max(self.rounds, default=0)

    @property
    def last(self) -> Spot | None:
        """The table that decides it, as far as is known."""
        if not self.plan:
            return None
        spot = next(reversed(self.plan))
        table = self.plan[spot]
        return table.feeds[0].spot if table.replay and spot not in self.fixtures and not self._is_due(spot) else spot

    @property
    def champion(self) -> Player | None:
        return self.player(self.out_of(Feed(self.last))) if self.last else None

    def player(self, pk: int | None) -> Player | None:
        return self.entries[pk].player if pk else None

    def seated(self, spot: Spot) -> list[int]:
        return list(filter(None, seating.pairing(self.fixtures[spot]))) if spot in self.fixtures else []

    def present(self, player: int | None) -> int | None:
        return player if player and not self.entries[player].withdrawn else None

    def is_decided(self, spot: Spot) -> bool:
        fixture = self.fixtures.get(spot)
        return spot.round <= self.paired and not (fixture and fixture.match and not fixture.match.over)

    def out_of(self, feed: Feed) -> int | None:
        """A table's winner or loser, if that is known and it has one."""
        fixture = self.fixtures.get(feed.spot)
        if fixture is None or not self.is_decided(feed.spot) or (fixture.match and fixture.match.void):
            return None
        table = seating.pairing(fixture)
        won = knockout.advances(table, fixture.winner.pk if fixture.winner else None, self._seeds)
        return next((player for player in table.players if (player != won) == feed.loser), None)

    def due(self, feed: Feed) -> int | None:
        """Whom the results send to the seat that a feed leads to."""
        return self.out_of(feed) if self._is_due(self.onward[feed]) else None

    def coming(self, feed: Feed) -> int | None:
        """Who takes a seat when it is paired. Someone who has withdrawn leaves it empty.

        A correction that came too late leaves one player of a table in the other's seat, so the other takes theirs.
        """
        player = self.due(feed)
        if player and player == self.holders.get(Feed(feed.spot, not feed.loser)):
            player = next((other for other in self.seated(feed.spot) if other != player), None)
        return self.present(player)

    def pairings(self, round: int) -> list[knockout.Slot]:
        """A later round's tables."""
        spots = sorted(spot for spot in self.plan if spot.round == round)
        return knockout.next_round([self.coming(feed) for spot in spots for feed in self.plan[spot].feeds])

    def is_deserted(self) -> bool:
        """Every match so far is over, and nobody is waiting for a later round."""
        waiting = [feed for feed, to in self.onward.items() if feed.spot.round <= self.paired < to.round]
        return all(self.is_decided(feed.spot) and not self.coming(feed) for feed in waiting)

    def progress(self) -> dict[int, tuple[int, int]]:
        """How far each player has got, as a key that sorts the furthest first."""
        reached = {player: spot for spot in sorted(self.fixtures) for player in self.seated(spot) if spot in self.plan}
        keys = {}
        for player, spot in reached.items():
            won = self.out_of(Feed(spot)) == player
            if self.plan[spot].side is Side.THIRD_PLACE:
                keys[player] = (-spot.round, 4 - won)
            elif (feed := Feed(spot, not won)) in self.onward and self.coming(feed) == player:
                to = self.onward[feed]
                keys[player] = (-to.round, 3 if self.plan[to].side is Side.THIRD_PLACE else 1)
            else:
                keys[player] = (-spot.round, 0 if won else 2 if self.is_decided(spot) else 1)
        return keys

    def place(self, fixture: Fixture) -> None:
        spot = Spot(self._numbers[fixture.round_id or 0], fixture.table or 0)
        fixture.round, fixture.home = self.rounds[spot.round], self.entries[fixture.home_id].player
        fixture.away = self.player(fixture.away_id)
        self.fixtures[spot] = fixture

    @cached_property
    def _seeds(self) -> list[int]:
        return list(self.entries)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {round.pk: number for number, round in self.rounds.items()}

    def _is_due(self, spot: Spot) -> bool:
        table = self.plan[spot]
        return not table.replay or self.out_of(table.feeds[0]) in self.seated(table.feeds[0].spot)[:1]

    def _arrivals(self, spot: Spot) -> list[tuple[Feed, int]]:
        """Two players sit in the order of their feeds. One alone came from the latest table at which they sat."""
        feeds, players = self.plan[spot].feeds if spot in self.plan else (), self.seated(spot)
        if len(players) == 1 and feeds:
            [alone] = players
            feeds = (max(feeds, key=lambda f: (alone in self.seated(f.spot), f.spot, self.out_of(f) == alone)),)
        return list(zip(feeds, players, strict=False))
