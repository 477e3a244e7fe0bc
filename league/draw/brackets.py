"""A bracket as it is stored: fixtures that are fed by other fixtures' winners and losers.

A fixture's round and table are its spot in the plan. Nobody comes out of a table that is void or empty.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import F

from league.draw import seating
from league.draw.algorithms import knockout
from league.draw.algorithms.knockout import Feed, Plan, Spot
from league.draw.algorithms.pairing import Pairing
from league.models import Event, Fixture, Player
from league.standings.settling import settle


class Bracket:
    """An event's bracket, read in three queries."""

    def __init__(self, event: Event, plan: Callable[[int], Plan]) -> None:
        entries = event.entries.select_related("player").order_by(F("seed").asc(nulls_last=True), "pk")
        self.event = event
        self.entries = {entry.player_id: entry for entry in entries}
        self.plan = plan(sum(entry.seed is not None for entry in entries))
        self.rounds = {round.number: round for round in event.rounds.all()}
        self.fixtures: dict[Spot, Fixture] = {}
        for fixture in event.fixtures.select_related("match").order_by("round__number", "table"):
            if fixture.round_id and fixture.table:
                self._place(fixture)

    @property
    def depth(self) -> int:
        return max((spot.round for spot in self.plan), default=0)

    @property
    def stages(self) -> list[tuple[str, list[Fixture]]]:
        """The fixtures so far, under headings such as “Semi-finals”."""
        stages: dict[str, list[Fixture]] = {}
        for spot, fixture in self.fixtures.items():
            stages.setdefault(self.plan[spot].stage if spot in self.plan else str(fixture.round), []).append(fixture)
        return list(stages.items())

    @property
    def champion(self) -> Player | None:
        return self.out_of(Feed([*self.plan][-1])) if self.plan else None

    def is_decided(self, spot: Spot) -> bool:
        fixture = self.fixtures.get(spot)
        return spot.round in self.rounds and not (fixture and fixture.match and not fixture.match.over)

    def out_of(self, feed: Feed) -> Player | None:
        """Who comes out of a table, if that is known and anyone does."""
        fixture = self.fixtures.get(feed.spot)
        if fixture is None or not self.is_decided(feed.spot) or (fixture.match and fixture.match.void):
            return None
        table = seating.pairing(fixture)
        won = knockout.advances(table, fixture.winner.pk if fixture.winner else None, self._seeds)
        return next((self.entries[player].player for player in table.players if (player != won) == feed.loser), None)

    def pairings(self, round: int) -> list[knockout.Slot]:
        """A later round's tables. Someone who has withdrawn leaves an empty line."""
        feeds = [feed for spot, table in self.plan.items() if spot.round == round for feed in table.feeds]
        return knockout.next_round([self._present(self.out_of(feed)) for feed in feeds])

    def is_deserted(self, round: int) -> bool:
        feeds = (feed for spot, table in self.plan.items() if spot.round == round for feed in table.feeds)
        return all(self.is_decided(feed.spot) for feed in feeds) and not any(self.pairings(round))

    def misplacements(self) -> Iterator["Misplacement"]:
        for spot, table in self.plan.items():
            if spot.round in self.rounds:
                yield from filter(None, (self._misplacement(spot, feed) for feed in table.feeds))

    def mend(self) -> list[str]:
        """Seat whom the results call for wherever nothing has been played since, and say what is changed or amiss."""
        said, mended = [], False
        for place in self.misplacements():  # In order of play, so each sees what the ones before it did.
            said.append(str(place))
            if place.can_be_mended:
                self._reseat(place)
                mended = True
        if mended:
            settle(self.event)
        return said

    @cached_property
    def _seeds(self) -> list[int]:
        return list(self.entries)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {round.pk: number for number, round in self.rounds.items()}

    def _place(self, fixture: Fixture) -> None:
        spot = Spot(self._numbers[fixture.round_id or 0], fixture.table or 0)
        fixture.round, fixture.home = self.rounds[spot.round], self.entries[fixture.home_id].player
        fixture.away = self.entries[fixture.away_id].player if fixture.away_id else None
        self.fixtures[spot] = fixture

    def _present(self, player: Player | None) -> int | None:
        return player.pk if player and not self.entries[player.pk].withdrawn else None

    def _seated(self, spot: Spot) -> list[int]:
        return list(filter(None, seating.pairing(self.fixtures[spot]))) if spot in self.fixtures else []

    def _misplacement(self, spot: Spot, feed: Feed) -> "Misplacement | None":
        [other] = [each for each in self.plan[spot].feeds if each != feed]
        here, due, beside = self._seated(spot), self.out_of(feed), self.out_of(other)
        if due and due.pk in here:
            return None
        strays = [player for player in here if not (beside and player == beside.pk) and self._through(player, feed)]
        seated = self.entries[strays[0]].player if strays else None
        decided = self.is_decided(feed.spot)
        if seated is None and decided and not self._present(due):
            return None
        source = self.fixtures.get(feed.spot)
        return Misplacement(
            spot,
            feed,
            source=str(source) if source and source.match else f"Table {feed.spot.table} of round {feed.spot.round}",
            seated=seated,
            due=due if self._present(due) else None,
            decided=decided,
            overtaken=self._is_played_from(spot),
        )

    def _through(self, player: int, feed: Feed) -> bool:
        """Whether the player's way through the bracket leads to this feed, though a correction may have cut it."""
        earlier = self.plan[feed.spot].feeds
        return player in self._seated(feed.spot) or any(self._through(player, each) for each in earlier)

    def _is_played_from(self, spot: Spot) -> bool:
        """Whether the table has a score or, if it is a walkover or empty, the table that it feeds has."""
        if (fixture := self.fixtures.get(spot)) and fixture.match:
            return seating.has_result(fixture)
        onward = (each for each, table in self.plan.items() if any(feed.spot == spot for feed in table.feeds))
        return any(map(self._is_played_from, onward))

    def _reseat(self, place: "Misplacement") -> None:
        players = [player for player in self._seated(place.spot) if not (place.seated and player == place.seated.pk)]
        if place.due:
            players.insert(self.plan[place.spot].feeds.index(place.feed), place.due.pk)
        if old := self.fixtures.pop(place.spot, None):
            seating.clear(Fixture.objects.filter(pk=old.pk))
        if players:
            [new] = seating.seat(self.event, self.rounds[place.spot.round], {place.spot.table: Pairing(*players)})
            self._place(new)


