"""Lay a bracket out for display: as sides, each with columns that hold a box of two lines for each match."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from league.draw.algorithms.knockout import Feed, Side, Spot
from league.draw.brackets import Bracket
from league.models import Fixture, Player, Round

_OF_MATCH = "over played_on ending points_0 points_1 games_0 games_1 length_kind length_count partnership"
_SHOWN = ["double_forfeit", *(f"match__{name}" for name in _OF_MATCH.split())]
_WHOLE = 64
"""A bracket of up to so many players is drawn whole. A larger one is drawn from its last 32."""


class BoxLine(NamedTuple):
    #: A player's name, or where one will come from, or why none does.
    words: str
    player: int | None = None
    address: str = ""
    seed: int | None = None
    score: int | None = None
    won: bool = False


class Box(NamedTuple):
    spot: Spot
    lines: list[BoxLine]
    #: The address of its match, if it has one.
    address: str = ""
    state: str = ""


@dataclass
class Column:
    stage: str
    number: int
    round: Round | None
    #: Each box is fed by two of the column before.
    merges: bool
    boxes: list[Box] = field(default_factory=list)


def spots(bracket: Bracket) -> dict[tuple[Side, int], list[Spot]]:
    """Group the tables that have been played, or may be, by side and round."""
    found: dict[tuple[Side, int], list[Spot]] = {}
    for spot, table in bracket.plan.items():
        if not (table.replay and bracket.is_decided(table.feeds[0].spot) and spot != bracket.last):
            found.setdefault((table.side, spot.round), []).append(spot)
    return {key: found[key] for side in Side for key in found if key[0] is side}


def players_at(bracket: Bracket, spot: Spot) -> list[int | None]:
    """Return the players who hold, or will take, a table's two seats."""
    if spot in bracket.ties or bracket.is_decided(spot):
        return [*bracket.seated(spot), None, None][:2]
    return [bracket.coming(feed) for feed in bracket.plan[spot].feeds]


def sides(bracket: Bracket, widest: int | None = None) -> dict[Side, list[Column]]:
    """Lay out the bracket from the round that has `widest` tables, and the losers' side from where its losers join."""
    widest = widest or (_WHOLE // 2 if len(bracket.seeds) <= _WHOLE else _WHOLE // 4)
    most = {Side.MAIN: widest, Side.LOSERS: widest // 2, Side.THIRD_PLACE: 1}
    columns = {key: column for key, column in spots(bracket).items() if len(column) <= most[key[0]]}
    shown = [spot for column in columns.values() for spot in column]
    ids = {spot: tie.fixture for spot in shown if (tie := bracket.ties.get(spot)) and tie.match}
    fixtures = Fixture.objects.select_related("match").only(*_SHOWN).in_bulk(ids.values())
    players = Player.objects.filter(pk__in={pk for spot in shown for pk in players_at(bracket, spot) if pk})
    lines = {
        each.pk: BoxLine(each.name, each.pk, each.get_absolute_url(), bracket.seeds[each.pk])
        for each in players.order_by()
    }
    drawn: dict[Side, list[Column]] = {}
    for (side, number), column in columns.items():
        before = drawn.setdefault(side, [])
        merges = bool(before) and len(before[-1].boxes) > len(column)
        boxes = [_box(bracket, spot, fixtures.get(ids.get(spot, 0)), lines) for spot in column]
        before.append(Column(bracket.plan[column[0]].stage, number, bracket.rounds.get(number), merges, boxes))
    return drawn


def _box(bracket: Bracket, spot: Spot, fixture: Fixture | None, named: Mapping[int, BoxLine]) -> Box:
    match, winner = fixture and fixture.match, bracket.out_of(Feed(spot))
    scores = match.score if match and match.played_on and not match.void else (None, None)
    lines = [
        named[pk]._replace(score=scores[seat], won=pk == winner) if pk else BoxLine(_why_empty(bracket, spot, seat))
        for seat, pk in enumerate(players_at(bracket, spot))
    ]
    if not (fixture and match):
        return Box(spot, lines)
    state = "both forfeit" if fixture.double_forfeit else "void" if match.void else "" if match.over else "playing"
    return Box(spot, lines, fixture.get_absolute_url(), state)


def _why_empty(bracket: Bracket, spot: Spot, seat: int) -> str:
    if spot in bracket.ties:
        return bracket.event.format_spec.no_opponent if spot.round > 1 else "bye"
    if bracket.is_decided(spot):
        return "" if seat else "nobody"
    table = bracket.plan[spot]
    if bracket.is_decided((feed := table.feeds[seat]).spot):
        return "nobody"
    if table.replay:
        return "only if" if feed.loser else "needed"
    return f"{'loser' if feed.loser else 'winner'} of {feed.spot.round}.{feed.spot.table}"
