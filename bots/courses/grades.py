"""A teacher's two downloads: a row for each student, and every student's source.

They are read from the event's own picks and results, so nothing that a student does afterwards changes them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf

from django.db.models import Q
from django.template.defaultfilters import pluralize
from django.utils.functional import cached_property

from bots.competitions.entries import Lineup
from bots.courses import absences, integrity
from bots.courses.sources import Sources, Work
from bots.models import Bot, Duel, Fault, Pick, Run, Student, Version
from core.spreadsheets import Cell
from league.models import Event
from league.standings import tables

PROVISIONAL = "This event has not finished, so its grades and sources may still change."
CANCELLED = "This event was cancelled before its end, so its grades count only the matches that were over."


def are_provisional(event: Event) -> bool:
    return not event.finished or event.duels.in_play().exists()


class Grades:
    def __init__(self, event: Event) -> None:
        self.event, run = event, Run.objects.filter(event=event).first()
        cancelled = event.cancelled or (run and run.cancelled)
        self.status = "provisional" if are_provisional(event) else "cancelled" if cancelled else "final"
        self.yardsticks: list[Bot] = list(run.yardsticks.all()) if run else []
        self._sections: dict[int, str] = {}
        if event.format_spec.pairs_itself:
            self._ranks: dict[int, int | None] = dict(event.rungs.values_list("player", "rank"))
        else:
            table = list(tables.event_table(event))
            self._ranks = {row.player.pk: row.rank for row in table}
            self._sections = {row.player.pk: f"Ranked in {row.part}." for row in table if row.part}
        graded = Q(removed=False) | Q(pk__in=event.picks.values("student")) | Q(pk__in=event.picks.values("teammates"))
        graded |= Q(pk__in=Student.objects.filter(graded_in=event))
        students = event.league.students.filter(graded).select_related("user")
        self.students = list(students.exclude(missed=event) if event.finished else students)
        self._picks: defaultdict[int | None, list[Pick]] = defaultdict(list)
        for student, pick in sorted(self._credits(), key=lambda each: self._ranks.get(each[1].player_id) or inf):
            self._picks[student].append(pick)

    def _credits(self) -> Iterator[tuple[int | None, Pick]]:
        """Each student's id with each of their bots. Until the event ends, some may have yet to play."""
        picks = self.event.picks.select_related("version__bot__owner", "student").prefetch_related("teammates")
        for pick in (stored := list(picks.order_by("pk"))):
            yield pick.student_id, pick
            yield from ((student.pk, pick) for student in pick.teammates.all())
        if self.event.finished:
            return
        picked, teams = {pick.player_id for pick in stored}, Student.objects.filter(league=self.event.league).teams()
        for player, version in Lineup(self.event.league).versions.items():
            team = [] if player in picked else teams.get(version.bot.owner_id or 0, [])
            author = next((student for student in team if student.user_id == version.bot.owner_id), None)
            pick = Pick(player_id=player, version=version, student=author, name=version.bot.name)
            yield from ((student.pk, pick) for student in team)

    def rank(self, student: Student) -> int | None:
        """That of their best bot."""
        return next((self._ranks.get(pick.player_id) for pick in self._picks[student.pk]), None)

    def title(self, what: str) -> str:
        return f"{self.event} {what}" if self.status == "final" else f"{self.event} {self.status} {what}"

    @property
    def headings(self) -> list[str]:
        rates = [f"{part} v {bot}" for bot in self.yardsticks for part in ("Win rate", "95% low", "95% high")]
        handed_in = ["Bot", "Version", "SHA-256", "Uploaded"]
        remarks = ["Flags", "Faults", "Note", "Status"]
        return ["Student", "Number", "Email", "Team", "Account", *handed_in, "Rank", *rates, *remarks]

    def rows(self) -> Iterator[list[Cell]]:
        play, absent = _Play(self.event), absences.reasons(self.event)
        for student in self.students:
            who = [student.name, student.number, student.email, student.team, self._account(student)]
            if picks := self._picks[student.pk]:
                yield [*who, *self._results(picks[0], play, self._flags(student)), self.status]
            else:
                empty = [None] * (len(self.headings) - len(who) - 2)
                yield [*who, *empty, absent.get(student.pk, absences.UNKNOWN), self.status]

    def _results(self, pick: Pick, play: "_Play", flags: str | None) -> list[Cell]:
        version, rank = pick.version, self._ranks.get(pick.player_id)
        cells: list[Cell] = [pick.name, version.number, version.sha256]
        cells += [version.uploaded_at.isoformat(timespec="seconds"), rank]
        notes = [self._sections.get(pick.player_id), play.note(version), None if rank else "Has no results to rank."]
        for yardstick in self.yardsticks:
            rate = play.win_rates.get((version.bot_id, yardstick.pk))
            cells += rate or [None] * 3
            notes.append(None if rate else f"Has no games against {yardstick}.")
        return [*cells, flags, play.faults[version.bot_id], " ".join(filter(None, notes)) or None]

    @cached_property
    def _likenesses(self) -> integrity.Likenesses:
        graded = {pick.version for student in self.students for pick in self._picks[student.pk]}
        return integrity.in_league(self.event.league, graded)

    def _flags(self, student: Student) -> str | None:
        """Those of all the student's bots, and not only of the best."""
        notes = dict.fromkeys(self._likenesses.note(pick.version) for pick in self._picks[student.pk])
        return " ".join(filter(None, notes)) or None

    def _account(self, student: Student) -> str:
        """The one that handed the bot in, whoever has held the student's place since."""
        for pick in self._picks[student.pk][:1] if self.event.finished else ():
            if pick.student_id != student.pk or student.team:
                break
            return pick.version.bot.owner.username if pick.version.bot.owner else "(deleted)"
        return student.user.username if student.user else "(deleted)" if student.account_deleted else ""

    def sources(self) -> Sources:
        works = []
        for student in self.students:
            picks = self._picks[student.pk]
            handed_in = any(pick.student and pick.student.hands_in for pick in picks)
            works.append(Work(student, {pick.version: str(pick) for pick in picks}, handed_in))
        warning = {"provisional": PROVISIONAL, "cancelled": CANCELLED}.get(self.status)
        return Sources(works, {self.status: warning} if warning else {})


