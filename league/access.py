"""Who may see and change what. Pages and the API both ask here.

A league is seen by anyone if it is public, else by its members: accounts that own one of its players, and
browsers that have opened a player's link, unless that player has left. Its organisers, and administrators, see
and manage all of it. A suspended league is seen by administrators alone.
"""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from accounts.models import User
from accounts.sessions import keep_for
from core.models import unsuspended
from core.signals import answers
from games.history import Recorder
from league import online, signals
from league.models import (
    Availability,
    Challenge,
    Event,
    Fixture,
    KeptHands,
    League,
    Notice,
    Player,
    PlayerLink,
    Round,
    Season,
)
from league.models.events import EventQuerySet
from league.models.fixtures import FixtureQuerySet
from league.models.kept_hands import KeptHandsQuerySet

LINK_CODES = "player_links"
_MOST_LINKS = 20  # A phone may be passed round a table, but a session must not grow for ever.
MEMBERS_STAY = timedelta(days=365)


def remember_link(request: HttpRequest, link: PlayerLink) -> None:
    """Treat this browser as the link's player, for as long as the link is not revoked."""
    others = [code for code in request.session.get(LINK_CODES, []) if code != link.code]
    request.session[LINK_CODES] = [link.code, *others][:_MOST_LINKS]
    keep_signed_in(request)


def keep_signed_in(request: HttpRequest) -> None:
    """Make a member's session last a year from this visit. An administrator's is worth too much for that."""
    if not request.user.is_staff:
        keep_for(request, MEMBERS_STAY)


def is_stranger(request: HttpRequest) -> bool:
    return not request.user.is_authenticated and LINK_CODES not in request.session


def own_links(request: HttpRequest) -> QuerySet[PlayerLink]:
    return PlayerLink.objects.working().filter(code__in=request.session.get(LINK_CODES, []))


def own_players(request: HttpRequest) -> QuerySet[Player]:
    """The players that this visitor is, by account or by link."""
    mine = Q(pk__in=own_links(request).values("player"))
    if request.user.is_authenticated:
        # A bot that is retired leaves its league, but its author does not.
        mine |= Q(user=request.user) & (Q(active=True) | Q(league__kind=League.Kind.BOTS))
    return Player.objects.filter(mine, unsuspended("league"))


def is_player(request: HttpRequest, player: Player) -> bool:
    return own_players(request).filter(pk=player.pk).exists()


def organised_leagues(request: HttpRequest) -> QuerySet[League]:
    if not request.user.is_authenticated:
        return League.objects.none()
    return League.objects.all() if request.user.is_superuser else request.user.organised_leagues.filter(unsuspended())


def organises(request: HttpRequest, league: League) -> bool:
    return organised_leagues(request).filter(pk=league.pk).exists()


def require_organiser(request: HttpRequest, league: League) -> None:
    if not organises(request, league):
        raise PermissionDenied(f"Only an organiser of {league} can do that.")


def may_score(request: HttpRequest, fixture: Fixture) -> bool:
    """Organisers score any reported match, and players their own, unless it must be played online."""
    if fixture.match is None or fixture.match.refereed:
        return False
    if has_no_pad(fixture):
        return organises(request, fixture.league)
    plays_in_it = own_players(request).filter(pk__in=fixture.people_ids)
    return organises(request, fixture.league) or plays_in_it.exists()


def has_no_pad(fixture: Fixture) -> bool:
    """Whether Upcard deals the match, or is to."""
    if (match := fixture.match) is None:
        return False
    return match.refereed or (online.mode(fixture.event) == online.REQUIRED and not match.partnership)


def held_seat(request: HttpRequest, fixture: Fixture) -> int | None:
    """The seat that the visitor holds in the match, if any."""
    player = seated_player(request, fixture)
    return None if player is None else fixture.seat_of(player)


def seated_player(request: HttpRequest, fixture: Fixture) -> Player | None:
    """Which of its two sides the visitor plays for."""
    person = seated_person(request, fixture)
    return person and fixture.side_of(person)


def seated_person(request: HttpRequest, fixture: Fixture) -> Player | None:
    """Which of the people in it the visitor is. On a phone that several have used, whoever did so last."""
    own = [] if is_stranger(request) else list(own_players(request).filter(pk__in=fixture.people_ids))
    if len(own) < 2:
        return own[0] if own else None
    codes = request.session.get(LINK_CODES, [])
    holders = dict(PlayerLink.objects.filter(code__in=codes).values_list("code", "player"))
    latest_first = [holders.get(code) for code in codes]
    return min(own, key=lambda one: latest_first.index(one.pk) if one.pk in latest_first else _MOST_LINKS)


