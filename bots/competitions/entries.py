"""Enter a bot in a league and its events, and choose which of its versions plays there."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from bots.competitions import enrolment
from bots.models import HOUSE, Bot, Contest, Entrant, Mark, Pick, Run, Student, Version
from core.models import unsuspended
from core.text import folded
from league import members
from league.draw import entries, rounds
from league.models import Event, League, Player
from league.models.events import OPEN_STATES
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.installer import check_rules
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import HOUSE_BOTS


def house_bots() -> QuerySet[Bot]:
    """The bots that ship with Upcard. Their rows are made when they are first wanted."""
    bots = Bot.objects.filter(house=True)
    for name in HOUSE_BOTS.keys() - set(bots.values_list("name", flat=True)):
        with transaction.atomic():
            bot, _ = Bot.objects.get_or_create(name=name, house=True)
            usual = {
                "runtime": HOUSE,
                "status": Version.Status.READY,
                "seconds_a_game": HOUSE_BOTS[name].seconds_a_game,
            }
            bot.versions.get_or_create(number=1, defaults=usual)
    return bots


def check_runtime(league: League, runtime: str) -> None:
    contest = Contest.of(league)
    if not contest.allows(runtime):
        allowed = ", ".join(RUNTIMES[name].label for name in contest.runtimes)
        raise ValidationError(f"{league} takes only these languages: {allowed}.")
    try:
        check_rules(runtime, league.rules)
    except PackageError as error:
        raise ValidationError(f"{error} Choose a contest that uses them.") from None


def check_networks(league: League, borrows: str) -> None:
    if borrows and not Contest.of(league).house_networks:
        raise ValidationError(
            f"{borrows}, and {league} does not let an entry use the shark, the orca or the review's networks. "
            "Take that out, or ask its organiser to allow them."
        )


def check_own_rules(league: League | None = None, event: Event | None = None, **details: Any) -> None:
    """A league of the eaai rules takes bots that know no others, so none of its events may have others."""
    running = Event.objects.unfinished().filter(season__league=league)
    for each in [event] if event else running.select_related("season__league"):
        if each.league.of_bots and each.league.rules == PRESETS["eaai"] != each.rules:
            raise ValidationError(
                f"{each} cannot have its own rules in a contest of the eaai rules: EAAI entries know no others."
            )


@transaction.atomic
def enter(bot: Bot, league: League) -> Entrant:
    """Make a bot a player of a league. Entering twice changes nothing."""
    if not league.of_bots:
        raise ValidationError(f"{league} is a league of people.")
    league.lock()
    if entrant := bot.entrants.filter(player__league=league).first():
        return entrant
    if bot.retired:
        raise ValidationError(f"{bot} has been retired.")
    check_unsuspended(bot)
    if not (bot.house or bot.entrants.exists()) and (mark := Mark.objects.filter(opponent__bot=bot).first()):
        raise ValidationError(
            f"{bot} is a private yardstick of {mark.assignment}, and in a contest others could play and watch it. "
            "Choose no contest, or upload it under another name."
        )
    if bot.owner:
        _admit(bot.owner, league)
        for runtime, borrows in bot.versions.values_list("runtime", "borrows")[:1]:
            check_runtime(league, runtime)
            check_networks(league, borrows)
    entrant = bot.entrants.create(player=members.add_player(league, player_name(bot, league), user=bot.owner))
    join_events(bot)
    return entrant


def player_name(bot: Bot, league: League) -> str:
    """A name for the bot that no other player of the league has."""
    taken = {folded(name) for name in league.players.exclude(entrant__bot=bot).values_list("name", flat=True)}
    signed = f"{bot}{bot.byline}"[:70]
    names = chain([str(bot), signed], (f"{signed} ({number})" for number in count(2)))
    return next(name for name in names if folded(name) not in taken)


def check_unsuspended(bot: Bot) -> None:
    if bot.suspended:
        raise ValidationError(f"{bot.name} is suspended. Ask an administrator.", code="suspended")


def _admit(author: User, league: League) -> None:
    contest, student = Contest.of(league), league.students.filter(user=author).first()
    organises = author.is_superuser or league.organisers.filter(pk=author.pk).exists()
    if not (student or organises or contest.admission == Contest.Admission.OPEN):
        raise ValidationError(f"{league} is by invitation. Enter your code on its page first.", code="needs_code")
    if deadline := missed_deadline(league, author):
        raise ValidationError(f"The deadline of {league} was {contest.local(deadline)}.", code="too_late")
    own = team_bots(league, author)
    if own.count() >= contest.bots_per_author and not organises:
        names = ", ".join(bot.name for bot in own)
        each = "team" if student and student.team else "author"
        raise ValidationError(
            f"{league} takes {contest.bots_per_author} from each {each}, and you have entered {names}. "
            "Upload this under that name, as a new version.",
            code="too_many_bots",
        )
    if not (student or organises):
        enrolment.enrol(league, author)


def classes_of(author: User) -> QuerySet[League]:
    """The contests that an author has joined as a student, by a code or by their place on the roster."""
    return League.objects.filter(unsuspended(), students__user=author, students__hands_in=True).order_by("pk")


def team_bots(league: League, author: User) -> QuerySet[Bot]:
    """The bots that an author has in a league, with those of their teammates."""
    team = Student.objects.with_teammates_of(author).filter(league=league)
    entered = Entrant.objects.filter(player__league=league, player__active=True)
    return Bot.objects.filter(Q(owner=author) | Q(owner__in=team.values("user")), pk__in=entered.values("bot"))


def deadline_for(league: League, author: User | None) -> datetime | None:
    """An extension for one member of a team holds for them all."""
    if author is None:
        return None
    team = Student.objects.with_teammates_of(author).filter(league=league)
    return Contest.of(league).deadline_with(team.aggregate(latest=Max("extension"))["latest"])


def missed_deadline(league: League, author: User) -> datetime | None:
    """The author's deadline, if it has passed and no assignment is still open to them."""
    deadline, now = deadline_for(league, author), timezone.now()
    return deadline if deadline and deadline < now and not league.assignments.open_to(author, now).exists() else None


