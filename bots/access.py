"""Who may see which bots and matches. Pages and the API both ask here.

A bot is seen by whoever can see a league that it is in. Its source, its logs and the reasons for its faults
are for its owner and for administrators.
"""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from accounts.models import User
from bots.models import Bot, Duel, Entrant, Version
from bots.models.duels import DuelQuerySet
from league import access
from league.models import League


def bots(request: HttpRequest) -> QuerySet[Bot]:
    if request.user.is_superuser:
        return Bot.objects.all()
    seen = Q(house=True) | Q(pk__in=Entrant.objects.filter(player__league__in=access.leagues(request)).values("bot"))
    return Bot.objects.filter(seen | Q(owner=request.user) if request.user.is_authenticated else seen)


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
        seen |= Q(event=None) & (Q(home__bot__owner=request.user) | Q(away__bot__owner=request.user))
    return Duel.objects.filter(seen).for_display()


def leagues_to_enter(request: HttpRequest) -> QuerySet[League]:
    return access.leagues(request).filter(kind=League.Kind.BOTS)


def studied_in(user: User, **details: object) -> QuerySet[League]:
    """A student is a member of their contest before they have a bot in it."""
    return League.objects.filter(students__user=user)


def owns(request: HttpRequest, bot: Bot) -> bool:
    return request.user.is_superuser or (bot.owner_id is not None and bot.owner_id == request.user.pk)


def require_owner(request: HttpRequest, bot: Bot) -> None:
    if not owns(request, bot):
        raise PermissionDenied(f"That is for the author of {bot} alone.")


def own_seats(request: HttpRequest, duel: Duel) -> list[int]:
    """The seats whose logs and reasons this visitor may read."""
    return [seat for seat, version in enumerate(duel.versions) if owns(request, version.bot)]


def require_replays(duel: Duel) -> None:
    if not duel.match.over:
        raise PermissionDenied("Seeds, replays and logs appear when the match is over.")
    if duel.pruned:
        raise PermissionDenied("This match's replays and logs have been pruned. Its scores stand.")
