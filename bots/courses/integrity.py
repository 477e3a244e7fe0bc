"""Checks against cheating: entries that play alike, and second legs that beat the first beyond chance.

A flag belongs to two versions. Nothing that their authors do afterwards takes it away.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Now

from bots.competitions.entries import Lineup
from bots.models import HOUSE, Fingerprint, Grade, Pick, Sponsor, Student, Version
from jobs.tasks import wake_workers
from league.models import Event, League
from upcard_kit.arena.cheat_test import beyond_chance
from upcard_kit.arena.fingerprints import FORMAT
from upcard_kit.gin.seeds import Seed

MOST_NAMED = 4


class Work(NamedTuple):
    """A version, and the students whose work it is."""

    version: Version
    students: list[Student]

    def __str__(self) -> str:
        if not self.students:
            return f"{self.version}{self.version.bot.byline}"
        return f"{' and '.join(student.name for student in self.students)} (v{self.version.number})"

    @property
    def handed_in(self) -> bool:
        return any(student.hands_in for student in self.students)

    def shares_an_author_with(self, other: "Work") -> bool:
        owner = self.version.bot.owner_id
        return bool(set(self.students) & set(other.students) or (owner and owner == other.version.bot.owner_id))


class Flag(NamedTuple):
    work: Work
    others: list[tuple[Work, float]]
    """Those that it plays like, house bots first, each with the share of compared decisions that agree."""

    @property
    def named(self) -> list[tuple[Work, float]]:
        return self.others[:MOST_NAMED]

    @property
    def unnamed(self) -> int:
        return len(self.others[MOST_NAMED:])

    def __str__(self) -> str:
        named = "; ".join(f"{other}, {share:.0%}" for other, share in self.named)
        return f"Plays like {named}{f'; and {self.unnamed} more' * bool(self.unnamed)}."


class Likenesses(NamedTuple):
    flags: dict[Version, Flag]
    waiting: list[Work]
    untold: list[Work]
    """Those that played too few turns to be judged."""
    stuck: list[Work]
    """Those whose fingerprint keeps failing on our side."""
    judged: int

    def note(self, version: Version) -> str:
        """What a row of grades says of a version, which is nothing if it is in the clear."""
        if flag := self.flags.get(version):
            return str(flag)
        if any(work.version == version for work in (*self.waiting, *self.stuck)):
            return "Not yet compared with the other entries."
        if any(work.version == version for work in self.untold):
            return "Played too few turns to be compared with the other entries."
        return ""


def in_league(league: League, graded: Collection[Version] | None = None) -> Likenesses:
    """Report which versions are so far known to play alike, and queue any fingerprint that is missing.

    It covers the `graded` ones, or else all that count now, were graded, or were compared before they left the league.
    A flag may also lead to an earlier version, such as one that a classmate has since replaced, but a later copy
    does not change the flags of what was graded before it.
    """
    authors = _graded(league)
    wanted = {version.pk for version in (Lineup(league).versions.values() if graded is None else graded)}
    if graded is None:
        left = ~Q(version__bot__entrants__player__in=league.players.filter(active=True))
        compared = league.fingerprints.filter(left).exclude(telling=False, alike=[])
        wanted |= {*authors, *compared.values_list("version", flat=True)}
    queue_fingerprints(league, wanted)
    taken = list(league.fingerprints.exclude(version__runtime=HOUSE).select_related("student").defer("hands"))
    shares: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for each in taken:
        for other, share in each.alike:
            shares[each.version_id][other] = shares[other][each.version_id] = share
    works = _works(league, {*wanted, *shares}, authors, taken)
    taken = [each for each in taken if each.version_id in wanted]
    flags = {}
    for work in sorted((works[each.version_id] for each in taken), key=str):
        others = [(works[pk], share) for pk, share in shares[work.version.pk].items() if pk in works]
        others = [each for each in others if _could_be_copied(each[0].version, work.version, wanted)]
        if others := _closest(work, others, wanted):
            flags[work.version] = Flag(work, others)
    stuck = set(league.fingerprints.stuck().values_list("version", flat=True))
    return Likenesses(
        flags,
        waiting=[works[each.version_id] for each in taken if not each.done and each.version_id not in stuck],
        untold=[works[each.version_id] for each in taken if each.done and not each.telling],
        stuck=[works[each.version_id] for each in taken if each.version_id in stuck],
        judged=sum(each.done and each.telling for each in taken),
    )


def _could_be_copied(other: Version, version: Version, wanted: set[int]) -> bool:
    return other.bot.house or other.pk in wanted or other.uploaded_at <= version.uploaded_at


def _closest(work: Work, others: list[tuple[Work, float]], wanted: set[int]) -> list[tuple[Work, float]]:
    """Keep one version of each bot by another author: a graded one if there is one, and then the most alike."""
    others.sort(key=lambda each: (not each[0].version.bot.house, each[0].version.pk not in wanted, -each[1]))
    by_bot: dict[int, tuple[Work, float]] = {}
    for other, share in others:
        if not work.shares_an_author_with(other):
            by_bot.setdefault(other.version.bot_id, (other, share))
    return list(by_bot.values())


def _graded(league: League) -> dict[int, set[int]]:
    """The ids of the students who were graded on each version."""
    picks = Pick.objects.filter(event__season__league=league).exclude(version__runtime=HOUSE)
    grades = Grade.objects.filter(assignment__league=league, submission__isnull=False)
    authors: defaultdict[int, set[int]] = defaultdict(set)
    for version, *students in (
        *picks.values_list("version", "student", "teammates"),
        *grades.values_list("submission__version", "student"),
    ):
        authors[version].update(filter(None, students))
    return authors


def _works(league: League, ids: set[int], graded: dict[int, set[int]], taken: list[Fingerprint]) -> dict[int, Work]:
    """Credit a version to those who were graded on it, or else to its owner's team, or else to who once owned it."""
    students, teams = league.students.in_bulk(), Student.objects.filter(league=league).teams()
    former = {each.version_id: [each.student] for each in taken if each.student}
    works = {}
    for version in Version.objects.filter(pk__in=ids).select_related("bot__owner"):
        credited = sorted((students[pk] for pk in graded.get(version.pk, ())), key=str)
        works[version.pk] = Work(
            version, credited or teams.get(version.bot.owner_id or 0) or former.get(version.pk, [])
        )
    return works


