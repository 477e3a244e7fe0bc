"""A contest's roster: joining, extensions, corrections, merges and removals."""

from collections.abc import Sequence
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, ManyToOneRel, Model, OuterRef, QuerySet, UniqueConstraint
from django.urls import reverse

from accounts import invitations
from accounts.models import User
from bots.competitions import enrolment, picks
from bots.models import Bot, Contest, Student
from bots.models.contests import StudentQuerySet
from core.models import unsuspended
from core.text import folded, plain, tidy
from league import members
from league.models import Event, League, Player
from league.validators import save_checked


@transaction.atomic
def correct(student: Student, details: enrolment.Details) -> None:
    _lock(student)
    enrolment.set_details(student, details)
    picks.follow_roster(student.league)


@transaction.atomic
def extend(student: Student, until: datetime | None) -> None:
    student.league.lock()
    contest = Contest.of(student.league)
    if until and not contest.deadline:
        raise ValidationError(f"{student.league} has no deadline to extend. Set one first.")
    if until and contest.deadline and until <= contest.deadline:
        raise ValidationError(f"An extension ends after the deadline, which is {contest.local(contest.deadline)}.")
    save_checked(student, {"extension": until}, ["extension"])


@transaction.atomic
def reissue(student: Student) -> None:
    """Give a place a new code, and take it from the account that holds it."""
    _lock(student)
    student.code = invitations.new_code()
    enrolment.set_account(student, None)


@transaction.atomic
def remove(student: Student) -> None:
    """Take a student off the roster and their bots out of the contest. Events that they were in keep their grades.

    A bot that is in no other league stays with their team, if they have one.
    """
    _lock(student)
    if student.user:
        elsewhere = Player.objects.filter(user=student.user, active=True).exclude(league=student.league)
        _leave_bots_to_team(student, student.user.bots.exclude(entrants__player__in=elsewhere))
        for player in student.league.players.filter(user=student.user, active=True):
            members.change_player(player, active=False)
    _take_off_roster(student)


def _lock(student: Student) -> None:
    student.league.lock()
    try:
        student.refresh_from_db(from_queryset=Student.objects.enrolled())
    except Student.DoesNotExist:
        raise ValidationError(f"{student} has just been taken off the roster.") from None


def _take_off_roster(student: Student) -> None:
    finished = Event.objects.finished().filter(season__league=student.league)
    student.graded_in.set(finished.exclude(pk__in=student.missed.all()))
    graded = (student.picks, student.team_picks, student.graded_in, student.grades, student.overrides)
    if any(rows.exists() for rows in graded):
        Student.objects.filter(pk=student.pk).update(removed=True, user=None, extension=None)
    else:
        student.delete()


def is_code(code: str, **details: object) -> bool:
    return league_of(code) is not None


def address_of_code(code: str, **details: object) -> str | None:
    return reverse("bots:join", query={"code": invitations.tidy(code)}) if is_code(code) else None


def league_of(code: str) -> League | None:
    """The league that a student's own code, or a contest's, leads to."""
    code = invitations.tidy(code)
    shared = Contest.objects.filter(code=code).exclude(admission=Contest.Admission.ROSTER)
    found = Student.objects.unclaimed().filter(code=code).first() or shared.first()
    return found.league if found and not found.league.suspended else None


class WhoAreYou(ValidationError):
    """The class's code does not say which place on the roster is the student's."""


@transaction.atomic
def join(user: User, code: str, who: str | None = None) -> Student:
    """Take the place that a code leads to. Another that the account held on the roster is free again.

    With the class's code, `who` is the number or address of a free place. If it is empty, the account's address is
    tried. If it is None, the student is not on the roster, and gets a new place.
    """
    code = invitations.tidy(code)
    if mine := Student.objects.filter(unsuspended("league"), code=code, user=user).first():
        league = mine.league
    elif found := league_of(code):
        league = found
    else:
        raise ValidationError("That code is mistyped or has been used. Ask your teacher for yours.")
    league.lock()
    held = league.students.filter(user=user).first()
    place = league.students.filter(code=code).first()
    if place != held and league_of(code) is None:
        raise ValidationError("That code has just been used.")
    if place is None and who is not None and (held is None or held.self_made):
        place = _find_place(league, user, who)
    return _take(user, league, place)


def _find_place(league: League, user: User, who: str) -> Student | None:
    """Every classmate knows a name, so that finds a place only if the teacher gave nothing else."""
    free = list(Student.objects.unclaimed().filter(league=league))
    if not free and not who:
        return None
    wanted = plain(tidy(who or user.email))
    found = [
        student
        for student in free
        if wanted in map(plain, list(filter(None, [student.number, student.email])) or [student.name])
    ]
    if len(found) == 1:
        return found[0]
    if not who:
        raise WhoAreYou(f"{league} has a roster. Say who you are, so that your work counts under your name.")
    if found:
        raise WhoAreYou("Several students have that. Ask your teacher for your own code.")
    raise WhoAreYou(
        "No free place on the roster has that. Try your student number, your university address or your full name. "
        "If someone else has taken your place, tell your teacher."
    )


def _take(user: User, league: League, place: Student | None) -> Student:
    held = league.students.filter(user=user).first()
    if place and held and place != held:
        if held.self_made:
            _absorb(place, held)
        else:
            enrolment.set_account(held, None)
    student = place or held or enrolment.enrol(league, user)
    student.hands_in = True
    enrolment.set_account(student, user)
    if not held:  # They may have been taken off the roster before.
        for player in league.players.filter(user=user, active=False, entrant__bot__retired=False):
            members.change_player(player, active=True)
    return student


