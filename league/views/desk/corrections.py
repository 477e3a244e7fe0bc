"""The organiser's corrections to one match. Each is previewed first."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from games import scoresheet
from games.actions import REFEREED
from games.models import TABLES, Hand
from league import access
from league.models import Fixture, KeptHands
from league.results import corrections, previews, writes
from league.views import confirmation
from league.views.desk import kept_hands
from league.views.pad.forms import FinalsForm, HandForm, TotalsForm, count_field, seat_field
from league.views.shortcuts import errors_on_form, number, signed_in

Plan = tuple[str, forms.Form, Callable[[], writes.Written]]
"""A title, a form, and the change to make once that form is valid."""
_AT_A_TABLE = {"totals", "forfeit", "stop", "forfeit_both", "void", "resume"}
"""The corrections that a match which began online takes."""


def _fixture(request: HttpRequest, pk: int, *, at_table: bool) -> Fixture:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    access.require_organiser(request, fixture.league)
    if fixture.match and fixture.match.refereed and not (at_table and fixture.at_table):
        raise PermissionDenied(REFEREED)
    return fixture


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    fixture = _fixture(request, pk, at_table=True)
    assert fixture.match is not None
    context = {"fixture": fixture, "match": fixture.match, "players": fixture.players}
    context |= {"sheets": scoresheet.sheets(fixture.match), "history": corrections.history(fixture)}
    open_to_accept = KeptHands.objects.filter(match=pk).exclude(status=KeptHands.Status.ACCEPTED)
    context["kept_cases"] = kept_hands.cases(request, open_to_accept)
    return render(request, "pad/corrections.html", context)


def correct(request: HttpRequest, pk: int, what: str) -> HttpResponse:
    fixture = _fixture(request, pk, at_table=what in _AT_A_TABLE)
    title, form, write = _plan(request, fixture, what)
    assert fixture.match is not None
    preview, seen = None, None if "again" in request.POST else request.POST.get(confirmation.FIELD)
    if form.is_valid():
        # Only values that have been previewed are saved, and only to the match as it was then.
        change = corrections.correction(fixture, write, (form.cleaned_data, corrections.state(fixture.match)))
        with errors_on_form(form):
            try:
                done = previews.apply_if_seen(change, seen)
            except previews.Unconfirmed as unconfirmed:
                preview = unconfirmed.preview
            else:
                messages.success(request, " ".join(["Done.", *done.notes]))
                if Fixture.objects.filter(pk=fixture.pk).exists():
                    return redirect("desk:corrections", pk)
                return redirect("desk:event", fixture.event_id)
    context = {"title": title, "form": form, "preview": preview, "outdated": bool(seen), "fixture": fixture}
    return render(request, "pad/correct.html", context)


def _plan(request: HttpRequest, fixture: Fixture, what: str) -> Plan:
    match, names, by, data = fixture.match, fixture.players, signed_in(request), request.POST or None
    assert match is not None
    game = number(request, "game")
    # A change that asks nothing is previewed at once.
    nothing = forms.Form(request.POST)
    if what in ("hand", "delete"):
        hand = get_object_or_404(Hand, pk=number(request, "hand") or 0, game__match=match)
        name = f"hand {hand.number}" + (f" of table {hand.get_table_display()}" if match.partnership else "")
        if what == "delete":
            return f"Delete {name}", nothing, partial(writes.delete_hand, fixture, hand, by=by)
        changed = HandForm(data, match.rules, names, hand)
        return f"Change {name}", changed, lambda: writes.correct_hand(fixture, hand, changed.facts, by=by)
    if what == "insert":
        new = HandForm(data, match.rules, names)
        new.fields["place"] = count_field("Its number in the game (empty for the end)", 1000)
        if match.partnership:
            new.fields["table"] = seat_field("Its table", [letter for _, letter in TABLES], blank=None)

        def insert() -> writes.Written:
            place, table = new.cleaned_data["place"], new.cleaned_data.get("table", 0)
            return writes.insert_hand(fixture, game or 1, place, new.facts, by=by, table=table)

        return "Add a hand", new, insert
    if what == "totals" and match.length.hollywood:
        card = FinalsForm(data, names, range(1, match.length.most_games + 1))
        so_far = [totals for sheet in scoresheet.sheets(match) for totals, _ in sheet.finals]
        card.initial = dict(zip(card.fields, chain(*so_far), strict=False))
        return "Give the final scores", card, lambda: writes.record_all_totals(fixture, card.finals, by=by)
    if what == "totals":
        stored = match.games.filter(number=game or 0).first()
        totals = TotalsForm(data, names, stored.points if stored else None)

        def state_totals() -> writes.Written:
            given = totals.cleaned_data
            return writes.record_totals(
                fixture, (given["first"], given["second"]), by=by, game=game, winner=given["winner"]
            )

        return "Give the final scores", totals, state_totals
    if what == "forfeit":
        who = forms.Form(data)
        who.fields["seat"] = seat_field("Who forfeits", names, blank=None)
        return "Forfeit the match", who, lambda: writes.forfeit(fixture, who.cleaned_data["seat"], by=by)
    plain: dict[str, tuple[str, Callable[[], writes.Written]]] = {
        "stop": ("End the match as it stands", partial(writes.stop_match, fixture, by=by)),
        "stop_game": ("End the game as it stands", partial(writes.stop_game, fixture, by=by)),
        "forfeit_both": ("Both players forfeit", partial(writes.forfeit_both, fixture, by=by)),
        "void": ("Void the match", partial(writes.void, fixture, by=by)),
        "resume": ("Take back the ending", partial(writes.resume, fixture, by=by, game=game)),
    }
    if what not in plain:
        raise Http404
    return plain[what][0], nothing, plain[what][1]
