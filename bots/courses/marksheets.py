"""Where each student stands in an assignment: their deadline, the version that counts, and what it has earned."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils.functional import cached_property

from bots.competitions import thresholds
from bots.courses import integrity
from bots.models import Assignment, Block, Contest, Duel, Fault, Grade, Mark, Override, Student, Submission, Version
from bots.models.assignments import plain
from league.models import League
from upcard_kit.gin.rules import PRESETS


class Course:
    """A contest's students and their uploads, read once for all its assignments. With `only`, one team's."""

    def __init__(self, league: League, only: Student | None = None) -> None:
        self.league, self.contest = league, Contest.of(league)
        enrolled = Student.objects.enrolled().filter(league=league).select_related("user")
        self._teams: defaultdict[str | int, list[Student]] = defaultdict(list)
        for student in enrolled:
            self._teams[student.team or student.pk].append(student)
        self.students = self.team(only) if only else list(enrolled)

    def team(self, student: Student) -> list[Student]:
        return self._teams[student.team or student.pk]

    @cached_property
    def _uploads(self) -> dict[int | None, list[Version]]:
        versions = Version.objects.filter(
            bot__owner__in=[student.user_id for student in self.students if student.user_id],
            bot__retired=False,
            bot__entrants__player__league=self.league,
            bot__entrants__player__active=True,
        ).exclude(status=Version.Status.FAILED)
        if self.league.rules != PRESETS["eaai"]:
            versions = versions.exclude(runtime="eaai")
        by_author = defaultdict(list)
        for version in versions.select_related("bot"):
            if self.contest.takes(version):
                by_author[version.bot.owner_id].append(version)
        return by_author

    def last_upload(self, students: Iterable[Student], by: datetime, also: Iterable[Version] = ()) -> Version | None:
        """The last that these students uploaded in time and that has not failed. Its trial may not have ended."""
        uploads = (each for student in students for each in self._uploads.get(student.user_id, ()))
        in_time = (version for version in (*uploads, *also) if version.uploaded_at <= by)
        return max(in_time, key=lambda version: (version.uploaded_at, version.pk), default=None)


class Result(NamedTuple):
    mark: Mark
    duel: Duel
    forfeits: tuple[int, int]
    """How many games the student's bot forfeited, and how many the yardstick did."""

    @property
    def reached(self) -> bool:
        return thresholds.reached(self.duel.tally, self.mark.win_rate)


@dataclass(frozen=True)
class Score:
    """A submission's duels so far."""

    submission: Submission
    marks: list[Mark]
    duels: Mapping[int, Duel]
    """By the yardstick's version."""
    forfeits: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """By duel and seat."""

    @property
    def playing(self) -> bool:
        return any(not duel.match.over for duel in self.duels.values())

    @property
    def unplayed(self) -> list[Version]:
        """The yardsticks against which it has no duel."""
        return list(dict.fromkeys(mark.opponent for mark in self.marks if mark.opponent_id not in self.duels))

    @property
    def complete(self) -> bool:
        return not (self.playing or self.unplayed)

    @property
    def results(self) -> list[Result]:
        played = [(mark, self.duels[mark.opponent_id]) for mark in self.marks] if self.complete else []
        count = self.forfeits.get
        return [Result(mark, duel, (count((duel.pk, 0), 0), count((duel.pk, 1), 0))) for mark, duel in played]

    @property
    def points(self) -> Decimal | None:
        return sum((each.mark.points for each in self.results if each.reached), Decimal(0)) if self.complete else None


def scores(assignment: Assignment, which: Q) -> list[Score]:
    marks, submissions = list(assignment.marks.select_related("opponent__bot")), assignment.submissions.filter(which)
    duels: defaultdict[int | None, dict[int, Duel]] = defaultdict(dict)
    for duel in Duel.objects.counted().filter(submission__in=submissions).select_related("match"):
        duels[duel.submission_id][duel.away_id] = duel
    faults = Fault.objects.filter(duel__submission__in=submissions).order_by().values_list("duel", "seat")
    forfeits = {(duel, seat): count for duel, seat, count in faults.annotate(Count("pk"))}
    return [Score(each, marks, duels[each.pk], forfeits) for each in submissions.select_related("version__bot")]


