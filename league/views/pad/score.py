"""The pad of one match. It works as plain forms; static/js/pad.js makes it work offline too."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from games import scoresheet
from games.descriptions import hand_in_words
from league import access, challenges
from league.models import Fixture, KeptHands, Player
from league.results import corrections, disputes, kept_hands, pad_sync, writes
from league.views.pad import forms, notices, partners, scorers
from league.views.pad.context import before_last, board, score_table
from league.views.pad.forms import DisputeForm, WithdrawalForm, problems
from league.views.pad.links import pad_or_own_page
from league.views.pad.question import question_context
from league.views.pad.scorers import Scorer, scored_fixture
from league.views.shortcuts import number, show_error

ALREADY_THERE = "The other pad had just entered the same, so it counts once. If yours was another hand, enter it again."
REPAIRED = "The pairings have been changed, and the match that this pad was for is no more."
TAKEN_BACK = "The last hand has been taken back."
PROTOCOL = 4
"""Raise this when the JSON changes, and every open pad reloads itself."""
OUT_OF_DATE = {"refusal": "Upcard has been updated. Reload this page: your hands are kept on this phone.", "version": 0}
"""For a script that posts no `hand` and cannot reload itself. It shows `refusal`, and ignores a sheet of version 0."""

Outcome = dict[str, Any]
"""A request's result. The player is shown its `note`, `error`, `question` or what was `kept` for the organiser.

The phone drops the hands whose keys have `landed`, on the sheet or among those kept.
"""


@never_cache
def score(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    outcome: Outcome = {}
    if request.method == "POST":
        scorer = scorers.identify(request, pk, table)
        if _needs_table(scorer.fixture, table):
            return partners.choose_table(request, scored_fixture(request, pk))
        if _wants_json(request) and "hand" not in request.POST:
            return JsonResponse(OUT_OF_DATE)
        outcome = _attempt(_deliver, request, scorer)
        if _wants_json(request):
            return _reply(request, scorer, table, outcome)
        if "landed" in outcome:
            if words := outcome.get("note") or outcome.get("kept"):
                messages.info(request, words)
            return redirect(partners.address(pk, table))
    try:
        fixture = scored_fixture(request, pk, table)
    except Http404:
        return _follow_new_pairing(request, pk)
    if _needs_table(fixture, table):
        return partners.choose_table(request, fixture)
    if _wants_json(request):
        return _state(request, fixture, table, outcome)
    context = _context(request, fixture, table)
    context["score_table"] = score_table(context["match"].rules, context["match"].length)
    context["ticket"] = scorers.ticket(request, context["fixture"], table)
    return render(request, "pad/score.html", {**context, **outcome})


def _needs_table(fixture: Fixture | None, table: int | None) -> bool:
    return table is None and bool(fixture and fixture.match and fixture.match.partnership)


def _follow_new_pairing(request: HttpRequest, pk: int) -> HttpResponse:
    """A table that is paired again gets a new match. Redirect whoever had the old match's pad open."""
    was = scorers.former_pad(request, pk, 0)
    if _wants_json(request):
        return JsonResponse({"repaired": True}, status=404)
    messages.warning(request, REPAIRED)
    person = Player.objects.filter(pk=was.person or 0).first()
    return redirect(pad_or_own_page(request, person) if person else reverse("desk:event", args=[was.event]))


def _attempt(work: Callable[..., Outcome], *arguments: object) -> Outcome:
    try:
        return work(*arguments)
    except ValidationError as error:
        return {"error": " ".join(error.messages)}


def _deliver(request: HttpRequest, scorer: Scorer) -> Outcome:
    pad, match = scorer.pad, scorer.fixture.match if scorer.fixture else None
    unsent = forms.read_unsent(request.POST, match, pad.names, pad.table, pad.rules)
    answer, asked = forms.read_answer(request.POST, unsent), request.POST.get("asked", "")
    result = kept_hands.receive(pad, unsent, by=scorer.by, barred=scorer.barred, answer=answer, asked=asked)
    if isinstance(result, pad_sync.Question):
        assert match is not None
        return {"question": render_to_string("pad/question.html", question_context(result, match, pad.names), request)}
    if isinstance(result, kept_hands.Kept):
        return {"landed": result.keys, **_kept(result.kept)}
    return {"landed": result.keys, "note": ALREADY_THERE if result.already_there else ""}


def _kept(kept: KeptHands) -> Outcome:
    if kept.waiting:
        return {"kept": f"Upcard has kept {kept} for the organiser to accept. {kept.get_reason_display()}"}
    return {"kept": f"The organiser has {kept.status} {kept}."}


