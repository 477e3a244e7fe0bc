"""A member's answer to an event, and the page on which anyone else asks for a place."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.http import client_address
from core.ratelimit import RateLimit
from league import access, links, members, signups
from league.models import Event
from league.views.desk.forms import GuestForm
from league.views.shortcuts import chosen, errors_as_messages, errors_on_form, show_error

REQUESTS = RateLimit("requests for a place from this address", 60, 3600)
ANSWERS = RateLimit("changes of mind", 60, 3600)
_ACTIONS = {"yes": signups.sign_up, "no": signups.decline, "here": signups.check_self_in}


@require_POST
def reply(request: HttpRequest, pk: int) -> HttpResponse:
    """Take "I'm coming", "I can't" or "I'm here", and go back to the page that asked, which shows the outcome."""
    event = get_object_or_404(access.events(request), pk=pk)
    if not (own := access.own_players(request).filter(league=event.league)).exists():
        raise PermissionDenied(f"Only a member of {event.league} can answer. Open your own link first.")
    with errors_as_messages(request):
        if action := _ACTIONS.get(request.POST.get("answer", "")):
            ANSWERS.spend((player := chosen(request, "player", own)).pk)
            action(event, player)
            messages.success(request, f"Your answer for {event} is saved.")
        else:
            show_error(request, "Say whether you are coming.")
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else event)


@never_cache
def ask(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    """Make a visitor a guest of the league, with a link of their own, and sign them up."""
    event = get_object_or_404(Event.objects.select_related("season__league"), pk=pk, hidden=False)
    if event.league.suspended or not constant_time_compare(key, signups.guests_key(event)):
        raise Http404
    if access.own_players(request).filter(league=event.league).exists():
        return redirect(event)
    if not event.open_to_guests:
        raise PermissionDenied("This event does not take requests for a place. Ask its organiser.")
    form = GuestForm(request.POST or None)
    if form.is_valid():
        REQUESTS.spend(client_address(request))
        with errors_on_form(form):
            link = links.link_of(members.sign_up_guest(event, form.cleaned_data["name"]))
            access.remember_link(request, link)
            messages.success(request, f"Your code is {link.code}. It opens your page on any other phone.")
            return redirect(event)
    return render(request, "league/ask.html", {"event": event, "form": form})
