"""Sign a player in by their card's QR code or short code, and take them to their next match."""

from django.core.exceptions import PermissionDenied
from django.db.models import Case, F, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from core.http import client_address
from league import access, links, online
from league.draw import manual_pairings
from league.models import Event, Fixture, PlayerLink
from league.views.pad import notices
from league.views.pad.forms import CodeForm
from league.views.shortcuts import chosen, errors_as_messages, page_of

UNKNOWN = "No player has that code. Check it, or ask the organiser for a new card."
_RESULTS_PER_PAGE, _EVENTS_AHEAD, _NOTICES = 10, 3, 10


def by_code(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request.POST or None)
    if form.is_valid():
        if link := links.find(form.cleaned_data["code"], client_address(request)):
            return _sign_in(request, link)
        form.add_error("code", UNKNOWN)
    return render(request, "pad/code.html", {"title": "Find your match", "form": form, "button": "Find it"})


@never_cache
def by_link(request: HttpRequest, code: str) -> HttpResponse:
    if link := links.find(code, client_address(request)):
        return _sign_in(request, link)
    raise PermissionDenied(UNKNOWN)


def _may_be_online(fixture: Fixture) -> bool:
    return bool(fixture.match and fixture.match.refereed) or bool(online.mode(fixture.event))


def _sign_in(request: HttpRequest, link: PlayerLink) -> HttpResponse:
    access.remember_link(request, link)
    return redirect("pad:next", link.player_id)


@never_cache
def next_match(request: HttpRequest, pk: int) -> HttpResponse:
    """Redirect to the pad if the player has one match to play, and otherwise list their matches."""
    player = get_object_or_404(access.players(request), pk=pk)
    if player.league.of_bots or not access.own_players(request).filter(pk=pk).exists():
        raise PermissionDenied(f"This page is {player}'s own. Scan your card to reach yours.")
    open_play = access.events(request).filter(
        pk__in=Event.objects.whose_format(lambda format: format.players_start_matches),
        season__league=player.league,
        state=Event.State.UNDER_WAY,
        partners="",
    )
    others = player.league.players.people().filter(active=True).exclude(pk=pk)
    if request.method == "POST":
        with errors_as_messages(request):
            fixture = manual_pairings.start_match(
                chosen(request, "event", open_play), player, chosen(request, "opponent", others)
            )
            return redirect("pad:next", pk) if _may_be_online(fixture) else redirect("pad:score", fixture.match_id)
    own = (
        access.fixtures(request)
        .involving_any(player.sides())
        .released()
        .for_display()
        .order_by(Case(When(event__state=Event.State.FINISHED, then=1), default=0), "-pk")
    )
    to_play = list(own.in_play()[:20])
    tonight = [fixture for fixture in to_play if not fixture.event.finished]
    if len(tonight) == 1 and "all" not in request.GET and not _may_be_online(tonight[0]):
        return redirect("pad:score", tonight[0].match_id)
    latest: Fixture | None = own.exclude(match__over=False).first()
    context = {"player": player, "to_play": to_play, "latest": latest, "open_play": open_play, "others": others}
    context["on_a_pad"] = [one for one in to_play if not _may_be_online(one) or access.may_score(request, one)]
    played = own.filter(match__over=True).order_by(F("match__played_on").desc(nulls_last=True), "-pk")
    context["page"] = page_of(played, request.GET.get("page"), _RESULTS_PER_PAGE)
    context["ahead"] = access.events(request).ahead(player.league)[:_EVENTS_AHEAD]
    context["notices"] = player.notices.filter(Q(event=None) | Q(event__hidden=False))[:_NOTICES]
    context["own_kept"] = notices.for_player(player)
    return render(request, "pad/next.html", context)
