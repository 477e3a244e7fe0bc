"""Check players in at the desk, members by their ticks and guests by name."""

from functools import partial

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from core import idempotency
from league import members, signups
from league.draw import entries
from league.models import Event, Player
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.forms import NameForm
from league.views.shortcuts import chosen, league_page

FIELDS = ("here", "was_here", "paid", "was_paid", "name", "member")
"""They come with any of the desk's buttons."""
GROUPS = {"all_signed_up": signups.with_a_place, "as_last_time": signups.last_time}
"""The buttons that tick many at once."""


def roll(event: Event) -> list[Player]:
    """List the members, and anyone who has left the club but is in this event."""
    return list(event.league.players.people().filter(Q(active=True) | Q(pk__in=event.entries.values("player"))))


def checked_in(event: Event) -> set[int]:
    return set(event.entries.filter(withdrawn=False, player__partner_0=None).values_list("player", flat=True))


def without_cards(event: Event) -> int:
    """Count the members who cannot reach their pad, having neither a link nor an account."""
    if event.finished or event.league.of_bots:
        return 0
    return event.league.players.people().filter(active=True, guest=False, user=None, links=None).count()


def roll_extras(event: Event) -> dict[str, object]:
    """The context for the roll's ticks of who has paid, and for its buttons that tick many."""
    if event.finished or event.league.of_bots:
        return {}
    paid = set(event.payments.values_list("player", flat=True)) if event.fee else set()
    return {"paid": paid} | ({name: len(group(event)) for name, group in GROUPS.items()} if event.upcoming else {})


def check_in(request: HttpRequest, event: Event) -> HttpResponse | None:
    """Save the ticks and the guest that came with any of the desk's buttons, or return a question about the guest."""
    _save_payments(request, event)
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


def _changed(request: HttpRequest, event: Event, name: str) -> tuple[list[Player], list[Player]]:
    """The players whose box of this name has been ticked, and those whose box has been unticked."""
    now, before = set(request.POST.getlist(name)), set(request.POST.getlist(f"was_{name}"))
    changed = now ^ before
    players = [each for each in event.league.players.people() if str(each.pk) in changed] if changed else []
    return [each for each in players if str(each.pk) in now], [each for each in players if str(each.pk) in before]


def _save_payments(request: HttpRequest, event: Event) -> None:
    paid, unpaid = _changed(request, event, "paid")
    if paid or unpaid:
        signups.mark_paid(event, paid=paid, unpaid=unpaid)
        messages.success(request, "Who has paid is saved.")
        idempotency.mark_saved(request)


def _save_ticks(request: HttpRequest, event: Event) -> None:
    """Save only the ticks that this organiser changed, so that two organisers do not undo each other's."""
    arriving, leaving = _changed(request, event, "here")
    if group := GROUPS.get(action := request.POST.get("action", "")):
        arriving += [player for player in group(event) if player not in leaving]
    if not (arriving or leaving or group or action == "check_in"):
        return
    write = partial(entries.change_field, event, arriving=arriving, leaving=leaving)
    confirm(request, "Change who is here", Change(write, scopes.of_event(event)))
    idempotency.mark_saved(request)
    messages.success(request, f"{len(checked_in(event))} are checked in.")
