"""Check players in at the desk, members by their ticks and guests by name."""

from functools import partial

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from core import idempotency
from league import members
from league.draw import entries
from league.models import Event, Player
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.forms import NameForm
from league.views.shortcuts import chosen, league_page

FIELDS = ("here", "was_here", "name", "member")
"""They come with any of the desk's buttons."""


def roll(event: Event) -> list[Player]:
    """List the members, and anyone who has left the club but is in this event."""
    return list(event.league.players.people().filter(Q(active=True) | Q(pk__in=event.entries.values("player"))))


def checked_in(event: Event) -> set[int]:
    return set(event.entries.filter(withdrawn=False, player__partner_0=None).values_list("player", flat=True))


def check_in(request: HttpRequest, event: Event) -> HttpResponse | None:
    """Save the ticks and the guest that came with any of the desk's buttons, or return a question about the guest."""
    _save_ticks(request, event)
    action, joining = request.POST.get("action"), "member" in request.POST
    if action == "returning":
        player = chosen(request, "player", event.league.players.all())
        write = partial(members.welcome_back, event, player, joining=joining)
        confirm(request, f"Check {player} in", Change(write, scopes.of_event(event)))
    elif action == "guest" or request.POST.get("name", "").strip():
        if event.league.of_bots or not (form := NameForm(request.POST)).is_valid():
            raise ValidationError("Give the guest's name, in at most 80 characters.")
        name = form.cleaned_data["name"]
        taken = members.named(event.league, name)
        if (alike := members.alike(event.league, name)) and (taken or "another" not in request.POST):
            context = {"event": event, "name": name, "alike": alike, "taken": taken, "joining": joining}
            context["interrupted"] = action not in ("guest", "check_in")
            return league_page(request, event.league, "desk/which_guest.html", context)
        player = members.walk_in(event, name, guest=not joining)
    else:
        return None
    idempotency.mark_saved(request)
    messages.success(request, f"{player} is checked in.")
    return None


def _save_ticks(request: HttpRequest, event: Event) -> None:
    """Save only the ticks that this organiser changed, so that two organisers do not undo each other's."""
    now, before = (set(request.POST.getlist(name)) for name in ("here", "was_here"))
    if now == before and request.POST.get("action") != "check_in":
        return
    players = list(event.league.players.people())
    arriving, leaving = (
        [player for player in players if str(player.pk) in ids] for ids in (now - before, before - now)
    )
    write = partial(entries.change_field, event, arriving=arriving, leaving=leaving)
    confirm(request, "Change who is here", Change(write, scopes.of_event(event)))
    idempotency.mark_saved(request)
    messages.success(request, f"{len(checked_in(event))} are checked in.")
