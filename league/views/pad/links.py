"""Sign a player in by their card's QR code or short code, and take them to their pad or their own page."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from core.http import client_address
from core.signals import answers
from league import access, links, online, signals
from league.models import Fixture, Player, PlayerLink
from league.views.pad.forms import CodeForm

UNKNOWN = "No player has that code. Check it, or ask the organiser for a new card."


@never_cache
def by_code(request: HttpRequest) -> HttpResponse:
    """Take a member's code, or a class's or a card table's. The home page's box sends it by GET."""
    form = CodeForm(request.GET if "code" in request.GET and not request.POST else request.POST or None)
    if form.is_valid():
        code = form.cleaned_data["code"]
        links.WRONG_CODES.check(address := client_address(request))
        if link := links.look_up(code):
            return _sign_in(request, link)
        if elsewhere := next(filter(None, answers(signals.code_typed, PlayerLink, code=code)), None):
            return redirect(elsewhere)
        links.WRONG_CODES.spend(address)
        form.add_error("code", "No player, class or table has that code. Check it, or ask whoever gave it to you.")
    return render(request, "pad/code.html", {"title": "Enter your code", "form": form, "button": "Find it"})


@never_cache
def by_link(request: HttpRequest, code: str) -> HttpResponse:
    if link := links.find(code, client_address(request)):
        return _sign_in(request, link)
    raise PermissionDenied(UNKNOWN)


def _sign_in(request: HttpRequest, link: PlayerLink) -> HttpResponse:
    access.remember_link(request, link)
    return redirect(pad_or_own_page(request, link.player))


def pad_or_own_page(request: HttpRequest, player: Player) -> str:
    """The address of the player's pad if they have one match to play with real cards, or else of their own page."""
    own = access.fixtures(request).involving_any(player.sides()).in_play().for_display()
    tonight = list(own.filter(event__in=access.events(request).unfinished())[:2])
    if len(tonight) == 1 and not may_be_online(tonight[0]):
        return reverse("pad:score", args=[tonight[0].match_id])
    return reverse("pad:next", args=[player.pk])


def may_be_online(fixture: Fixture) -> bool:
    return bool(fixture.match and fixture.match.refereed) or bool(online.mode(fixture.event))
