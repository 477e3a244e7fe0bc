"""Paper results: the final scores of every open table, typed into one page."""

from dataclasses import dataclass

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from accounts.models import User
from league.desk import doubts
from league.models import Fixture
from league.pad.forms import TotalsForm, problems
from league.pages.requests import number, numbers, organised_event, signed_in
from league.scoring import results

MOST_TABLES = 600


@dataclass
class Line:
    fixture: Fixture
    typed: tuple[str, str] = ("", "")
    problem: str = ""
    #: The scores that the organiser has been asked about, and those that they have said are right.
    doubted: str = ""
    vouched: str = ""


@login_required
def grid(request: HttpRequest, pk: int) -> HttpResponse:
    """Each line is saved or refused by itself, so one slip costs one line."""
    event = organised_event(request, pk)
    if event.league.refereed:
        raise PermissionDenied("This league's matches are the referee's record, and are not typed in.")
    fixtures = event.fixtures.exclude(match=None).for_display().order_by("round__number", "table", "pk")
    sent = numbers(request, "table")[:MOST_TABLES]
    refused, saved = {}, 0
    for fixture in fixtures.filter(pk__in=sent):
        line = Line(fixture, (request.POST.get(f"{fixture.pk}-0", ""), request.POST.get(f"{fixture.pk}-1", "")))
        line.vouched = request.POST.get(f"{fixture.pk}-sure", "")
        try:
            saved += any(line.typed) and _save(line, number(request, f"{fixture.pk}-game") or 1, signed_in(request))
        except ValidationError as refusal:
            line.problem, refused[fixture.pk] = " ".join(refusal.messages), line
    if request.method == "POST":
        if saved or not refused:
            messages.success(request, f"Saved {saved} result{pluralize(saved)}.")
        if not refused:
            return redirect("desk:event", pk)
    lines = {fixture.pk: Line(fixture) for fixture in fixtures.in_play()[:MOST_TABLES]} | refused
    matches = (line.fixture.match for line in lines.values() if line.fixture.match)
    guidance = dict.fromkeys(map(doubts.what_to_write, matches))
    return render(request, "desk/grid.html", {"event": event, "lines": lines.values(), "guidance": guidance})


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
        if (doubt := doubts.doubt(match, totals)) and line.vouched != (scores := f"{totals[0]}–{totals[1]}"):
            line.doubted = scores
            raise ValidationError(f"Not saved. {doubt}")
        results.record_totals(line.fixture, totals, by=by, game=game)
    return True
