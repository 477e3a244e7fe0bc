"""Who may see which bots and matches. Pages and the API both ask here.

A bot is seen by whoever can see a league that it is in. Its source, its logs and the reasons for its faults
are for its authors: its owner, the owner's teammates in a contest that it is in, and administrators.

A contest's staff are its organisers and their assistants. They see its roster and grades, give extensions, and read
the source that students hand in. Everything else that changes a contest is for its organisers.
"""

from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest

from accounts.models import User
from bots.competitions import entries
from bots.models import Assignment, Bot, Duel, Entrant, Fingerprint, Grade, Pick, Student, Submission, Version
from bots.models.duels import DuelQuerySet
from core.models import unsuspended
from league import access
from league.models import League


def bots(request: HttpRequest) -> QuerySet[Bot]:
    if request.user.is_superuser:
        return Bot.objects.all()
    seen = Q(house=True) | Q(pk__in=Entrant.objects.filter(player__league__in=access.leagues(request)).values("bot"))
    return Bot.objects.filter(unsuspended(), seen | Q(owner=request.user) if request.user.is_authenticated else seen)


def versions(request: HttpRequest) -> QuerySet[Version]:
    return Version.objects.filter(bot__in=bots(request)).select_related("bot")


def entrants(request: HttpRequest, bot: Bot) -> QuerySet[Entrant]:
    seen = bot.entrants.filter(player__league__in=access.leagues(request))
    return seen.select_related("player__league", "benched__bot")


def duels(request: HttpRequest) -> DuelQuerySet:
    if request.user.is_superuser:
        return Duel.objects.for_display()
    seen = Q(event__in=access.events(request))
    if request.user.is_authenticated:
        own = authored_bots(request.user)
        seen |= Q(event=None) & ~Q(kind=Duel.Kind.MARKING) & (Q(home__bot__in=own) | Q(away__bot__in=own))
        # A replay or a log would give away a teacher's bot, or the deals that a classmate has yet to play.
        final = Submission.objects.filter(final=True).exclude(assignment__in=Assignment.objects.with_open_deals())
        seen |= Q(submission__isnull=False, home__bot__in=own, away__bot__house=True) & ~Q(submission__in=final)
        seen |= Q(submission__in=Submission.objects.filter(assignment__league__in=staffed_leagues(request)))
    return Duel.objects.filter(seen, unsuspended("submission__assignment__league")).for_display()


def assignments(request: HttpRequest) -> QuerySet[Assignment]:
    return Assignment.objects.filter(league__in=access.leagues(request)).select_related("league")


def own_place(request: HttpRequest, league: League) -> Student | None:
    return league.students.filter(user=request.user).first() if request.user.is_authenticated else None


def leagues_to_enter(request: HttpRequest) -> QuerySet[League]:
    return access.leagues(request).filter(kind=League.Kind.BOTS)


def studied_in(user: User, **details: object) -> QuerySet[League]:
    """Students and assistants are members of their contest without having a bot in it."""
    return League.objects.filter(
        Q(pk__in=user.studies.values("league")) | Q(pk__in=user.assisted_contests.values("league"))
    )


def staffed_leagues(request: HttpRequest) -> QuerySet[League]:
    """The contests in which the visitor is an organiser or an assistant."""
    if not request.user.is_authenticated:
        return League.objects.none()
    assisted = request.user.assisted_contests.filter(unsuspended("league")).values("league")
    staffed = Q(pk__in=access.organised_leagues(request).values("pk")) | Q(pk__in=assisted)
    return League.objects.filter(staffed, kind=League.Kind.BOTS)


def is_staff(request: HttpRequest, league: League) -> bool:
    return staffed_leagues(request).filter(pk=league.pk).exists()


def require_staff(request: HttpRequest, league: League) -> None:
    if not is_staff(request, league):
        raise PermissionDenied(f"Only an organiser or an assistant of {league} can do that.")


def students(request: HttpRequest) -> QuerySet[Student]:
    """The rosters that the visitor may read."""
    return Student.objects.enrolled().filter(league__in=staffed_leagues(request))


def authored_bots(user: User) -> QuerySet[Bot]:
    """An account's own bots, and those that its teammates have entered in the team's contest."""
    shared = Entrant.objects.filter(
        player__active=True,
        bot__owner__studies__in=Student.objects.with_teammates_of(user),
        bot__owner__studies__league=F("player__league"),
    )
    return Bot.objects.filter(Q(owner=user) | Q(pk__in=shared.values("bot")))


def owns(request: HttpRequest, bot: Bot) -> bool:
    return request.user.is_superuser or (bot.owner_id is not None and bot.owner_id == request.user.pk)


def require_owner(request: HttpRequest, bot: Bot) -> None:
    if not owns(request, bot):
        raise PermissionDenied(f"That is for the author of {bot} alone.")


def is_author(request: HttpRequest, bot: Bot) -> bool:
    if owns(request, bot):
        return True
    return request.user.is_authenticated and not bot.house and authored_bots(request.user).filter(pk=bot.pk).exists()


def require_author(request: HttpRequest, bot: Bot) -> None:
    if not is_author(request, bot):
        raise PermissionDenied(f"That is for the author of {bot} alone.")


def prospects(request: HttpRequest, version: Version) -> entries.Prospects:
    """Only its authors are told where a version counts."""
    if not is_author(request, version.bot):
        return entries.Prospects()
    return entries.prospects(version, entrants(request, version.bot), access.events(request))


def may_read_source(request: HttpRequest, version: Version) -> bool:
    """Staff read a bot that a student has in their contest, and any version that was graded or compared there."""
    if is_author(request, version.bot):
        return True
    staffed = staffed_leagues(request)
    entered = version.bot.entrants.filter(player__active=True).values("player__league")
    handed_in = students(request).filter(hands_in=True, user__bots=version.bot, league__in=entered)
    graded = Pick.objects.handed_in().filter(version=version, player__league__in=staffed)
    marked = Grade.objects.filter(submission__version=version, student__hands_in=True, assignment__league__in=staffed)
    compared = Fingerprint.objects.filter(version=version, student__hands_in=True, league__in=staffed)
    return handed_in.exists() or graded.exists() or marked.exists() or compared.exists()


def own_seats(request: HttpRequest, duel: Duel) -> list[int]:
    """The seats whose logs and reasons this visitor may read."""
    return [seat for seat, version in enumerate(duel.versions) if is_author(request, version.bot)]


def require_replays(duel: Duel) -> None:
    if not duel.match.over:
        raise PermissionDenied("Seeds, replays and logs appear when the match is over.")
    if duel.pruned:
        raise PermissionDenied("This match's replays and logs have been pruned. Its scores stand.")
