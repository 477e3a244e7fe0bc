"""Who has a seat at a table, and who may watch it. Pages and the API both ask here.

A casual table is watched by anyone who has its address, and a league's by anyone who can see its match.
"""

from django.core.cache import cache
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest

from accounts.invitations import tidy
from accounts.models import User
from accounts.sessions import store_for_guest
from bots import access as bot_access
from bots.models import Version
from cardroom import play, seating
from cardroom.models import DAY, MOST_DAYS, Seat, Table, new_key
from core.http import client_address
from core.ratelimit import RateLimit
from league import access
from league.links import WRONG_CODES

HEADER = "Upcard-Seat"
NEW_GAMES = RateLimit("new games from this address", 600, 3600)
NO_SUCH_TABLE = "There is no such table. It may have been cleared away."
NO_SUCH_CODE = "No table has that code. Check it, or ask your friend for the link."

_KEYS = "seats"
_MOST_KEYS = 50
_STILL_WATCHING = 90


def find(request: HttpRequest, key: str, *, following: bool = False) -> tuple[Table, int | None]:
    """The table as it stands, and the visitor's seat at it. None is a spectator."""
    try:
        table = play.current(key)
    except Table.DoesNotExist:
        raise Http404(NO_SUCH_TABLE) from None
    seat = seat_at(request, table)
    if table.match and seat is None and not _may_watch(request, table, following):
        raise Http404(NO_SUCH_TABLE)
    return table, seat


def _may_watch(request: HttpRequest, table: Table, following: bool) -> bool:
    """The query is slow, so a spectator who is `following` the table gets its cached answer."""
    name = f"watching-{table.key}-{request.user.pk}-{request.session.session_key}"
    if following and cache.get(name):
        return True
    allowed = access.fixtures(request).filter(match=table.match_id).exists()
    cache.set(name, allowed, _STILL_WATCHING)
    return allowed


def seat_at(request: HttpRequest, table: Table) -> int | None:
    if table.match:
        return access.held_seat(request, table.match.fixture)
    keys = _keys(request)
    own = (seat for seat in table.sitters.values() if seat.key in keys or (seat.user and seat.user == request.user))
    return min((seat.number for seat in own), default=None)


def by_code(request: HttpRequest, typed: str) -> Table | None:
    WRONG_CODES.check(address := client_address(request))
    table = Table.objects.filter(code=tidy(typed), match=None, version=None).first()
    if table is None:
        WRONG_CODES.spend(address)
    return table


def own_tables(request: HttpRequest) -> QuerySet[Table]:
    """The visitor's casual tables, the latest first."""
    own = Q(key__in=_keys(request)) | (Q(user=request.user) if request.user.is_authenticated else Q(pk=None))
    return Table.objects.filter(pk__in=Seat.objects.filter(own).values("table")).order_by("-pk")


def sitter(request: HttpRequest, name: str = "") -> seating.Sitter:
    """Who the visitor will be at a new table. A guest's browser is given the seat's secret."""
    NEW_GAMES.spend(client_address(request))
    if isinstance(request.user, User):
        return seating.Sitter(request.user)
    remember(request, key := new_key())
    return seating.Sitter(None, key, name)


def remember(request: HttpRequest, key: str) -> None:
    others = [each for each in request.session.get(_KEYS, []) if each != key]
    store_for_guest(request, _KEYS, [key, *others][:_MOST_KEYS])


def keep_seat(request: HttpRequest, table: Table) -> None:
    """A guest's session lasts hours from their last visit, or for a slow game with a friend as long as a move may."""
    if _KEYS in request.session and not table.over:
        request.session.modified = True
        if table.slow and not table.version_id:
            request.session.set_expiry(2 * MOST_DAYS * DAY)


def opponents(request: HttpRequest) -> QuerySet[Version]:
    """The uploads that the visitor may play."""
    allowed = Q(bot__opening__isnull=False)
    if request.user.is_authenticated:
        allowed |= Q(bot__owner=request.user)
    return bot_access.versions(request).filter(allowed, status=Version.Status.READY, bot__retired=False)


def reads_log(request: HttpRequest, table: Table) -> bool:
    return table.over and table.hosted and table.version is not None and bot_access.owns(request, table.version.bot)


def _keys(request: HttpRequest) -> list[str]:
    return [sent] if (sent := request.headers.get(HEADER)) else list(request.session.get(_KEYS, []))
