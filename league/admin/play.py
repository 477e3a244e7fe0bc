"""An event's page of play in the admin: its one next step, and a link to record a hand of each open match."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from league.draw import rounds
from league.models import Event
from league.views.shortcuts import errors_as_messages, number, page_of


def play(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.has_perm("league.change_event"):
        raise PermissionDenied
    event = get_object_or_404(Event.objects.select_related("season__league"), pk=pk)
    if request.method == "POST":
        with errors_as_messages(request):
            messages.success(request, f"{rounds.open_next_round(event, number=number(request, 'round'))} is open.")
        return redirect(request.path)
    page = page_of(event.fixtures.in_play().for_display().order_by("table", "pk"), request.GET.get("page"))
    context = {"title": f"Play {event}", "event": event, "page": page}
    if event.has_rounds and not event.finished and not page:
        last = rounds.latest(event)
        context |= {"obstacle": rounds.why_no_more(event), "next_round": last.number + 1 if last else 1}
        context["unscheduled"] = event.format_spec.schedules_ahead and not event.rounds.exists()
    return TemplateResponse(request, "admin/league/event/play.html", admin.site.each_context(request) | context)
