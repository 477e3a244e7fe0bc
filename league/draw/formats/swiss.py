"""Players on like scores meet, for as many rounds as there is time for."""

import random

from league import apart
from league.draw import lineup
from league.draw.algorithms import swiss
from league.draw.algorithms.knockout import round_count
from league.draw.formats import planned
from league.draw.formats.base import Format, Slots
from league.models import Event, Round
from league.standings import tables


class Swiss(Format):
    pairs_on_standings = True

    def match_count(self, players: int, event: Event | None = None) -> int:
        return players // 2 * ((event and event.planned_rounds) or round_count(players))

    def why_no_more(self, event: Event, last: Round | None) -> str:
        rounds = event.planned_rounds
        if rounds is None and event.league.of_bots:
            rounds = round_count(len(lineup.field(event)))  # Nobody is at a desk to say when it ends.
        return planned.too_few(event) or planned.last_planned(last, rounds)

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        players = lineup.field(event)
        if played := lineup.history(event):
            present = set(players)
            rows = tables.event_table(event)
            points = {row.player.pk: float(row.points) for row in rows if row.player.pk in present}
            return [swiss.pair(points, played, apart.pairs(event.league))]
        seeded = event.entries.filter(withdrawn=False, seed__isnull=False).count()
        order = players[:seeded] + random.sample(players[seeded:], len(players) - seeded)
        return [swiss.draw(order, apart.pairs(event.league))]
