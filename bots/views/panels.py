"""What the pages of `league` show when the league is of bots. They reach it through template tags."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page
from django.db.models import Count, Q, Sum
from django.http import HttpRequest
from django.utils import timezone

from bots import access
from bots.competitions import entries, estimates
from bots.courses import grades
from bots.courses.marksheets import Course, Marksheet, Score, scores
from bots.models import Assignment, Block, Contest, Duel, Fault, Run, Rung, Student, Version
from games.models import Game, Hand
from jobs.models import Worker
from league.draw import rounds
from league.models import Event, League
from league.views.shortcuts import page_of
from upcard_kit.arena.blocks import FAULTS_IN_A_ROW, GAVE_UP
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.arena.statistics import Tally, Verdict

FAULTS_SHOWN = 10
NOTICES_SHOWN = 5
CROSS_COLUMNS = 7
_CAUSES = {GAVE_UP: f"It faulted in {FAULTS_IN_A_ROW} games in a row.", Fault.RETIRED: "It was retired."}


def of_league(request: HttpRequest, league: League) -> dict[str, Any]:
    contest, user = Contest.of(league), request.user if request.user.is_authenticated else None
    deadline = entries.deadline_for(league, user) or contest.deadline
    return {
        "contest": contest,
        "deadline": deadline and contest.local(deadline),
        "extended": deadline != contest.deadline,
        "languages": [RUNTIMES[name].label for name in contest.runtimes],
        "assists": bool(user and contest.pk and contest.assistants.contains(user)),
        "needs_code": contest.admission != Contest.Admission.OPEN and not (user and league.students.filter(user=user)),
    }


def of_assignments(request: HttpRequest, league: League) -> dict[str, Any]:
    """The contest's assignments, with a student's own grades, and the visitor's notices."""
    assignments = list(league.assignments.prefetch_related("marks"))
    student = access.own_place(request, league) if assignments else None
    course, staff = Course(league, student) if student else None, access.is_staff(request, league)
    return {
        "contest": Contest.of(league) if assignments else None,
        "staff": staff,
        "assignments": [(each, student and Marksheet(each, course).row_of(student)) for each in assignments],
        "notices": league.notices.filter(user=request.user.pk)[:NOTICES_SHOWN] if student or staff else [],
    }


def of_provisional(request: HttpRequest, version: Version) -> dict[str, Any]:
    """A version's provisional scores, for its authors."""
    marked = access.assignments(request).filter(league__players__entrant__bot=version.bot).exclude(marks=None)
    shown: list[tuple[Assignment, Score | None]] = []
    for assignment in marked if version.ready and access.is_author(request, version.bot) else ():
        if found := scores(assignment, Q(version=version, final=False)):
            shown.append((assignment, found[0]))
        elif student := Student.objects.filter(league=assignment.league, user__bots=version.bot).first():
            row = Marksheet(assignment, Course(assignment.league, student)).row_of(student)
            if row.version == version and row.deadline > timezone.now():  # Its duels are about to be queued.
                shown.append((assignment, None))
    seen = access.duels(request).filter(home=version, kind=Duel.Kind.MARKING) if shown else Duel.objects.none()
    waiting = any(score is None or not score.complete for _, score in shown)
    return {"scores": shown, "waiting": waiting, "seen": set(seen.values_list("pk", flat=True))}


def games_in_play(event: Event) -> int:
    """How many games the event's unfinished duels have stored, counting those against yardsticks."""
    return int(event.duels.in_play().aggregate(games=Sum("match__game_count", default=0))["games"])


def of_event(event: Event) -> dict[str, Any]:
    started = not event.has_rounds or rounds.latest(event) is not None
    live = started and not event.finished
    waiting = live and Block.objects.wanted().filter(duel__event=event).exists()
    return {
        "started": started,
        "provisional": grades.are_provisional(event),
        "paused": Run.is_paused(event),
        "progress": estimates.progress(event) if live and event.has_rounds else None,
        "no_worker": waiting and not Worker.objects.present().serving("matches").exists(),
    }


