"""Download a league's file, and load one from another installation."""

import tempfile

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from backups import league_files
from core.http import client_address
from league.views.shortcuts import errors_on_form, form_page, organised_league, signed_in
from sheets.views.exports import DOWNLOADS


@login_required
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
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
            return redirect("desk:league", league_files.load_league(form.cleaned_data["file"], signed_in(request)).slug)
    return form_page(request, "Load a league", form, "Load it")
