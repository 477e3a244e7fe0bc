"""The pad of one match. It works as plain forms; static/js/pad.js makes it work offline too."""

import hashlib
import secrets
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from games import scoresheet
from games.descriptions import hand_in_words
from league import access
from league.models import Fixture, Player
from league.results import corrections, disputes, pad_sync, writes
from league.views.pad import forms, partners
from league.views.pad.context import before_last, board, score_table
from league.views.pad.forms import DisputeForm, WithdrawalForm, problems
from league.views.pad.question import question_context
from league.views.shortcuts import number, show_error

ALREADY_THERE = "The other pad had just entered the same, so it counts once. If yours was another hand, enter it again."
REPAIRED = "The pairings have been changed, and the match that this pad was for is no more."
PROTOCOL = 3
"""Raise this when the JSON changes, and every open pad reloads itself."""
OUT_OF_DATE = {"refusal": "Upcard has been updated. Reload this page: your hands are kept on this phone.", "version": 0}
"""For a script that posts no `hand` and cannot reload itself. It shows `refusal`, and ignores a sheet of version 0."""

Outcome = dict[str, Any]
"""A request's result: a `note`, `error` or `question` for the player, and the keys of the hands that `landed`."""


def scored_fixture(request: HttpRequest, pk: int, table: int | None = None) -> Fixture:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    if table is not None and not (fixture.match and fixture.match.partnership):
        raise Http404
    if not access.may_score(request, fixture):
        if access.has_no_pad(fixture):
            raise PermissionDenied(
                "Upcard deals this match and keeps its score, so it has no pad. See the match's page."
            )
        raise PermissionDenied("Only its two players and the organisers can score this match. Scan your card first.")
    return fixture


