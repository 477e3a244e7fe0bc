"""What the buttons of a member's page do. Each may return the address to go to next."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse

from core.ratelimit import RateLimit
from league import access, challenges
from league.draw import manual_pairings
from league.models import Challenge, Event, Player
from league.views.pad.links import may_be_online
from league.views.pad.member.overview import open_play, opponents
from league.views.shortcuts import chosen, errors_as_messages, number

TAPS = RateLimit("requests from your page", 120, 3600)


def perform(request: HttpRequest, player: Player) -> str | None:
    TAPS.spend(player.pk)
    with errors_as_messages(request):
        if action := _ACTIONS.get(request.POST.get("do", "challenge")):
            return action(request, player)
        raise ValidationError("That button is no longer on this page.")
    return None


def _meeting(request: HttpRequest, player: Player) -> tuple[Event, Player, Player]:
    events = open_play(access.events_in(request, player.league))
    return chosen(request, "event", events), player, chosen(request, "opponent", opponents(player))


def _challenge(request: HttpRequest, player: Player) -> None:
    event, _, opponent = _meeting(request, player)
    challenges.challenge(event, player, opponent)
    messages.success(request, f"Your challenge has gone to {opponent}.")


def _begin(request: HttpRequest, player: Player) -> str | None:
    fixture = manual_pairings.start_match(*_meeting(request, player))
    return None if may_be_online(fixture) else reverse("pad:score", args=[fixture.match_id])


def _answer(write: Callable[[Challenge], None], role: str, done: str, request: HttpRequest, player: Player) -> None:
    write(chosen(request, "challenge", access.challenges(request).filter(**{role: player})))
    messages.success(request, f"The challenge is {done}.")


def _set_free(free: bool, request: HttpRequest, player: Player) -> None:
    challenges.set_free(player, free)
    messages.success(request, "The others can see that you would like a game." if free else "You are no longer listed.")


def _take_back(request: HttpRequest, player: Player) -> None:
    own = access.fixtures(request).involving_any(player.sides()).exclude(match=None).for_display()
    if (fixture := own.filter(pk=number(request, "fixture") or 0).first()) is None:
        raise ValidationError("You no longer have that match.")
    challenges.take_back(fixture, by=fixture.side_of(player))
    messages.success(request, f"{fixture} has been taken back.")


_ACTIONS: dict[str, Callable[[HttpRequest, Player], str | None]] = {
    "challenge": _challenge,
    "begin": _begin,
    "accept": partial(_answer, challenges.accept, "opponent", "accepted"),
    "decline": partial(_answer, challenges.decline, "opponent", "declined"),
    "withdraw": partial(_answer, challenges.withdraw, "challenger", "withdrawn"),
    "take_back": _take_back,
    "free": partial(_set_free, True),
    "busy": partial(_set_free, False),
}