class Lineup:
    """Which version each of a league's bots would play with now."""

    def __init__(self, league: League) -> None:
        contest = Contest.of(league)
        self._teams = Student.objects.filter(league=league).teams()
        extensions: dict[int | None, datetime | None] = {
            author: max((student.extension for student in team if student.extension), default=None)
            for author, team in self._teams.items()
        }
        entrants = Entrant.objects.filter(player__league=league, player__active=True, bot__retired=False)
        entrants = entrants.filter(unsuspended("bot"))
        players = dict(entrants.values_list("bot", "player"))
        versions = Version.objects.filter(bot__in=entrants.values("bot")).exclude(status=Version.Status.FAILED)
        if league.rules != PRESETS["eaai"]:
            versions = versions.exclude(runtime="eaai")
        self.versions: dict[int, Version] = {}
        """By player: the last valid version that was uploaded in time."""
        self.awaited: set[int] = set()
        """Players who cannot be seated before a verdict: with no valid version yet, or past their deadline."""
        for version in versions.select_related("bot").order_by("number"):
            player, deadline = players.get(version.bot_id), contest.deadline_with(extensions.get(version.bot.owner_id))
            late = deadline and version.uploaded_at > deadline
            if player is None or (version.runtime != HOUSE and (late or not contest.takes(version))):
                continue
            if version.ready:
                self.versions[player] = version
                self.awaited.discard(player)
            elif player not in self.versions or (deadline and deadline < timezone.now()):
                self.awaited.add(player)

    def by_student(self) -> defaultdict[int, list[Version]]:
        """The versions that count for each student, by the student's id: their own and their teammates'."""
        counting = defaultdict(list)
        for version in self.versions.values():
            for student in self._teams.get(version.bot.owner_id or 0, []):
                counting[student.pk].append(version)
        return counting


def join_events(bot: Bot) -> None:
    """Enter a bot that is ready in its leagues' ladders, and in the events that have not begun or take latecomers."""
    for player in Player.objects.filter(entrant__bot=bot).select_related("league").order_by("league_id"):
        player.league.lock()
        if player.pk not in Lineup(player.league).versions:
            continue
        running = Event.objects.unfinished().filter(season__league=player.league, fed_by=None)
        for event in running.exclude(entries__player=player):
            if not rounds.latest(event) or Run.objects.filter(event=event, late_entries=True).exists():
                with suppress(ValidationError):  # A bracket that has been drawn, or a round robin that is full.
                    entries.enter(event, player)


@dataclass
class Prospects:
    """The leagues in which a version counts, and why it will not play elsewhere."""

    leagues: list[League] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)


def prospects(version: Version, entrants: Iterable[Entrant], events: QuerySet[Event]) -> Prospects:
    """What to tell a version's author. Only these `events` are named, since others may be hidden."""
    found, entered = Prospects(), set()
    if version.bot.house or version.bot.retired or version.status == Version.Status.FAILED:
        return found
    for entrant in entrants:
        entered.add(league := entrant.player.league)
        counts, obstacle = _standing(version, entrant)
        found.obstacles += filter(None, [obstacle])
        if not counts:
            continue
        found.leagues.append(league)
        fixed = Pick.objects.filter(player=entrant.player, event__in=events, event__state__in=OPEN_STATES)
        fixed = fixed.filter(version__number__lt=version.number, event__run__follows_uploads=False)
        found.obstacles += [
            f"{pick.event} of {league} began with v{pick.version.number}, and plays that to its end."
            for pick in fixed.select_related("event", "version")
            if pick.event.has_rounds
        ]
    if (author := version.bot.owner) and entered.isdisjoint(classes := list(classes_of(author))):
        found.obstacles += [_not_entered(league, author) for league in classes]
    return found


def _standing(version: Version, entrant: Entrant) -> tuple[bool, str]:
    """Whether a version counts for anything in a league that its bot has entered, and what it misses there."""
    league, author = entrant.player.league, version.bot.owner
    contest, deadline = Contest.of(league), deadline_for(league, author)
    in_time = bool(author and league.assignments.open_to(author, version.uploaded_at).exists())
    if not entrant.player.active:
        return False, f"{version.bot} has been taken out of {league}, so this version does not count there."
    if not contest.allows(version.runtime):
        return False, f"{league} does not take {version.language}, so this version does not count there."
    if not contest.takes(version):
        return False, f"{version.borrows}, which {league} does not allow, so this version does not count there."
    if deadline and deadline < version.uploaded_at:
        where = "in its events" if in_time else "there"
        return in_time, f"The deadline of {league} was {contest.local(deadline)}. This is too late to count {where}."
    if not in_time and league.assignments.filter(created_at__lt=version.uploaded_at).exists():
        in_events = bool(deadline) or Event.objects.unfinished().filter(season__league=league).exists()
        return in_events, f"This came after the deadline of every assignment of {league}, so it is not marked."
    return True, ""


def _not_entered(league: League, author: User) -> str:
    if deadline := missed_deadline(league, author):
        return f"It is not entered in {league}, whose deadline was {Contest.of(league).local(deadline)}."
    return (
        f"It is not entered in {league}, so your teacher does not see it. "
        f"To hand it in, enter it there from the bot's page, or submit it with --league {league.slug}."
    )
