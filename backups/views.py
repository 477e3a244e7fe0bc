"""Download a league's file, and load one from another installation."""

import tempfile
from collections.abc import Iterator
from functools import partial
from wsgiref.util import FileWrapper

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from backups import league_files
from core.downloads import DOWNLOADS
from core.http import client_address
from jobs import downloads
from jobs.deferred import Progress
from league.models import Event, League
from league.views.shortcuts import errors_on_form, form_page, organised_league, signed_in
from sheets import export

MOST_AT_ONCE = 20_000
"""A league's file of so many rows takes about a second to write."""


@login_required
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    league = organised_league(request, slug)
    DOWNLOADS.spend(client_address(request))
    events = list(Event.objects.filter(season__league=league).values_list("pk", flat=True))
    return downloads.respond(
        request,
        write_league_file,
        {"league": league.pk},
        filename=f"{league.slug}.upcard",
        content_type="application/octet-stream",
        large=export.is_larger(events, MOST_AT_ONCE, by_hand=True),
        metered=False,
    )


def write_league_file(progress: Progress, league: int) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:
        league_files.export_league(League.objects.get(pk=league), file, partial(progress.report, "Writing the tables"))
        file.seek(0)
        yield from FileWrapper(file)


class LoadForm(forms.Form):
    file = forms.FileField(label="A league's file, from another installation")
    again = forms.BooleanField(label="Load it even if this site has the league already", required=False)

    def clean(self) -> None:
        file = self.cleaned_data.get("file")
        if file and not self.cleaned_data["again"] and (duplicate := league_files.find_duplicate(file)):
            raise forms.ValidationError(
                f"{league_files.duplicate_warning(duplicate)} To go ahead, choose the file again and tick the box."
            )


@login_required
def load(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("An administrator loads a league's file. You can import its hands as a sheet yourself.")
    form = LoadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on_form(form):
            league = league_files.load_league(form.cleaned_data["file"], signed_in(request))
            messages.success(request, f"{league_files.loaded_in_words(league)} You are its organiser.")
            return redirect("desk:league", league.slug)
    return form_page(request, "Load a league", form, "Load it")
