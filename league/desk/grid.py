"""Paper results: the final scores of every open table, typed into one page."""

from dataclasses import dataclass

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.models import User
from league.models import Fixture
from league.pad.forms import TotalsForm, problems
from league.pages.requests import number, organised_event, signed_in
from league.scoring import results

MOST_TABLES = 600


@dataclass
class Line:
    fixture: Fixture
    typed: tuple[str, str] = ("", "")
    problem: str = ""


@login_required
def grid(request: HttpRequest, pk: int) -> HttpResponse:
    """Each line is saved or refused by itself, so one slip costs one line."""
    event = organised_event(request, pk)
    if event.league.refereed:
        raise PermissionDenied("This league's matches are the referee's record, and are not typed in.")
    fixtures = event.fixtures.exclude(match=None).for_display().order_by("round__number", "table", "pk")
    sent = [
        int(pk) for pk in request.POST.getlist("table")[:MOST_TABLES] if pk.isascii() and pk.isdigit() and len(pk) < 10
    ]
    refused, saved = {}, 0
    for fixture in fixtures.filter(pk__in=sent):
        line = Line(fixture, (request.POST.get(f"{fixture.pk}-0", ""), request.POST.get(f"{fixture.pk}-1", "")))
        try:
            saved += any(line.typed) and _save(line, number(request, f"{fixture.pk}-game") or 1, signed_in(request))
        except ValidationError as refusal:
            line.problem, refused[fixture.pk] = " ".join(refusal.messages), line
    if request.method == "POST":
        messages.success(request, f"Saved {saved} result{pluralize(saved)}.")
        if not refused:
            return redirect("desk:event", pk)
    lines = {fixture.pk: Line(fixture) for fixture in fixtures.in_play()[:MOST_TABLES]} | refused
    return render(request, "desk/grid.html", {"event": event, "lines": lines.values()})


def _save(line: Line, game: int, by: User) -> bool:
    form = TotalsForm(dict(zip(("first", "second"), line.typed, strict=True)), line.fixture.players)
    if not form.is_valid():
        raise ValidationError(problems(form))
    totals = form.cleaned_data["first"], form.cleaned_data["second"]
    with results.locked(line.fixture) as match:
        if done := match.games.filter(number=game, over=True).first():
            if done.points != totals:
                raise ValidationError(
                    f"This game has meanwhile ended {done.points_0}–{done.points_1}. Correct it if need be."
                )
            return False
        results.record_totals(line.fixture, totals, by=by, game=game)
    return True
