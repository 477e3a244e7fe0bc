"""Downloads: tables for whoever can see a league, and the whole of it for its organisers."""

import tempfile

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from backups import league_files
from core.downloads import rate_limited
from core.http import client_address
from core.ratelimit import RateLimit
from core.spreadsheets import FORMATS, download
from league import access
from league.standings import tables
from league.views.shortcuts import errors_on_form, form_page, league_page, number, organised_league, signed_in
from sheets import export

DOWNLOADS = RateLimit("downloads to this address", 120, 600)


def exports(request: HttpRequest, slug: str) -> HttpResponse:
    league = get_object_or_404(access.leagues(request), slug=slug)
    context = {
        "formats": FORMATS,
        "tables": ("standings", "matches", "hands"),
        "events": access.events(request).filter(season__league=league)[:200],
    }
    return league_page(request, league, "sheets/exports.html", context)


def table(request: HttpRequest, slug: str, what: str, extension: str) -> HttpResponseBase:
    """Of the league, or of the event or season that the query names."""
    league = get_object_or_404(access.leagues(request), slug=slug)
    DOWNLOADS.spend(client_address(request))
    events = access.events(request).filter(season__league=league)
    event = get_object_or_404(events, pk=pk) if (pk := number(request, "event")) else None
    season = get_object_or_404(league.seasons, pk=pk) if (pk := number(request, "season")) else None
    title = f"{league} {event or season or ''} {what}"
    if what == "standings":
        rows = tables.event_table(event) if event else tables.season_table(season or league.current_season())
        return download(title, extension, export.STANDINGS, export.standings(rows))
    chosen = [event] if event else events.filter(season=season) if season else events
    if what == "matches":
        response = download(title, extension, export.MATCHES, export.matches(chosen))
    elif what == "hands":
        response = download(title, extension, export.HANDS, export.hands(chosen))
    else:
        raise Http404
    return response if access.organises(request, league) else rate_limited(request, response)


@login_required
def whole(request: HttpRequest, slug: str) -> HttpResponseBase:
    league = organised_league(request, slug)
    DOWNLOADS.spend(client_address(request))
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    league_files.export_league(league, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{league.slug}.upcard")


class LoadForm(forms.Form):
    file = forms.FileField(label="A league's file, from another installation")
    again = forms.BooleanField(label="Load it even if this site has the league already", required=False)

    def clean(self) -> None:
        file = self.cleaned_data.get("file")
        if file and not self.cleaned_data["again"] and (twin := league_files.twin_of(file)):
            raise forms.ValidationError(
                f"{league_files.warning(twin)} To go ahead, choose the file again and tick the box."
            )


@login_required
def load(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("An administrator loads a league's file. You can import its hands as a sheet yourself.")
    form = LoadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on_form(form):
            return redirect("desk:league", league_files.load_league(form.cleaned_data["file"], signed_in(request)).slug)
    return form_page(request, "Load a league", form, "Load it")