@require_POST
def act(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    """Undo or withdraw a hand, choose the first dealer, or confirm or dispute the result."""
    if _wants_json(request) and request.POST.get("action") in ("undo", "withdraw"):  # These wait in the outbox.
        scorer = scorers.identify(request, pk, table)
        return _reply(request, scorer, table, _attempt(_take_back, request, scorer))
    fixture = scored_fixture(request, pk, table)
    outcome = _attempt(_act, request, fixture, table or 0)
    if _wants_json(request):
        return _state(request, fixture, table, outcome)
    if "error" in outcome:
        show_error(request, outcome["error"])
    elif "note" in outcome:
        messages.success(request, outcome["note"])
    return redirect(partners.address(pk, table))


def _take_back(request: HttpRequest, scorer: Scorer) -> Outcome:
    if request.POST["action"] == "undo":
        kept = kept_hands.undo(scorer.pad, number(request, "hand") or 0, by=scorer.by, barred=scorer.barred)
        return _kept(kept) if kept else {"note": TAKEN_BACK if scorer.fixture else ""}
    if not (form := WithdrawalForm(request.POST)).is_valid():
        raise ValidationError(problems(form))
    kept = kept_hands.withdraw(scorer.pad, form.cleaned_data["key"], by=scorer.by, barred=scorer.barred)
    return _kept(kept) if kept else {}


def _act(request: HttpRequest, fixture: Fixture, table: int) -> Outcome:
    by, me = access.recorder(request, fixture), access.seated_player(request, fixture)
    action = request.POST.get("action")
    if action == "undo":
        disputes.undo(fixture, number(request, "hand") or 0, by=by, table=table)
        return {"note": TAKEN_BACK}
    if action == "dealer":
        writes.set_first_dealer(fixture, 1 if number(request, "seat") else 0, by=by)
    elif action == "confirm" and me:
        disputes.confirm(fixture, me, (number(request, "first") or 0, number(request, "second") or 0), by=by)
    elif action == "dispute" and me:
        if not (form := DisputeForm(request.POST)).is_valid():
            raise ValidationError(problems(form))
        disputes.dispute(fixture, me, form.cleaned_data["reason"], by=by)
    return {}


@never_cache
@require_safe
def token(request: HttpRequest) -> HttpResponse:
    """A CSRF token with its cookie, for a phone whose own has expired while it had hands to send."""
    return JsonResponse({"token": get_token(request)})


@require_safe
def worker(request: HttpRequest) -> HttpResponse:
    """Serve the service worker from the site's root, because it controls only the addresses below its own."""
    return HttpResponse(render_to_string("pad/worker.js"), content_type="text/javascript")


def _wants_json(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _reply(request: HttpRequest, scorer: Scorer, table: int | None, outcome: Outcome) -> JsonResponse:
    """Answer the script, with the sheet if the pad may still see it."""
    if scorer.fixture is None or scorer.barred:
        return JsonResponse(outcome)
    return _state(request, scorer.fixture, table, outcome)


def _state(request: HttpRequest, fixture: Fixture, table: int | None, outcome: Outcome) -> JsonResponse:
    context = _context(request, fixture, table)
    html = render_to_string("pad/state.html", context, request)
    return JsonResponse({**outcome, **context["standing"], "html": html})


def _context(request: HttpRequest, fixture: Fixture, table: int | None) -> dict[str, Any]:
    fixture = get_object_or_404(Fixture.objects.for_scoring(), pk=fixture.pk)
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
    kept = notices.for_pad(request, match)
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
        "may_take_back": bool(me) and not challenges.why_it_stays(fixture),
        "own_kept": kept,
        "organising": access.organises(request, fixture.league),
        # What the script knows of the sheet. It loads the page afresh if the `terms` change.
        "standing": {
            **{"totals": shown["totals"], "over": match.over, "state": corrections.state(match, table)},
            # Who sits here at a first deal and a second, so that an offline pad can go on naming them.
            "people": table is not None and [list(map(str, fixture.partners_at(table, deal))) for deal in (1, 2)],
            "seen": max((hand.pk for hand in hands), default=0),
            "asking": [each.pk for each in kept if each.asking],
            "terms": hashlib.sha256(terms.encode()).hexdigest()[:16],
            "last": undoable
            and {
                "words": hand_in_words(undoable.facts, match.rules, fixture.players),
                "before": before,
            },
        },
    }
