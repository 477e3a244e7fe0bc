"""A bot and its versions."""

import io
import json
import zipfile

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.authentication import token_or_login_required
from bots import access, versions
from bots.competitions import bounds, duels, entries, quotas
from bots.models import Bot, BotFile, Duel, Entrant, Mark, Pick, Submission, Version
from bots.views import kit
from bots.views.forms import BoundsForm, NoteForm
from core.http import public_url
from core.models import unsuspended
from core.spreadsheets import attachment, file_name
from jobs.tasks import wake_workers
from league.models import League
from league.views.shortcuts import chosen, errors_as_messages, form_page, page_of, signed_in
from upcard_kit.arena.packaging import requirements
from upcard_kit.house import HOUSE_BOTS


def mine(request: HttpRequest) -> HttpResponse:
    authored = access.authored_bots(request.user) if request.user.is_authenticated else Bot.objects.none()
    own = authored.filter(unsuspended(), retired=False).prefetch_related("versions")
    house = [(bot, HOUSE_BOTS[bot.name].description) for bot in entries.house_bots()]
    context = {
        "own": own,
        "suspended": authored.filter(~unsuspended()),
        "benched": _benched(Entrant.objects.filter(bot__in=own)),
        "house": house,
        "may_start": not request.user.is_authenticated or quotas.may_start_contests(request.user),
        "leagues": access.leagues_to_enter(request)[:50],
        "packages": requirements.in_words(versions.offered_packages()),
        "kit": public_url(request, reverse("bots:kit", args=[kit.FILENAME])),
    }
    return render(request, "bots/mine.html", context)


def bot(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.bots(request).select_related("owner"), pk=pk)
    entrants = access.entrants(request, shown)
    context = {
        "bot": shown,
        "owns": access.owns(request, shown) and not shown.house,
        "authors": access.is_author(request, shown) and not shown.house,
        "description": HOUSE_BOTS[shown.name].description if shown.house else "",
        "versions": shown.versions.all()[:50],
        "benched": _benched(entrants),
        "entrants": entrants,
        "other_leagues": access.leagues_to_enter(request).exclude(players__entrant__bot=shown),
        "page": page_of(access.duels(request).of(shown).order_by("-pk"), request.GET.get("page"), 20),
    }
    return render(request, "bots/bot.html", context)


def _benched(entrants: QuerySet[Entrant]) -> set[int]:
    return set(entrants.exclude(benched=None).values_list("benched", flat=True))


def _version(request: HttpRequest, pk: int, number: int) -> Version:
    return get_object_or_404(access.versions(request), bot=pk, number=number)


def version(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    shown = _version(request, pk, number)
    owns = access.is_author(request, shown.bot) and not shown.bot.house
    entrants = access.entrants(request, shown.bot)
    context = {
        "version": shown,
        "bot": shown.bot,
        "owns": owns,
        "bounds": BoundsForm(),
        "note_form": NoteForm(initial={"note": shown.note}),
        "parameters": json.dumps(shown.parameters)
        if shown.parameters and access.may_read_source(request, shown)
        else "",
        "superseded": shown.ready and (versions.current(shown.bot) or shown).plays_as != shown.plays_as,
        "has_last": shown.bot.versions.filter(number__lt=number, status=Version.Status.READY).exists(),
        "entrants": entrants,
        "benched": _benched(entrants),
        "prospects": access.prospects(request, shown),
        "readable": shown.file_id and access.may_read_source(request, shown),
        "tests": access.duels(request).filter(home=shown, kind=Duel.Kind.TEST).order_by("-pk")[:5],
    }
    return render(request, "bots/version.html", context)


@token_or_login_required
def source(request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
    shown = _version(request, pk, number)
    if not access.may_read_source(request, shown):
        raise PermissionDenied(f"That is for the author of {shown.bot} alone.")
    if shown.file_id is None:
        raise Http404
    files = io.BytesIO(BotFile.objects.get(pk=shown.file_id).data)
    if shown.parameters:
        with zipfile.ZipFile(files, "a") as archive:
            archive.writestr(f"parameters-of-version-{shown.pk}.json", json.dumps(shown.parameters))
    return attachment(file_name(str(shown), "zip"), "application/zip", [files.getvalue()])


@login_required
@require_POST
def test(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    shown = _version(request, pk, number)
    access.require_author(request, shown.bot)
    if not (form := BoundsForm(request.POST)).is_valid():
        return form_page(request, f"Test {shown}", form, "Test it", back=shown)
    with errors_as_messages(request):
        duel = duels.compare_with_last(signed_in(request), shown, bounds=bounds.in_percent(**form.cleaned_data))
        wake_workers()
        return redirect(duel)
    return redirect(shown)


@login_required
@require_POST
def note(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    shown = _version(request, pk, number)
    access.require_author(request, shown.bot)
    if not (form := NoteForm(request.POST)).is_valid():
        return form_page(request, f"A note on {shown}", form, "Save the note", back=shown)
    with errors_as_messages(request):
        versions.write_note(shown, form.cleaned_data["note"])
        messages.success(request, "The note is saved.")
    return redirect(shown)


@login_required
def restore(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    shown = _version(request, pk, number)
    access.require_author(request, shown.bot)
    if request.method != "POST":
        lede = (
            f"A copy of v{number} becomes the newest version, and the others are kept. It counts as an upload made "
            "now: ladders place it afresh, but it is too late for a deadline that has passed, and an event that has "
            "begun keeps its version unless it follows uploads."
        )
        return form_page(request, f"Put {shown} back in play", forms.Form(), "Put it back", lede=lede, back=shown)
    with errors_as_messages(request):
        playing = versions.restore(signed_in(request), shown)
        messages.success(request, f"The newest version, v{playing.number}, plays as v{number} did.")
        return redirect(playing)
    return redirect(shown)


def _own_bot(request: HttpRequest, pk: int) -> Bot:
    own = get_object_or_404(access.bots(request), pk=pk, house=False)
    access.require_owner(request, own)
    return own


@login_required
@require_POST
def enter(request: HttpRequest, pk: int) -> HttpResponse:
    own = _own_bot(request, pk)
    with errors_as_messages(request):
        league = chosen(request, "league", access.leagues_to_enter(request))
        entries.enter(own, league)
        messages.success(request, f"{own} is in {league}.")
    return redirect(own)


@login_required
def retire(request: HttpRequest, pk: int) -> HttpResponse:
    own = _own_bot(request, pk)
    if request.method == "POST":
        versions.retire(own)
        messages.success(request, f"{own} is retired.")
        return redirect("bots:mine")
    lede = (
        "Its files and logs are deleted for good, and it leaves its contests. Its results stay, and it forfeits "
        "the games that it has yet to play in an event."
    )
    if kept := League.objects.filter(players__picks__in=Pick.objects.handed_in().filter(version__bot=own)).distinct():
        lede += f" The organisers of {' and '.join(map(str, kept))} keep the source that played in their events."
    if Submission.objects.filter(version__bot=own, grades__student__hands_in=True).exists():
        lede += " A version that was handed in for an assignment stays with that assignment."
    if Mark.objects.filter(opponent__bot=own).exists():
        lede += " A version that is an assignment's yardstick stays, and goes on playing there."
    return form_page(request, f"Retire {own}", forms.Form(), "Retire it", lede=lede, danger=True, back=own)
