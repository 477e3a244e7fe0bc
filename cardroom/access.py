"""Who has a seat at a table, and who may watch it. Pages and the API both ask here.

A casual table is watched by anyone who has its address, and a league's by anyone who can see its match.

A seat belongs to the account or the browser that sat down. A member's link lets them sit down, but never shows the
cards of a seat that is taken, because organisers have every link and can attach any account to a player.
"""

from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse

from accounts.invitations import tidy
from accounts.models import User
from accounts.sessions import keep_for, store_for_guest
from bots import access as bot_access
from bots.models import Version
from cardroom import play, seating
from cardroom.models import Seat, Table, new_key
from core.http import client_address
from core.ratelimit import RateLimit
from league import access
from league.links import WRONG_CODES
from league.models import Fixture, Player

HEADER = "Upcard-Seat"
NEW_GAMES = RateLimit("new games from this address", 600, 3600)
NO_SUCH_TABLE = "There is no such table. It may have been cleared away."
NO_SUCH_CODE = "No table has that code. Check it, or ask your friend for the link."

SEAT_KEYS = "seats"
_NEXT_KEYS = "next_seat_keys"
_MOST_KEYS = 50
_CASUAL_WAIT, _LEAGUE_WAIT = timedelta(days=9), timedelta(days=90)
"""How long a table may stand with no clock running, and then be looked at."""
_MOVES_IN_A_ROW = 5
"""From one player's move to their next: up to four of the opponent's, across the end of a hand, and their own."""


def find(request: HttpRequest, key: str) -> tuple[Table, int | None]:
    """The table as it stands, and the visitor's seat at it. None is a spectator."""
    try:
        table = play.current(key)
    except Table.DoesNotExist:
        raise Http404(NO_SUCH_TABLE) from None
    if table.suspended and not request.user.is_superuser:
        raise Http404(NO_SUCH_TABLE)
    seat = seat_at(request, table)
    if table.match and seat is not None and not table.over:
        _renew(request, table, seat)
    if table.match and seat is None and not access.fixtures(request).filter(match=table.match_id).exists():
        raise Http404(NO_SUCH_TABLE)
    if seat is not None and not table.over:
        keep_seat(request, table)
        if seat in table.awaited:
            table = play.welcome_back(table, seat)
            seat = seat_at(request, table)
    return table, seat


def seat_at(request: HttpRequest, table: Table) -> int | None:
    keys, user = _keys(request), request.user.pk
    own = [seat for seat in table.sitters.values() if seat.key in keys or (user and seat.user_id == user)]
    if table.match:
        players = table.match.fixture.players
        own = [seat for seat in own if _admitted(request, seat, players[seat.number])]
    return min((seat.number for seat in own), default=None)


def _admitted(request: HttpRequest, seat: Seat, player: Player) -> bool:
    """Whether the visitor, who has the seat's key or its account, still counts as its player."""
    if seat.key in _keys(request):
        return seat.key_admits(player) or access.own_players(request).filter(pk=player.pk).exists()
    return seat.account_admits(player)


def _renew(request: HttpRequest, table: Table, number: int) -> None:
    """Tie a browser's seat to its player's account once it signs in, and to their new link if the old was revoked."""
    seat = table.sitters[number]
    assert table.match is not None
    player = table.match.fixture.players[number]
    if seat.key not in _keys(request):
        return
    if player.user_id and player.user_id == request.user.pk and seat.user_id != player.user_id:
        seat.user_id = player.user_id
        Seat.objects.filter(pk=seat.pk).update(user=player.user_id)
    if seat.link_id is None and (link := access.own_links(request).filter(player=player).first()):
        key = new_key()  # A lost phone, for which the link was revoked, has the old one.
        if Seat.objects.filter(pk=seat.pk, key=seat.key).update(key=key, link=link):
            seat.key, seat.link = key, link
            remember(request, key)


def sit_at_match(request: HttpRequest, fixture: Fixture) -> tuple[Table, int]:
    """Seat the visitor at their league match, unless they hold a seat there already."""
    table = Table.objects.filter(match=fixture.match_id).first()
    if table and (table.begun or not table.over) and (seat := seat_at(request, table)) is not None:
        _renew(request, table, seat)
        return seating.sit_at_match(fixture, seat), seat
    if (seat := access.held_seat(request, fixture)) is None:
        raise PermissionDenied("Only its two players can sit down to this match. Scan your card first.")
    NEW_GAMES.spend(client_address(request))
    member = _member(request, fixture.players[seat])
    table = seating.sit_at_match(fixture, seat, member)
    if table.over:
        raise ValidationError("This match is over.", code="over")
    if member.link:
        remember(request, member.key)
    return table, seat


def _member(request: HttpRequest, player: Player) -> seating.Sitter:
    """An account holds the seat only if the player is its own: on a borrowed phone, somebody else may be signed in."""
    if isinstance(request.user, User) and player.user_id == request.user.pk:
        return seating.Sitter(request.user, new_key())  # This key is shown to nobody, and marks the seat as held.
    return seating.Sitter(None, new_key(), link=access.own_links(request).filter(player=player).first())