@dataclass(frozen=True)
class Row:
    sheet: "Marksheet"
    student: Student
    deadline: datetime
    version: Version | None
    grade: Grade | None
    """There is none until their deadline has passed."""
    provisional: Score | None
    marking: Score | None
    """Of the final deals."""
    overrides: list[Override]

    @property
    def assignment(self) -> Assignment:
        return self.sheet.assignment

    @property
    def in_progress(self) -> bool:
        """Whether it will change with no new upload."""
        return self.version is not None and not self.marked and (self.grade is not None or self.earned is None)

    @property
    def marked(self) -> bool:
        return self.grade is not None and self.grade.points is not None

    @property
    def override(self) -> Override | None:
        return self.overrides[-1] if self.overrides and self.overrides[-1].points is not None else None

    @property
    def final(self) -> bool:
        return self.marked or self.override is not None

    @property
    def score(self) -> Score | None:
        return self.marking if self.marked else self.provisional

    @property
    def results(self) -> list[Result]:
        return self.score.results if self.score else []

    @property
    def earned(self) -> Decimal | None:
        """What the games gave, before any override."""
        if self.grade and self.marked:
            return self.grade.points
        return self.provisional.points if self.provisional else None

    @property
    def points(self) -> Decimal | None:
        return self.override.points if self.override else self.earned

    @property
    def note(self) -> str:
        """Why the points are missing, or are not what the final games gave."""
        if self.override:
            return f"Overridden by {self.override.by}: {self.override.reason}"
        if self.version is None:
            if not (self.student.user_id or self.student.account_deleted):
                return "Has not joined the contest."
            return "No valid version was handed in by the deadline." if self.grade else "No valid version yet."
        if self.marked:
            return ""
        if self.version.pending:
            return f"{self.version} is waiting for its trial."
        if self.grade:
            return "The final marking is being played."
        return "The provisional score is being played." if self.earned is None else ""

    @property
    def warnings(self) -> list[str]:
        """What staff should check before they trust the grade. Students never see these."""
        faulty = {result.mark.opponent: result.forfeits[1] for result in self.results if result.forfeits[1]}
        said = [f"The yardstick {bot} forfeited {games:,} of the games." for bot, games in faulty.items()]
        if (override := self.override) and (override.points or 0) > (possible := self.assignment.points_possible):
            said.append(f"The override is more than the {plain(possible)} points possible.")
        if self.marking and self.marking.playing and self.marking.submission.pk in self.sheet.stuck:
            said.append("The marking keeps failing on our side. An administrator can retry it.")
        return [*said, str(self.flag)] if self.flag else said

    @property
    def flag(self) -> integrity.Flag | None:
        return self.sheet.flags.get(self.version) if self.grade and self.version else None


class Marksheet:
    """A row for each of the course's students."""

    def __init__(self, assignment: Assignment, course: Course | None = None) -> None:
        self.assignment, self.course = assignment, course or Course(assignment.league)
        self.extensions: dict[int, datetime] = dict(assignment.extensions.values_list("student", "until"))

    def deadline(self, student: Student) -> datetime:
        """As the extensions and teams are now."""
        usual = self.assignment.deadline
        return max([usual, *(self.extensions.get(each.pk, usual) for each in self.course.team(student))])

    @cached_property
    def rows(self) -> list[Row]:
        students, assignment = self.course.students, self.assignment
        stored = assignment.grades.filter(student__in=students).select_related("submission__version__bot")
        grades = {grade.student_id: grade for grade in stored}
        overrides = defaultdict(list)
        for override in assignment.overrides.filter(student__in=students):
            overrides[override.student_id].append(override)
        versions = {student: self._version(student, grades.get(student.pk)) for student in students}
        closed = {student: grade for student, grade in grades.items() if not grade.reopened}
        found = scores(assignment, Q(version__in=set(filter(None, versions.values()))))
        by_version: dict[tuple[Version | None, bool], Score] = {
            (score.submission.version, score.submission.final): score for score in found
        }
        rows = []
        for student, version in versions.items():
            grade = closed.get(student.pk)
            deadline = grade.deadline if grade else self.deadline(student)
            provisional, marking = by_version.get((version, False)), by_version.get((version, True)) if grade else None
            rows.append(Row(self, student, deadline, version, grade, provisional, marking, overrides[student.pk]))
        return rows

    @cached_property
    def stuck(self) -> set[int]:
        """The submissions that have a block which is out of attempts."""
        blocks = Block.objects.stuck().filter(duel__submission__assignment=self.assignment)
        return set(blocks.values_list("duel__submission", flat=True))

    @cached_property
    def flags(self) -> dict[Version, integrity.Flag]:
        """For each version that was handed in and plays like another."""
        handed_in = Version.objects.filter(submissions__grades__assignment=self.assignment)
        return integrity.in_league(self.course.league, handed_in).flags

    def row_of(self, student: Student) -> Row:
        return next(row for row in self.rows if row.student == student)

    def _version(self, student: Student, grade: Grade | None) -> Version | None:
        if grade is None or grade.reopened:
            # What was graded once still counts if its bot has been retired since, or its account deleted.
            graded = [grade.submission.version] if grade and grade.submission else []
            return self.course.last_upload(self.course.team(student), self.deadline(student), graded)
        if grade.submission:
            return grade.submission.version
        # Their account may have been given its place on the roster only since. A team that they join now earns nothing.
        return self.course.last_upload([student], grade.deadline)