class _Play:
    """What an event's matches say of each bot, by its id."""

    def __init__(self, event: Event) -> None:
        duels = event.duels.counted()
        self.win_rates: dict[tuple[int, int], list[Cell]] = {
            (duel.home.bot_id, duel.away.bot_id): [round(share, 4) for share in duel.tally.win_rate]
            for duel in duels.filter(kind=Duel.Kind.YARDSTICK, sums__isnull=False).select_related("home", "away")
        }
        self.faults: Counter[int] = Counter()
        self._numbers: defaultdict[int, set[int]] = defaultdict(set)
        self._retired: set[int] = set()
        self._void: Counter[int] = Counter()
        for seat, side in enumerate(("home", "away")):
            faults = Fault.objects.filter(duel__in=duels, seat=seat).values_list(f"duel__{side}__bot", flat=True)
            self.faults.update(faults.exclude(reason=Fault.RETIRED).iterator())
            self._retired.update(faults.filter(reason=Fault.RETIRED))
            self._void.update(event.duels.exclude(pk__in=duels).values_list(f"{side}__bot", flat=True))
            for bot, number in duels.values_list(f"{side}__bot", f"{side}__number").distinct():
                self._numbers[bot].add(number)

    def note(self, version: Version) -> str:
        """What a teacher should know before trusting the row."""
        numbers, notes = sorted(self._numbers[version.bot_id]), []
        if len(numbers) > 1:
            notes.append(f"Played as {', '.join(f'v{number}' for number in numbers)}.")
        if version.bot_id in self._retired:
            notes.append("Retired during the event.")
        if void := self._void[version.bot_id]:
            notes.append(f"{void} of its matches {pluralize(void, 'was,were')} void.")
        return " ".join(notes)