def by_code(request: HttpRequest, typed: str) -> Table | None:
    WRONG_CODES.check(address := client_address(request))
    if (table := _with_code(typed)) is None:
        WRONG_CODES.spend(address)
    return table


def _with_code(typed: str) -> Table | None:
    return Table.objects.filter(code=tidy(typed), match=None, version=None).first()


def address_of_code(code: str, **details: object) -> str | None:
    table = _with_code(code)
    return reverse("cardroom:join", args=[table.code]) if table else None


def own_tables(request: HttpRequest) -> QuerySet[Table]:
    """The visitor's casual tables, the latest first."""
    own = Q(key__in=_keys(request)) | (Q(user=request.user) if request.user.is_authenticated else Q(pk=None))
    return Table.objects.filter(pk__in=Seat.objects.filter(own).values("table"), match=None).order_by("-pk")


def sitter(request: HttpRequest, name: str = "") -> seating.Sitter:
    """Who the visitor will be at a new table. A guest's browser is given the seat's secret."""
    NEW_GAMES.spend(client_address(request))
    if isinstance(request.user, User):
        return seating.Sitter(request.user)
    remember(request, key := new_key())
    return seating.Sitter(None, key, name)


def remember(request: HttpRequest, key: str) -> None:
    keys = [key, *(each for each in request.session.get(SEAT_KEYS, []) if each != key)]
    if len(keys) > _MOST_KEYS:  # Seats at finished games go first, and then those against bots.
        held = Seat.objects.filter(key__in=keys, table__ending="").values_list("key", "table__version")
        worth = {key: 3} | {each: 1 if bot else 2 for each, bot in held if each != key}
        keys = sorted(keys, key=lambda each: -worth.get(each, 0))[:_MOST_KEYS]
    store_for_guest(request, SEAT_KEYS, keys)


def move_seat_here(request: HttpRequest, key: str) -> Table:
    """Give this browser the seat that has the key, and at a league's table its player's link too.

    There it also gets a key of its own for `take_sole_hold`, which must wait, as chat programs open links too.
    """
    seat = Seat.objects.filter(key=key).select_related("table", "link").last()  # A rematch keeps the key.
    if seat is None or not seat.shown_key:
        raise PermissionDenied("No seat has that link. It may have been freed or revoked, or its table cleared away.")
    arriving = key not in request.session.get(SEAT_KEYS, ())
    remember(request, key)
    if seat.link:
        access.remember_link(request, seat.link)
    if seat.link and arriving and not seat.table.over:
        remember(request, own := new_key())
        earlier = request.session.get(_NEXT_KEYS, {}).items()
        request.session[_NEXT_KEYS] = {old: new for old, new in earlier if old in _keys(request)} | {key: own}
    keep_seat(request, seat.table)
    return seat.table


def shares_seat(request: HttpRequest, table: Table, seat: int | None) -> bool:
    """Whether the visitor came to a league's seat by its link, and the browser that gave out the link still has it."""
    return seat in table.sitters and table.sitters[seat].key in request.session.get(_NEXT_KEYS, ())


def take_sole_hold(request: HttpRequest, table: Table, seat: int | None) -> None:
    """Take a shared seat from all other browsers and accounts. An organiser may have sat down and sent its link."""
    if seat is None or HEADER in request.headers or not shares_seat(request, table, seat):
        return
    held = table.sitters[seat]
    own, user = request.session[_NEXT_KEYS][held.key], held.user_id if held.user_id == request.user.pk else None
    with transaction.atomic():
        if Seat.objects.filter(pk=held.pk, key=held.key).update(key=own, user=user):
            Table.objects.filter(pk=table.pk).update(access_version=F("access_version") + 1)
            held.key, held.user_id, table.access_version = own, user, table.access_version + 1


def keep_seat(request: HttpRequest, table: Table) -> None:
    """Keep a session that holds seats for as long as this game could go on without it."""
    if SEAT_KEYS in request.session and not table.over:
        moves = timedelta(seconds=table.move_seconds * (1 if table.version_id else _MOVES_IN_A_ROW))
        keep_for(request, moves + (_LEAGUE_WAIT if table.match_id else _CASUAL_WAIT))


def opponents(request: HttpRequest) -> QuerySet[Version]:
    """The uploads that the visitor may play."""
    allowed = Q(bot__opening__isnull=False)
    if request.user.is_authenticated:
        allowed |= Q(bot__owner=request.user)
    return bot_access.versions(request).filter(allowed, status=Version.Status.READY, bot__retired=False)


def reads_log(request: HttpRequest, table: Table) -> bool:
    return table.over and table.hosted and table.version is not None and bot_access.owns(request, table.version.bot)


def _keys(request: HttpRequest) -> list[str]:
    return [sent] if (sent := request.headers.get(HEADER)) else list(request.session.get(SEAT_KEYS, []))