@dataclass(frozen=True)
class Misplacement:
    """After a correction, a seat is not held by whom the table that feeds it sends."""

    spot: Spot
    feed: Feed
    source: str
    seated: Player | None
    due: Player | None
    decided: bool
    #: Play has gone on from the seat as it is.
    overtaken: bool

    @property
    def can_be_mended(self) -> bool:
        return self.decided and not self.overtaken

    def __str__(self) -> str:
        where = f"round {self.spot.round}"
        if not self.decided:
            waits = f"{self.seated} stays in {where}" if self.seated else f"Its seat in {where} is empty"
            return f"{self.source} is undecided again. {waits} until it is decided."
        if self.due is None:
            cause = f"Nobody goes on from {self.source}"
        else:
            cause = f"{self.due} now {'loses' if self.feed.loser else 'wins'} {self.source}"
        if self.overtaken:
            played = f"{self.seated} has already played in {where}" if self.seated else f"play has gone on past {where}"
            stays_out = f" and {self.due} does not go on" if self.due else ""
            return f"{cause}, but {played}. That match stands{stays_out}, unless you void it and play it again."
        if self.due is None:
            return f"{cause}, so {self.seated} leaves {where}. Whoever was to play them has a walkover."
        place = f"{self.seated}'s place" if self.seated else "the empty place"
        return f"{cause} and takes {place} in {where}."