def of_match(request: HttpRequest, pk: int) -> dict[str, Any]:
    if (duel := Duel.objects.for_display().filter(pk=pk).first()) is None:
        return {}
    test, names, own = duel.bounds, duel.names, access.own_seats(request, duel)
    tested = duel.kind == Duel.Kind.TEST
    # Those that only fill in the rest of a match are told once, in `unplayed`.
    faults = duel.faults.defer("moves").exclude(reason__in=[GAVE_UP, Fault.RETIRED])
    return {
        "duel": duel,
        "names": names,
        "tally": duel.tally,
        "verdict": test.explain(duel.tally, *names) if tested else "",
        "tone": {Verdict.BETTER: "good", Verdict.WORSE: "bad"}.get(test.verdict(duel.tally), ""),
        "evidence": test.progress(duel.tally),
        "ways": _ways(duel),
        "unplayed": list(_unplayed(duel)),
        "faults": [(fault, names[fault.seat], fault.seat in own) for fault in faults[:FAULTS_SHOWN]],
        "fault_count": faults.count(),
        "stuck": duel.blocks.stuck().exists(),
    }


def _ways(duel: Duel) -> list[tuple[str, int, int, int]]:
    """For each player, the hands that it won by a knock, by gin and by an undercut."""
    showdowns = Hand.objects.filter(game__match=duel.pk, knocker__isnull=False).order_by()
    counts = showdowns.values_list("knocker", "knocker_deadwood", "defender_deadwood").annotate(Count("pk"))
    rules, won = duel.match.rules, Counter[tuple[int, str]]()
    for seat, knocker, defender, count in counts:
        way = "gin" if knocker == 0 else "undercut" if rules.undercuts(knocker, defender) else "knock"
        won[seat ^ (way == "undercut"), way] += count
    return [(name, won[seat, "knock"], won[seat, "gin"], won[seat, "undercut"]) for seat, name in enumerate(duel.names)]


def _unplayed(duel: Duel) -> Iterator[tuple[str, int, str]]:
    """Who forfeited games with no hand played, how many, and why, where the referee has said."""
    reasons = set(duel.faults.filter(reason__in=_CAUSES).values_list("seat", "reason"))
    games = Game.objects.unplayed().filter(match=duel.pk).values_list("forfeited_by").annotate(Count("pk"))
    for seat, count in games.order_by("forfeited_by"):
        yield duel.names[seat], count, next((_CAUSES[reason] for by, reason in reasons if by == seat), "")


def of_yardsticks(request: HttpRequest, event: Event) -> "Page[Duel]":
    duels = event.duels.filter(kind=Duel.Kind.YARDSTICK).for_display().select_related("home__bot__owner").order_by("pk")
    return page_of(duels, request.GET.get("yardsticks"))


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
    rungs = event.rungs.select_related("player", "version__bot__owner")
    rows, columns = (
        page_of(rungs, request.GET.get("page"), 30),
        page_of(rungs, request.GET.get("columns"), CROSS_COLUMNS),
    )
    shown = [rung.version_id for rung in (*rows, *columns)]
    tallies: defaultdict[tuple[int, int], Tally] = defaultdict(Tally)
    met = event.duels.counted().filter(home__in=shown, away__in=shown, sums__isnull=False)
    given_up = set(Game.objects.unplayed().filter(match__duel__in=met).values_list("match", "forfeited_by").distinct())
    for pk, home, away, sums in met.values_list("pk", "home", "away", "sums"):
        tally = Tally.from_dict(sums or {})
        if (pk, 1) not in given_up:
            tallies[home, away] += tally
        if (pk, 0) not in given_up:
            tallies[away, home] += tally.swapped()

    def cells(row: Rung) -> list[Cell]:
        return [Cell(tallies[row.version_id, column.version_id], row == column) for column in columns]

    forfeits: Counter[int] = Counter()
    for seat, side in enumerate(("home", "away")):
        faults = Fault.objects.filter(duel__in=event.duels.counted(), seat=seat, **{f"duel__{side}__in": shown})
        forfeits.update(dict(faults.values_list(f"duel__{side}").annotate(Count("pk")).order_by()))
    return {
        "page": rows,
        "rungs": [(row, forfeits[row.version_id]) for row in rows],
        "columns": columns,
        "grid": [(row, cells(row)) for row in rows],
        "playing": event.fixtures.in_play().for_display()[:6],
    }