def queue_graded(league: League, picks: QuerySet[Pick]) -> None:
    if versions := list(picks.exclude(student=None).values_list("version", flat=True)):
        queue_fingerprints(league, versions)


def queue_fingerprints(league: League, versions: Collection[int]) -> None:
    """Ask for those that are missing, or were taken under other rules or in an earlier format."""
    rules = league.rules.to_dict()
    current = league.fingerprints.filter(rules=rules, format=FORMAT).values("version")
    missing = Version.objects.filter(pk__in=versions, status=Version.Status.READY).exclude(runtime=HOUSE)
    if not (owners := dict(missing.exclude(pk__in=current).values_list("pk", "bot__owner"))):
        return
    with transaction.atomic():
        league.lock()
        # A league's fingerprints are all taken on the same deals. One that is taken again keeps its flags.
        seed = league.fingerprints.values_list("seed", flat=True).first() or Seed.fresh().text
        terms = {"league": league, "rules": rules, "format": FORMAT, "seed": seed, "account_id": Sponsor.of(league)}
        outdated = league.fingerprints.filter(version__in=owners).exclude(rules=rules, format=FORMAT)
        outdated.update(done=False, lease=None, attempts=0, due_at=Now(), **terms)
        places = dict(league.students.exclude(user=None).values_list("user", "pk"))
        new = [Fingerprint(version_id=pk, student_id=places.get(by), **terms) for pk, by in owners.items()]
        Fingerprint.objects.bulk_create(new, ignore_conflicts=True)
        wake_workers()


class Suspect(NamedTuple):
    version: Version
    first_only: int
    second_only: int


def in_event(event: Event) -> list[Suspect]:
    """The versions whose second legs beat their first beyond chance. Voided matches count too."""
    first, second = Counter[int](), Counter[int]()
    duels = event.duels.filter(independent_deals=False).values_list("home", "away")
    for home, away, early, late in duels.annotate(Sum("won_first_only"), Sum("won_second_only")):
        first.update({home: early, away: late})
        second.update({home: late, away: early})
    flagged = [version for version in second if beyond_chance(first[version], second[version])]
    versions = Version.objects.filter(pk__in=flagged, bot__house=False).select_related("bot")
    return [Suspect(version, first[version.pk], second[version.pk]) for version in versions]