def may_claim(request: HttpRequest, player: Player) -> bool:
    """Whether to offer the record: to an account that has none in the league, or to whoever holds its card."""
    if player.league.of_bots or player.user_id or player.is_pair:
        return False
    if request.user.is_authenticated:
        return not player.league.players.filter(user=request.user).exists()
    return not is_stranger(request) and is_player(request, player)


def recorder(request: HttpRequest, fixture: Fixture) -> Recorder:
    """Whom the history names for what this visitor does to a match."""
    return request.user if isinstance(request.user, User) else f"{seated_person(request, fixture)}'s link"


def own_leagues(request: HttpRequest) -> QuerySet[League]:
    """Those that the visitor plays in or has been appointed to organise."""
    appointed = request.user.organised_leagues.values("pk") if request.user.is_authenticated else []
    own = Q(pk__in=appointed) | Q(pk__in=own_players(request).values("league"))
    if isinstance(request.user, User):
        for others in answers(signals.memberships_wanted, League, user=request.user):
            own |= Q(pk__in=others.values("pk"))
    return League.objects.filter(own, unsuspended())


def own_suspended_leagues(request: HttpRequest) -> QuerySet[League]:
    """Those whose suspension the visitor is told of."""
    own = Q(pk__in=PlayerLink.objects.filter(code__in=request.session.get(LINK_CODES, [])).values("player__league"))
    if isinstance(user := request.user, User):
        own |= Q(pk__in=user.organised_leagues.values("pk")) | Q(pk__in=user.players.values("league"))
    return League.objects.filter(own, ~unsuspended())


def public_leagues() -> QuerySet[League]:
    return League.objects.filter(unsuspended(), public=True)


def leagues(request: HttpRequest) -> QuerySet[League]:
    if request.user.is_superuser:
        return League.objects.all()
    if is_stranger(request):
        return public_leagues()
    return League.objects.filter(unsuspended(), Q(public=True) | Q(pk__in=own_leagues(request).values("pk")))


def seasons(request: HttpRequest) -> QuerySet[Season]:
    return Season.objects.filter(league__in=leagues(request)).select_related("league")


def players(request: HttpRequest) -> QuerySet[Player]:
    return Player.objects.filter(league__in=leagues(request)).select_related("league")


def events(request: HttpRequest) -> EventQuerySet:
    return Event.objects.filter(
        Q(hidden=False) | Q(season__league__in=organised_leagues(request)),
        season__league__in=leagues(request),
    ).select_related("season__league")


def events_in(request: HttpRequest, league: League) -> EventQuerySet:
    """The same for one league, which the visitor is known to see. Queries that start from this are much simpler."""
    own = Event.objects.filter(season__league=league).select_related("season__league")
    return own if organises(request, league) else own.filter(hidden=False)


def rounds(request: HttpRequest) -> QuerySet[Round]:
    return Round.objects.filter(event__in=events(request)).select_related("event__season__league")


def fixtures(request: HttpRequest) -> FixtureQuerySet:
    return Fixture.objects.filter(event__in=events(request))


def kept_hands(request: HttpRequest) -> KeptHandsQuerySet:
    """Those of the leagues that the visitor organises, and of the visitor's own matches."""
    own = own_players(request).values("pk")
    sides = Player.objects.filter(Q(pk__in=own) | Q(partner_0__in=own) | Q(partner_1__in=own))
    return KeptHands.objects.filter(Q(league__in=organised_leagues(request)) | Q(home__in=sides) | Q(away__in=sides))


def notices(request: HttpRequest) -> QuerySet[Notice]:
    """The visitor's own, and those of the leagues that they organise."""
    own = Q(player__in=own_players(request)) | Q(league__in=organised_leagues(request))
    return Notice.objects.filter(
        own | Q(unsuspended("league"), user=request.user) if request.user.is_authenticated else own
    )


def challenges(request: HttpRequest) -> QuerySet[Challenge]:
    """The visitor's own, and those of the leagues that they organise."""
    own, organised = own_players(request), organised_leagues(request)
    concerned = Q(challenger__in=own) | Q(opponent__in=own) | Q(event__season__league__in=organised)
    return Challenge.objects.filter(concerned, event__in=events(request))


def availabilities(request: HttpRequest) -> QuerySet[Availability]:
    """Only members and organisers see who is free to play, even in a public league."""
    inside = Q(player__league__in=own_players(request).values("league"))
    return Availability.objects.current().filter(inside | Q(player__league__in=organised_leagues(request)))