def _listed_as(address: str) -> StudentQuerySet:
    return Student.objects.unclaimed().exclude(email="").filter(unsuspended("league"), email__iexact=address)


def is_listed(address: str, **details: object) -> bool:
    return _listed_as(address).exists()


def places_for(user: User, address: str) -> list[Student]:
    """The free places that have this address, one to a contest, where the account has none of a teacher's making."""
    placed = [student.league_id for student in user.studies.all() if not student.self_made]
    free = _listed_as(address).exclude(league__in=placed).select_related("league").order_by("league_id", "-pk")
    return list({student.league_id: student for student in free}.values())


@transaction.atomic
def take_places(user: User, address: str) -> list[Student]:
    """Give an account the places that wait for an address which is known to be its own."""
    leagues = [place.league for place in places_for(user, address)]
    for league in leagues:
        league.lock()
    return [_take(user, place.league, place) for place in places_for(user, address) if place.league in leagues]


def welcome(user: User, address: str, **details: object) -> list[str]:
    return [
        f"You are on the roster of {place.league} as {place}. Its organisers, their assistants and any teammates "
        "will get the source of the bots that you enter in it."
        for place in take_places(user, address)
    ]


@transaction.atomic
def merge(student: Student, other: Student) -> Student:
    """Make one row of two that are the same person. It has the teacher's details, the account and all the grades."""
    _lock(student)
    _lock(other)
    if student == other or student.league_id != other.league_id:
        raise ValidationError("Choose another student of the same contest.")
    if student.user and other.user:
        raise ValidationError(
            f"{student} has the account {student.user}, and {other} has {other.user}. A student has only one. "
            "First issue a new code for the row whose account is not wanted."
        )
    kept, duplicate = (other, student) if student.self_made else (student, other)
    user, deleted = kept.user or duplicate.user, kept.account_deleted or duplicate.account_deleted
    _absorb(kept, duplicate)
    kept.user, kept.account_deleted = user, deleted and not user
    kept.save()
    picks.follow_roster(kept.league)
    return kept


def _absorb(kept: Student, duplicate: Student) -> None:
    """Move all that refers to the duplicate, and delete it. The caller saves `kept`."""
    for name in ("number", "email", "team"):
        setattr(kept, name, getattr(kept, name) or getattr(duplicate, name))
    kept.hands_in = kept.hands_in or duplicate.hands_in
    kept.extension = max(filter(None, [kept.extension, duplicate.extension]), default=None)
    kept.missed.set(kept.missed.filter(pk__in=duplicate.missed.all()))
    duplicate.missed.clear()
    for one, other in ((kept, duplicate), (duplicate, kept)):  # A grade for nothing gives way to one for a bot.
        one.grades.filter(
            submission=None, assignment__in=other.grades.exclude(submission=None).values("assignment")
        ).delete()
    # Where only one of two rows can stay, it is that of the place which has the account.
    worker, idler = (duplicate, kept) if duplicate.user or duplicate.account_deleted else (kept, duplicate)
    for relation in Student._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            rows, column = relation.related_model._default_manager.all(), relation.field.name
            for names in _unique_sets(relation.related_model, column):
                rival = rows.filter(**{name: OuterRef(name) for name in names} | {column: worker})
                rows.filter(Exists(rival), **{column: idler}).delete()
            rows.filter(**{column: duplicate}).update(**{column: kept})
    kept.team_picks.remove(*kept.picks.all())
    duplicate.delete()


def _unique_sets(model: type[Model], column: str) -> list[Sequence[str]]:
    declared = [each.fields for each in model._meta.constraints if isinstance(each, UniqueConstraint)]
    return [names for names in [*declared, *model._meta.unique_together] if column in names]


def leave_bots_to_teams(user: User, **details: object) -> None:
    """Keep a team's bots in play when the account that owns them is deleted."""
    for student in user.studies.exclude(team="").select_related("league").order_by("league_id"):
        student.league.lock()
        _leave_bots_to_team(student, Bot.objects.filter(owner=user))


def _leave_bots_to_team(student: Student, bots: QuerySet[Bot]) -> None:
    heir = student.with_teammates().exclude(pk=student.pk).exclude(user=None).first()
    if heir is None or heir.user is None:
        return
    for bot in bots.filter(entrants__player__league=student.league, entrants__player__active=True):
        taken = {folded(name) for name in heir.user.bots.filter(retired=False).values_list("name", flat=True)}
        bot.versions.filter(uploaded_by=None).update(uploaded_by=student.user)
        bot.owner, bot.name = heir.user, f"{bot.name[:28]} #{bot.pk}" if folded(bot.name) in taken else bot.name
        bot.save(update_fields=["owner", "name"])
        for player in Player.objects.filter(entrant__bot=bot):
            stays = player.league_id == student.league_id
            members.change_player(player, user=heir.user if stays else None, active=stays)
    picks.follow_roster(student.league)


def forget_account(user: User) -> None:
    """Keep a deleted account's places for their grades. Only those who joined by a code agreed to stay named."""
    for student in user.studies.select_related("league").order_by("league_id"):
        student.league.lock()
        if student.self_made and not student.hands_in:
            if not student.picks.exists():
                student.delete()
                continue
            student.name = f"Deleted account {student.pk}"
            for pick in student.picks.select_related("version__bot"):
                pick.name = pick.version.bot.name
                pick.save(update_fields=["name"])
        student.account_deleted = True
        student.save()
