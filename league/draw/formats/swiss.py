"""The Swiss system: players on similar scores meet, for as many rounds as there is time for."""

import random
from functools import partial

from league import ranking
from league.draw import byes, lineup, sections
from league.draw.algorithms import swiss
from league.draw.algorithms.knockout import round_count
from league.draw.algorithms.pairing import History, Pairing, Slots
from league.draw.formats.base import Format, last_planned, too_few
from league.models import Event, Round


class Swiss(Format):
    def match_count(self, players: int, event: Event | None = None) -> int:
        sizes = sections.even_sizes(players, event)
        return sum(size // 2 for size in sizes) * ((event and event.planned_rounds) or round_count(max(sizes)))

    def why_no_more(self, event: Event, last: Round | None) -> str:
        rounds = event.planned_rounds
        if rounds is None and event.league.of_bots:
            # Nobody is at a desk to say when it ends.
            rounds = round_count(max(sections.even_sizes(len(lineup.field(event)), event)))
        elif rounds is None and event.runs_itself:
            # Those who have left still count, so that a no-show does not cost the others a round.
            entered = event.entries.filter(player__partner_0=None).count() // (2 if event.partners else 1)
            rounds = round_count(max(sections.even_sizes(entered, event)))
        return too_few(event) or last_planned(last, rounds)

    def pair(self, event: Event, last: Round | None) -> list[Slots]:
        return [*sections.side_by_side(event, partial(self._pair_among, event))]

    def _pair_among(self, event: Event, players: list[int], played: History) -> list[list[Pairing]]:
        if played:
            present = set(players)
            rows = ranking.rank_sides(event, self.arrangement(event))
            own = [row for row in rows if row.player.pk in present]
            points = {row.player.pk: float(row.points) for row in own}
            attendance = byes.attendance(event, (row.player for row in own))
            return [swiss.pair(points, played, lineup.kept_apart(event.league), attendance)]
        seeded = event.entries.filter(player__in=players, seed__isnull=False).count()
        order = players[:seeded] + random.sample(players[seeded:], len(players) - seeded)
        return [swiss.draw(order, lineup.kept_apart(event.league))]
