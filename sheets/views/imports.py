"""Importing on the web: choose a sheet, settle what it leaves open, see the preview, and go ahead."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from core import errors, idempotency
from core.ratelimit import RateLimit
from jobs import deferred
from jobs.models import RequestJob
from jobs.views import own_job
from league.models import Fixture, League
from league.results.previews import Preview
from league.views import confirmation
from league.views.shortcuts import errors_as_messages, league_page, organised_league, signed_in
from sheets.importer.undo import undo_import, undoing
from sheets.models import SheetImport, Upload
from sheets.reader.exceptions import some
from sheets.reader.rows import MAX_BYTES, tidy
from sheets.views import previews

READINGS = RateLimit("sheets and previews from you", 200, 3600)
KEPT, MOST_KEPT = timedelta(days=1), 5
MAX_FORM_BYTES = 500_000
# What can be previewed or imported in about a second.
MOST_BYTES_AT_ONCE, MOST_ROWS_AT_ONCE, MOST_FIXTURES_AT_ONCE = 300_000, 2_000, 20_000


class SheetForm(forms.Form):
    file = forms.FileField(label="A file", required=False, help_text="CSV, TSV, xlsx, Markdown or JSON, up to 50 MB.")
    cells = forms.CharField(label="Or cells, pasted", required=False, strip=False, widget=forms.Textarea({"rows": 5}))

    def clean(self) -> None:
        file = self.cleaned_data.get("file")
        if file and file.size > MAX_BYTES:
            raise forms.ValidationError(f"A sheet can be at most {MAX_BYTES // 10**6} MB. Split it into several.")
        if not self.errors and not (file or self.cleaned_data["cells"].strip()):
            raise forms.ValidationError("Choose a file, or paste cells.")


@login_required
def choose(request: HttpRequest, slug: str) -> HttpResponse:
    league, user = organised_league(request, slug), signed_in(request)
    form = SheetForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        READINGS.spend(user.pk)
        file = form.cleaned_data["file"]
        name, data = (
            (tidy(file.name)[:200], file.read()) if file else ("Pasted cells", form.cleaned_data["cells"].encode())
        )
        Upload.objects.filter(created_at__lt=timezone.now() - KEPT).only("pk").delete()
        latest = list(user.sheet_uploads.order_by("-pk").values_list("pk", flat=True)[: MOST_KEPT - 1])
        user.sheet_uploads.exclude(pk__in=latest).only("pk").delete()
        return redirect("sheets:preview", slug, league.sheet_uploads.create(user=user, name=name, data=data).pk)
    context = {"tab": "manage", "form": form, "imports": league.sheet_imports.select_related("user")[:50]}
    unfinished = RequestJob.objects.filter(account=user, done=False)
    context["jobs"] = unfinished.filter(next_url__startswith=f"/leagues/{slug}/").order_by("pk")
    return league_page(request, league, "sheets/choose.html", context)


@login_required
def preview(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    league, user = organised_league(request, slug), signed_in(request)
    job = _finished_job(request)
    if job and "added" in job.result:
        return _imported(request, league, job.result["added"])
    uploads = league.sheet_uploads.defer("data").annotate(size=Length("data"))
    if (upload := uploads.filter(user=user, pk=pk).first()) is None:
        return redirect("sheets:import", slug)  # It has been imported, perhaps by the first click of two.
    if job:
        return _show(request, upload, job.result, QueryDict(job.arguments["form"]))
    READINGS.spend(user.pk)
    form = request.POST.copy()
    for name in ("csrfmiddlewaretoken", idempotency.FIELD):
        form.pop(name, None)
    if len(sent := form.urlencode()) > MAX_FORM_BYTES:
        return errors.page(request, 413, f"A preview's answers can be at most {MAX_FORM_BYTES:,} bytes in all.")
    submit = partial(previews.submit, deferred.Progress(), pk, sent)
    if not deferred.available():
        return _show(request, upload, submit(), form)
    fixtures = Fixture.objects.filter(event__season__league=league).order_by()
    if upload.size <= MOST_BYTES_AT_ONCE and not fixtures[MOST_FIXTURES_AT_ONCE:].exists():
        with suppress(previews.TooManyRows):
            return _show(request, upload, submit(MOST_ROWS_AT_ONCE), form)
    title = f"{'Import' if 'go' in form else 'Preview'} {upload}"
    arguments = {"upload": pk, "form": sent}
    return redirect(deferred.start(request, previews.submit, arguments, title=title, next_url=request.path))


def _finished_job(request: HttpRequest) -> RequestJob | None:
    """The job whose page has sent the browser back here for its result."""
    if request.method != "GET" or "job" not in request.GET:
        return None
    with suppress(Http404):  # It has expired.
        job = own_job(request, request.GET["job"])
        if job.next_url == request.path and job.result is not None:
            return job
    return None


def _show(request: HttpRequest, upload: Upload, outcome: dict[str, Any], form: QueryDict) -> HttpResponse:
    if "added" in outcome:
        return _imported(request, upload.league, outcome["added"])
    if "unconfirmed" in outcome:
        shown, outdated = Preview(**outcome["unconfirmed"]), bool(form.get(confirmation.FIELD))
        return confirmation.ask(
            request, confirmation.Question(f"Import {upload}", shown, request.path, (), outdated), form
        )
    return league_page(request, upload.league, "sheets/preview.html", {"tab": "manage", "upload": upload, **outcome})


def _imported(request: HttpRequest, league: League, summary: str) -> HttpResponse:
    messages.success(request, f"Added {summary}." if summary else "There was nothing new to add.")
    return redirect("sheets:import", league.slug)


@login_required
def undo(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    league, user = organised_league(request, slug), signed_in(request)
    record, imports = get_object_or_404(league.sheet_imports, pk=pk), reverse("sheets:import", args=[slug])
    with errors_as_messages(request):
        if not _finished_job(request):
            title, change = f"Undo the import of {record}", undoing(record, by=user)
            if change.scope.long and deferred.available():
                arguments = {"record": pk, "by": user.pk}
                start = partial(deferred.start, request, undo_later, arguments, title=title, next_url=request.path)
                change = replace(change, write=start)
            if job := confirmation.confirm(request, title, change, back_url=imports).returned:
                return redirect(job)
        messages.success(request, f"The import of {record} has been undone.")
        if left := [str(link.fixture) for link in record.fixtures.select_related("fixture__home", "fixture__away")]:
            messages.warning(request, f"Kept, because they have been scored or corrected since: {some(left)}.")
    return redirect(imports)


def undo_later(progress: deferred.Progress, record: int, by: int) -> bool:
    progress.report("Deleting its games")
    undo_import(SheetImport.objects.get(pk=record), by=User.objects.get(pk=by))
    return True
