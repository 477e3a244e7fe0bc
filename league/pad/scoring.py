"""The pad of one match. It works as plain forms; static/js/pad.js makes it work offline too."""

import secrets
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from games import deriving
from league import access
from league.models import Fixture
from league.pad.boards import board, ready_reckoner
from league.pad.forms import DisputeForm, PadForm, problems
from league.pages.refusals import refusals_shown
from league.pages.requests import number
from league.scoring import results, scorekeeping

ALREADY_THERE = "That hand was already on the sheet, so it was not added again."


def scored_fixture(request: HttpRequest, pk: int) -> Fixture:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    if not access.may_score(request, fixture):
        raise PermissionDenied("Only its two players and the organisers can score this match. Scan your card first.")
    return fixture


@never_cache
def score(request: HttpRequest, pk: int) -> HttpResponse:
    fixture = scored_fixture(request, pk)
    outcome = _take(request, fixture) if request.method == "POST" else {}
    if request.headers.get("Accept") == "application/json":
        context = _context(request, fixture)
        html = render_to_string("pad/state.html", context, request)
        facts = {name: context[name] for name in ("position", "totals", "version")}
        return JsonResponse({**outcome, **facts, "over": context["match"].over, "html": html})
    if "landed" in outcome:
        if outcome["note"]:
            messages.info(request, outcome["note"])
        return redirect("pad:score", pk)
    context = _context(request, fixture)
    return render(request, "pad/score.html", {**context, **outcome, "reckoner": ready_reckoner(context["match"].rules)})


def _take(request: HttpRequest, fixture: Fixture) -> dict[str, Any]:
    assert fixture.match is not None
    form = PadForm(request.POST, fixture.match.rules, fixture.players)
    if not form.is_valid():
        return {"refusal": problems(form)}
    given = {name: form.cleaned_data[name] for name in ("key", "position", "answer")}
    sender = request.session.setdefault("pad", secrets.token_hex(8))
    try:
        taken = scorekeeping.take_hand(
            fixture, form.facts, by=access.recorder(request, fixture), sender=sender, **given
        )
    except scorekeeping.Clash as clash:
        return {"clash": {"question": clash.message, "position": clash.position, "differs": clash.differs}}
    except ValidationError as refusal:
        return {"refusal": " ".join(refusal.messages)}
    return {"landed": taken.position, "note": "" if taken.new else ALREADY_THERE}


def _context(request: HttpRequest, fixture: Fixture) -> dict[str, Any]:
    fixture = get_object_or_404(Fixture.objects.for_display(), pk=fixture.pk)
    match, me = fixture.match, access.seated_player(request, fixture)
    assert match is not None
    sheets = deriving.sheets(match)
    hands = [hand for sheet in sheets for hand in sheet.hands]
    seat = fixture.seat_of(me) if me else None
    return {
        **board(match, sheets, fixture.players, len(hands)),
        "fixture": fixture,
        "league": fixture.league,
        "version": fixture.league.revision,
        "me": me,
        "opponent": None if seat is None else fixture.players[1 - seat],
        "confirmed": getattr(fixture, f"confirmed_{seat}", False),
        "undoable": hands[-1].pk if hands and scorekeeping.may_take_back(fixture) else None,
        "organising": access.organises(request, fixture.league),
    }


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    """Whatever else a pad's buttons do."""
    fixture = scored_fixture(request, pk)
    by, me, action = (
        access.recorder(request, fixture),
        access.seated_player(request, fixture),
        request.POST.get("action"),
    )
    with refusals_shown(request):
        if action == "undo":
            scorekeeping.undo(fixture, number(request, "hand") or 0, by=by)
            messages.success(request, "The last hand has been taken back.")
        elif action == "dealer":
            results.set_first_dealer(fixture, 1 if number(request, "seat") else 0, by=by)
        elif action == "confirm" and me:
            scorekeeping.confirm(fixture, me, (number(request, "first") or 0, number(request, "second") or 0), by=by)
        elif action == "dispute" and me:
            if not (form := DisputeForm(request.POST)).is_valid():
                raise ValidationError(problems(form))
            scorekeeping.dispute(fixture, me, form.cleaned_data["reason"], by=by)
    return redirect("pad:score", pk)
