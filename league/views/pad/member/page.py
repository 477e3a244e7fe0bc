"""The page itself, which also answers its own polls and takes its forms, and its manifest."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from core import site_settings
from league import access
from league.models import League, Player
from league.views.pad import notices
from league.views.pad.member import actions, stamps
from league.views.pad.member.overview import Overview

SEEN = "Upcard-Seen"
"""The header in which a poll sends the stamp of what the page shows."""
SIGNED_OUT = "You are not signed in as that member here. Type the code from your card or your mail."


@never_cache
def own_page(request: HttpRequest, pk: int) -> HttpResponse:
    polled = request.method == "GET" and SEEN in request.headers
    if polled and stamps.is_current(request.headers[SEEN], pk):
        return HttpResponse(status=204)
    own = access.own_players(request).filter(league__kind=League.Kind.PEOPLE).select_related("league")
    if (player := own.filter(pk=pk).first()) is None:
        return HttpResponseClientRedirect(request.path) if polled else _turn_away(request, pk, own.first())
    access.keep_signed_in(request)
    if request.method == "POST":
        return redirect(actions.perform(request, player) or request.path)
    overview = Overview(request, player)
    state = stamps.read(player, overview.sides)  # Before the rest, so that the next poll fetches a change in between.
    context = {
        "player": player,
        "own": overview,
        "ahead": overview.ahead,
        "page": overview.results,
        "own_kept": notices.for_player(player),
        "stamp": stamps.sign(state, player, overview.fresh_until()),
    }
    with timezone.override(player.league.zone):
        return render(request, "member/live.html" if polled else "member/page.html", context)


def _turn_away(request: HttpRequest, pk: int, instead: Player | None) -> HttpResponse:
    if instead and not Player.objects.filter(pk=pk).exists():  # A bookmark from before a merge.
        return redirect("pad:next", instead.pk)
    messages.info(request, SIGNED_OUT)
    return redirect("pad:code")


@never_cache
@require_safe
def manifest(request: HttpRequest, pk: int) -> HttpResponse:
    """What a phone needs to put the page on its home screen. It holds no secret."""
    player, start = access.players(request).filter(pk=pk).first(), reverse("pad:next", args=[pk])
    site = site_settings.current()
    short_name = player.league.name if player else str(site)
    icons = [
        {"src": static(f"icon-{size}.png"), "sizes": f"{size}x{size}", "type": "image/png", "purpose": "any maskable"}
        for size in (192, 512)
    ]
    described = {"id": start, "start_url": start, "scope": reverse("home")}
    described |= {"name": site.name or short_name, "short_name": short_name}
    look = {"display": "standalone", "theme_color": "#14402f", "background_color": "#f7f3e8", "icons": icons}
    return JsonResponse({**described, **look}, content_type="application/manifest+json")
