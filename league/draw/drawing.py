"""A bracket laid out to be shown: sides, each of columns, each of boxes with two lines."""

from dataclasses import dataclass, field

from league.draw.algorithms.knockout import Feed, Side, Spot
from league.draw.brackets import Bracket
from league.models import Fixture, Player, Round


@dataclass(frozen=True)
class Line:
    player: Player | None
    #: Where the player will come from, or why nobody does.
    words: str = ""
    seed: int | None = None
    score: int | None = None
    won: bool = False


@dataclass(frozen=True)
class Box:
    spot: Spot
    lines: list[Line]
    fixture: Fixture | None


@dataclass
class Column:
    stage: str
    number: int
    round: Round | None
    #: Each box is fed by two of the column before.
    merges: bool
    boxes: list[Box] = field(default_factory=list)


def sides(bracket: Bracket, widest: int | None = None) -> dict[Side, list[Column]]:
    """Columns of more than `widest` tables are left out."""
    spots: dict[tuple[Side, int], list[Spot]] = {}
    for spot, table in bracket.plan.items():
        if not (table.replay and bracket.is_decided(table.feeds[0].spot) and spot != bracket.last):
            spots.setdefault((table.side, spot.round), []).append(spot)
    drawn: dict[Side, list[Column]] = {}
    for (side, number), column in spots.items():
        if widest is None or len(column) <= widest:
            before = drawn.setdefault(side, [])
            merges = bool(before) and len(before[-1].boxes) > len(column)
            boxes = [Box(spot, _lines(bracket, spot), bracket.fixtures.get(spot)) for spot in column]
            before.append(Column(bracket.plan[column[0]].stage, number, bracket.rounds.get(number), merges, boxes))
    return {side: drawn[side] for side in Side if side in drawn}


def _lines(bracket: Bracket, spot: Spot) -> list[Line]:
    table, fixture = bracket.plan[spot], bracket.fixtures.get(spot)
    if fixture and fixture.match:
        match, winner = fixture.match, bracket.out_of(Feed(spot))
        scores = match.score if match.played_on and not match.void else (None, None)
        return [
            Line(player, seed=bracket.entries[player.pk].seed, score=score, won=player.pk == winner)
            for player, score in zip(fixture.players, scores, strict=True)
        ]
    if fixture:
        home = Line(fixture.home, seed=bracket.entries[fixture.home_id].seed, won=True)
        return [home, Line(None, fixture.no_opponent)]
    if spot.round <= bracket.paired:
        return [Line(None, "nobody"), Line(None)]
    return [_awaited(bracket, feed, table.replay) for feed in table.feeds]


def _awaited(bracket: Bracket, feed: Feed, replay: bool) -> Line:
    if player := bracket.coming(feed):
        return Line(bracket.player(player), seed=bracket.entries[player].seed)
    if bracket.is_decided(feed.spot):
        return Line(None, "nobody")
    if replay:
        return Line(None, "if the unbeaten" if feed.loser else "player loses")
    return Line(None, f"{'loser' if feed.loser else 'winner'} of {feed.spot.round}.{feed.spot.table}")
