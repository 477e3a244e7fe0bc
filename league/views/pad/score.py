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
from league.views.pad.context import before_last, board, ready_reckoner
from league.views.pad.forms import DisputeForm, KeyForm, PadForm, problems
from league.views.shortcuts import number

ALREADY_THERE = "The other pad had just entered the same, so it counts once. If yours was another hand, enter it again."
REPAIRED = "The pairings have been changed, and the match that this pad was for is no more."

Outcome = dict[str, Any]
"""What came of a request: a `note` or a `refusal` for the player, a `question`, and which hands are `landed`."""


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
        return _follow_repairing(request, pk)
    if table is None and fixture.match and fixture.match.partnership:
        return partners.choose_table(request, fixture)
    outcome: Outcome = {}
    if request.method == "POST":
        by_position = "hand" not in request.POST and (_by_script(request) or "answer" in request.POST)
        try:
            outcome = (_take_at_position if by_position else _take)(request, fixture, table or 0)
        except ValidationError as refusal:
            outcome = {"refusal": " ".join(refusal.messages)}
    if _by_script(request):
        return _state(request, fixture, table, outcome)
    if "landed" in outcome:
        if outcome["note"]:
            messages.info(request, outcome["note"])
        return redirect(partners.address(pk, table))
    context = _context(request, fixture, table)
    reckoner = ready_reckoner(context["match"].rules, context["match"].length)
    return render(request, "pad/score.html", {**context, **outcome, "reckoner": reckoner})


def _follow_repairing(request: HttpRequest, pk: int) -> HttpResponse:
    """A table that is paired again gets a new match. Send whoever sat at the old one to where they now belong."""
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
    if _by_script(request):
        return JsonResponse({"repaired": True}, status=404)
    messages.warning(request, REPAIRED)
    return redirect(onward)


def _take(request: HttpRequest, fixture: Fixture, table: int) -> Outcome:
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
        context = forms.shown(delivered, fixture.match, fixture.players)
        return {"question": render_to_string("pad/question.html", context, request)}
    return {"landed": delivered.keys, "note": ALREADY_THERE if delivered.already_there else ""}


def _take_at_position(request: HttpRequest, fixture: Fixture, table: int) -> Outcome:
    """For a pad that the first release served and that is still open. It sends one hand at a time."""
    assert fixture.match is not None
    form = PadForm(request.POST, fixture.match.rules, fixture.players)
    if not form.is_valid():
        raise ValidationError(problems(form))
    given = {name: form.cleaned_data[name] for name in ("key", "position", "answer")}
    try:
        taken = disputes.take_hand(
            fixture, form.facts, by=access.recorder(request, fixture), sender=_sender(request), table=table, **given
        )
    except disputes.Clash as clash:
        return {"clash": {"question": clash.message, "position": clash.position, "differs": clash.differs}}
    note = "" if taken.new else "That hand was already on the sheet, so it was not added again."
    return {"landed": taken.position, "note": note}


@require_POST
def act(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    """Whatever else a pad's buttons do."""
    fixture = scored_fixture(request, pk, table)
    try:
        outcome = {"note": _act(request, fixture, table or 0)}
    except ValidationError as refusal:
        outcome = {"refusal": " ".join(refusal.messages)}
    if _by_script(request):
        return _state(request, fixture, table, outcome)
    if "refusal" in outcome:
        messages.error(request, outcome["refusal"])
    elif outcome["note"]:
        messages.success(request, outcome["note"])
    return redirect(partners.address(pk, table))


def _act(request: HttpRequest, fixture: Fixture, table: int) -> str:
    by, me = access.recorder(request, fixture), access.seated_player(request, fixture)
    action = request.POST.get("action")
    if action == "undo":
        disputes.undo(fixture, number(request, "hand") or 0, by=by, table=table)
        return "The last hand has been taken back."
    if action == "withdraw" and (withdrawn := KeyForm(request.POST)).is_valid():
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
    """A service worker looks after only the addresses below its own, so this one cannot be a static file."""
    return HttpResponse(render_to_string("pad/worker.js"), content_type="text/javascript")


def _by_script(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def _sender(request: HttpRequest) -> str:
    return str(request.session.setdefault("pad", secrets.token_hex(8)))


def _state(request: HttpRequest, fixture: Fixture, table: int | None, outcome: Outcome) -> JsonResponse:
    context = _context(request, fixture, table)
    first_release = {"position": context["position"], "version": context["league"].revision}
    html = render_to_string("pad/state.html", context, request)
    return JsonResponse({**outcome, **context["standing"], **first_release, "html": html})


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
    terms = repr((match.rule_settings, match.length, [player.name for player in fixture.players]))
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
