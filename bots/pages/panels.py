"""What the pages of `league` show when the league is of bots. They reach it through template tags."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from bots import access
from bots.competitions import entering, estimates
from bots.models import Block, Contest, Duel, Run, Rung, Worker
from league.draw import rounds
from league.models import Event, League
from league.pages.frame import page_of
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.arena.statistics import SequentialTest, Tally

FAULTS_SHOWN = 10
CROSS_COLUMNS = 7


def of_league(request: HttpRequest, league: League) -> dict[str, Any]:
    contest, user = Contest.of(league), request.user if request.user.is_authenticated else None
    deadline = entering.deadline_for(league, user) or contest.deadline
    return {
        "contest": contest,
        "deadline": deadline and contest.local(deadline),
        "extended": deadline != contest.deadline,
        "languages": [RUNTIMES[name].label for name in contest.runtimes],
        "needs_code": contest.admission != Contest.Admission.OPEN and not (user and league.students.filter(user=user)),
    }


def of_event(event: Event) -> dict[str, Any]:
    started = not event.has_rounds or rounds.latest(event) is not None
    live = started and not event.finished
    waiting = live and Block.objects.wanted().filter(duel__event=event).exists()
    return {
        "started": started,
        "paused": Run.is_paused(event),
        "progress": estimates.progress(event) if live and event.has_rounds else None,
        "no_worker": waiting and not Worker.objects.present().serving("matches").exists(),
    }


def of_match(request: HttpRequest, pk: int) -> dict[str, Any]:
    if (duel := Duel.objects.for_display().filter(pk=pk).first()) is None:
        return {}
    test, names = SequentialTest(), map(str, duel.versions)
    own = access.own_seats(request, duel)
    faults = duel.faults.defer("moves")
    return {
        "duel": duel,
        "tally": duel.tally,
        "verdict": test.explain(duel.tally, *names) if duel.kind == Duel.Kind.TEST else "",
        "evidence": test.progress(duel.tally),
        "faults": [(fault, duel.versions[fault.seat], fault.seat in own) for fault in faults[:FAULTS_SHOWN]],
        "fault_count": faults.count(),
        "stuck": duel.blocks.stuck().exists(),
    }


@dataclass(frozen=True)
class Cell:
    tally: Tally
    diagonal: bool

    @property
    def tone(self) -> str:
        if self.diagonal or not (self.tally.pairs and self.tally.significant):
            return "diagonal" if self.diagonal else ""
        return "won" if self.tally.wins > self.tally.losses else "lost"


def of_ladder(request: HttpRequest, event: Event) -> dict[str, Any]:
    rungs = event.rungs.select_related("player", "version")
    rows, columns = (
        page_of(rungs, request.GET.get("page"), 30),
        page_of(rungs, request.GET.get("columns"), CROSS_COLUMNS),
    )
    shown = [rung.version_id for rung in (*rows, *columns)]
    tallies: defaultdict[tuple[int, int], Tally] = defaultdict(Tally)
    met = event.duels.counted().filter(home__in=shown, away__in=shown, sums__isnull=False)
    for home, away, sums in met.values_list("home", "away", "sums"):
        tallies[home, away] += (tally := Tally.from_dict(sums or {}))
        tallies[away, home] += tally.swapped()

    def cells(row: Rung) -> list[Cell]:
        return [Cell(tallies[row.version_id, column.version_id], row == column) for column in columns]

    playing = event.duels.in_play().for_display()[:6]
    return {"page": rows, "columns": columns, "grid": [(row, cells(row)) for row in rows], "playing": playing}
