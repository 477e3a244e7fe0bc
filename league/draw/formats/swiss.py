"""Players on like scores meet, for as many rounds as there is time for."""

import random
from functools import partial

from league import apart
from league.draw import lineup, sections
from league.draw.algorithms import swiss
from league.draw.algorithms.knockout import round_count
from league.draw.algorithms.pairing import History, Pairing, Slots
from league.draw.formats import planned
from league.draw.formats.base import Format
from league.models import Event, Round
from league.standings import tables


class Swiss(Format):
    pairs_on_standings = True
    has_sections = True

    def match_count(self, players: int, event: Event | None = None) -> int:
        sizes = sections.even_sizes(players, event)
        return sum(size // 2 for size in sizes) * ((event and event.planned_rounds) or round_count(max(sizes)))

    def why_no_more(self, event: Event, last: Round | None) -> str:
        rounds = event.planned_rounds
        if rounds is None and event.league.of_bots:
            # Nobody is at a desk to say when it ends.
            rounds = round_count(max(sections.even_sizes(len(lineup.field(event)), event)))
        return planned.too_few(event) or planned.last_planned(last, rounds)

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        return [*sections.side_by_side(event, partial(self._pair_among, event))]

    def _pair_among(self, event: Event, players: list[int], played: History) -> list[list[Pairing]]:
        if played:
            present = set(players)
            rows = tables.sides_table(event)
            points = {row.player.pk: float(row.points) for row in rows if row.player.pk in present}
            return [swiss.pair(points, played, apart.pairs(event.league))]
        seeded = event.entries.filter(player__in=players, seed__isnull=False).count()
        order = players[:seeded] + random.sample(players[seeded:], len(players) - seeded)
        return [swiss.draw(order, apart.pairs(event.league))]
