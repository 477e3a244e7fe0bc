"""Views that open an event or a bot to online play, seat a member at their match, void it, and free a seat."""

from functools import partial

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from bots import access as bot_access
from cardroom import access as table_access
from cardroom import interruptions, seating
from cardroom.models import OnlineEvent, OpenBot, Table
from cardroom.views.forms import OnlineForm, OpeningForm
from league import access, repeats
from league.models import Fixture
from league.results import corrections, writes
from league.views.confirmation import confirm
from league.views.shortcuts import errors_as_messages, form_page, organised_event, signed_in


def sit(request: HttpRequest, pk: int) -> HttpResponse:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    if request.method != "POST":
        return redirect(Table.objects.filter(match=pk).first() or fixture)
    with errors_as_messages(request):
        table, _ = table_access.sit_at_match(request, fixture)
        table_access.keep_seat(request, table)
        return redirect(table)
    return redirect(fixture)


def void(request: HttpRequest, pk: int) -> HttpResponse:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk, match__card_table__isnull=False)
    access.require_organiser(request, fixture.league)
    assert fixture.match is not None
    undo = "undo" in request.GET
    if undo and not fixture.match.void:
        return redirect(fixture)
    write = partial(writes.resume if undo else writes.void, fixture, by=signed_in(request))
    title = f"Let {fixture} count again" if undo else f"Void {fixture}"
    with errors_as_messages(request):
        done = confirm(request, title, corrections.correction(fixture, write), back_url=fixture.get_absolute_url())
        messages.success(request, " ".join(["Done.", *done.notes]))
    return redirect(Fixture.objects.filter(pk=fixture.pk).first() or fixture.event)


def free_seat(request: HttpRequest, pk: int, seat: int) -> HttpResponse:
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk, match__card_table__isnull=False)
    access.require_organiser(request, fixture.league)
    if seat not in (0, 1):
        raise Http404
    write = partial(interruptions.free_seat, fixture, seat, by=signed_in(request))
    title = f"Free {fixture.players[seat]}'s seat"
    with errors_as_messages(request):
        done = confirm(request, title, corrections.correction(fixture, write), back_url=fixture.get_absolute_url())
        messages.success(request, " ".join(["Done.", *done.notes]))
    return redirect(fixture)


def event_terms(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    if event.league.refereed:
        raise PermissionDenied("Bots play their matches on the workers.")
    later = repeats.later_weeks(event)
    form = OnlineForm(request.POST or None, OnlineEvent.objects.filter(event=event).first(), len(later))
    if form.is_valid():
        for each in [event, *later] if form.cleaned_data.get("later_weeks") else [event]:
            seating.set_terms(each, form.terms if form.cleaned_data["mode"] else None)
        messages.success(request, "Saved. A match that has begun goes on as it began.")
        return redirect("desk:event", event.pk)
    lede = "Upcard deals, keeps the score and puts the result in the standings. Players sit down from their own links."
    return form_page(request, "Play online", form, lede=lede, back=event)


def bot_terms(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_object_or_404(bot_access.bots(request), pk=pk, house=False)
    bot_access.require_owner(request, bot)
    opening = OpenBot.objects.filter(bot=bot)
    form = OpeningForm(request.POST or None, initial={"tables": opening.values_list("tables", flat=True).first() or 0})
    if form.is_valid():
        if tables := form.cleaned_data["tables"]:
            OpenBot.objects.update_or_create(bot=bot, defaults={"tables": tables})
        else:
            opening.delete()
        messages.success(request, f"Whoever can see {bot} can play it." if tables else f"Only you can play {bot}.")
        return redirect(bot)
    lede = "It plays in the sandbox, as in any match. Its source and its log stay yours alone."
    return form_page(request, f"Let people play {bot}", form, lede=lede, back=bot)
