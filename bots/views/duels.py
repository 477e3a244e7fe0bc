"""Matches of bots: challenges, the page of one that has no fixture, and any one's download."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from bots import access, replays
from bots.competitions import duels, entries
from bots.models import Version
from bots.views import panels
from bots.views.forms import ChallengeForm
from games import scoresheet
from jobs.tasks import wake_workers
from league import access as league_access
from league.models import League
from league.views.shortcuts import errors_on_form, form_page, live_part, page_of, signed_in


@login_required
def challenge(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    entries.house_bots()
    authored = access.authored_bots(user).filter(retired=False)
    own = Version.objects.filter(bot__in=authored, status=Version.Status.READY).select_related("bot")
    opponents = access.bots(request).filter(retired=False, versions__status=Version.Status.READY).distinct()
    form = ChallengeForm(
        request.POST or None, own=own, opponents=opponents.order_by("-house", "name__plain"), initial=request.GET.dict()
    )
    if form.is_valid():
        given = form.cleaned_data
        with errors_on_form(form):
            opponent = given["opponent"].versions.filter(status=Version.Status.READY).first()
            duel = duels.challenge(user, given["version"], opponent, given["rules"], given["games"])
            wake_workers()
            return redirect(duel)
    lede = "An unrated match against a bot's newest version. Only the two authors see it."
    return form_page(request, "A challenge", form, "Play it", lede=lede if own else "Upload a bot first.")


def duel(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.duels(request), pk=pk)
    page = page_of(range(1, shown.match.game_count + 1), request.GET.get("page"), 10)
    context = {"duel": shown, "match": shown.match, "players": shown.names, "page": page}
    context["sheets"] = scoresheet.sheets(shown.match, page[0], page[-1]) if page else []
    return render(request, "bots/duel.html", context)


@login_required
@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.duels(request), pk=pk)
    if shown.challenger != request.user and not request.user.is_superuser:
        raise PermissionDenied("Only whoever asked for a match can cancel it.")
    duels.void(shown, by=signed_in(request))
    messages.success(request, "The match is cancelled.")
    return redirect(shown)


def transcript(request: HttpRequest, pk: int) -> HttpResponseBase:
    shown = get_object_or_404(access.duels(request), pk=pk)
    access.require_replays(shown)
    return replays.match_file(request, shown)


def event_panel(request: HttpRequest, pk: int) -> HttpResponse:
    """The ladder, or a tournament's progress, for a page that polls."""
    event = get_object_or_404(league_access.events(request), pk=pk, season__league__kind=League.Kind.BOTS)
    return live_part(request, event, "bots/event_live.html", panels.games_in_play(event))