@never_cache
def score(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    try:
        fixture = scored_fixture(request, pk, table)
    except Http404:
        return _follow_new_pairing(request, pk)
    if table is None and fixture.match and fixture.match.partnership:
        return partners.choose_table(request, fixture)
    outcome: Outcome = {}
    if request.method == "POST":
        if _wants_json(request) and "hand" not in request.POST:
            return JsonResponse(OUT_OF_DATE)
        try:
            outcome = _deliver(request, fixture, table or 0)
        except ValidationError as error:
            outcome = {"error": " ".join(error.messages)}
    if _wants_json(request):
        return _state(request, fixture, table, outcome)
    if "landed" in outcome:
        if outcome["note"]:
            messages.info(request, outcome["note"])
        return redirect(partners.address(pk, table))
    context = _context(request, fixture, table)
    scores = score_table(context["match"].rules, context["match"].length)
    return render(request, "pad/score.html", {**context, **outcome, "score_table": scores})


def _follow_new_pairing(request: HttpRequest, pk: int) -> HttpResponse:
    """A table that is paired again gets a new match. Redirect whoever had the old match's pad open."""
    was = Fixture.history.filter(match_id=pk).first()
    if was is None or Fixture.objects.filter(match=pk).exists():
        raise Http404
    sides = Player.objects.filter(pk__in=[was.home_id, was.away_id])
    if player := access.own_players(request).filter(pk__in=[pk for side in sides for pk in side.people_ids]).first():
        onward = reverse("pad:next", args=[player.pk])
    elif access.organised_leagues(request).filter(seasons__events=was.event_id).exists():
        onward = reverse("desk:event", args=[was.event_id])
    else:
        raise Http404
    if _wants_json(request):
        return JsonResponse({"repaired": True}, status=404)
    messages.warning(request, REPAIRED)
    return redirect(onward)


def _deliver(request: HttpRequest, fixture: Fixture, table: int) -> Outcome:
    assert fixture.match is not None
    unsent = forms.read_unsent(request.POST, fixture.match, fixture.players, table)
    delivered = pad_sync.deliver(
        fixture,
        unsent,
        by=access.recorder(request, fixture),
        sender=_sender(request),
        answer=forms.read_answer(request.POST, unsent),
        asked=request.POST.get("asked", ""),
        table=table,
    )
    if isinstance(delivered, pad_sync.Question):
        context = question_context(delivered, fixture.match, fixture.players)
        return {"question": render_to_string("pad/question.html", context, request)}
    return {"landed": delivered.keys, "note": ALREADY_THERE if delivered.already_there else ""}


@require_POST
def act(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    """Undo or withdraw a hand, choose the first dealer, or confirm or dispute the result."""
    fixture = scored_fixture(request, pk, table)
    try:
        outcome = {"note": _act(request, fixture, table or 0)}
    except ValidationError as error:
        outcome = {"error": " ".join(error.messages)}
    if _wants_json(request):
        return _state(request, fixture, table, outcome)
    if "error" in outcome:
        show_error(request, outcome["error"])
    elif outcome["note"]:
        messages.success(request, outcome["note"])
    return redirect(partners.address(pk, table))


def _act(request: HttpRequest, fixture: Fixture, table: int) -> str:
    by, me = access.recorder(request, fixture), access.seated_player(request, fixture)
    action = request.POST.get("action")
    if action == "undo":
        disputes.undo(fixture, number(request, "hand") or 0, by=by, table=table)
        return "The last hand has been taken back."
    if action == "withdraw" and (withdrawn := WithdrawalForm(request.POST)).is_valid():
        pad_sync.withdraw(fixture, withdrawn.cleaned_data["key"], by=by, sender=_sender(request), table=table)
    elif action == "dealer":
        writes.set_first_dealer(fixture, 1 if number(request, "seat") else 0, by=by)
    elif action == "confirm" and me:
        disputes.confirm(fixture, me, (number(request, "first") or 0, number(request, "second") or 0), by=by)
    elif action == "dispute" and me:
        if not (form := DisputeForm(request.POST)).is_valid():
            raise ValidationError(problems(form))
        disputes.dispute(fixture, me, form.cleaned_data["reason"], by=by)
    return ""


@require_safe
def worker(request: HttpRequest) -> HttpResponse:
    """Serve the service worker from the site's root, because it controls only the addresses below its own."""
    return HttpResponse(render_to_string("pad/worker.js"), content_type="text/javascript")


def _wants_json(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _sender(request: HttpRequest) -> str:
    return str(request.session.setdefault("pad", secrets.token_hex(8)))


def _state(request: HttpRequest, fixture: Fixture, table: int | None, outcome: Outcome) -> JsonResponse:
    context = _context(request, fixture, table)
    html = render_to_string("pad/state.html", context, request)
    return JsonResponse({**outcome, **context["standing"], "html": html})


def _context(request: HttpRequest, fixture: Fixture, table: int | None) -> dict[str, Any]:
    fixture = get_object_or_404(Fixture.objects.for_display(), pk=fixture.pk)
    match, person = fixture.match, access.seated_person(request, fixture)
    me = person and fixture.side_of(person)
    assert match is not None
    sheets = scoresheet.sheets(match)
    hands = [hand for sheet in sheets for hand in sheet.hands if hand.table == (table or 0)]
    seat = fixture.seat_of(me) if me else None
    shown = board(match, sheets, fixture.players, len(hands))
    before: object = before_last(match, sheets) if hands else None
    if table is not None:
        shown |= partners.at_table(fixture, sheets, table, person)
        before = {**shown["totals"], "won": shown["totals"]["won"][: len(hands) - 1]}
    undoable = hands[-1] if hands and disputes.may_take_back(fixture) else None
    terms = repr((PROTOCOL, match.rule_settings, match.length, [player.name for player in fixture.players]))
    return {
        **shown,
        "fixture": fixture,
        "league": fixture.league,
        "address": partners.address(match.pk, table),
        "me": me,
        "person": person,
        "opponent": None if seat is None else fixture.players[1 - seat],
        "confirmed": getattr(fixture, f"confirmed_{seat}", False),
        "my_dispute": fixture.disputes.get(me, "") if me else "",
        "undoable": undoable and undoable.pk,
        "organising": access.organises(request, fixture.league),
        # What the script knows of the sheet. It loads the page afresh if the `terms` change.
        "standing": {
            **{"totals": shown["totals"], "over": match.over, "state": corrections.state(match, table)},
            "seen": max((hand.pk for hand in hands), default=0),
            "terms": hashlib.sha256(terms.encode()).hexdigest()[:16],
            "last": undoable
            and {
                "words": hand_in_words(undoable.facts, match.rules, fixture.players),
                "before": before,
            },
        },
    }
