"""Importing on the web: choose a sheet, settle what it leaves open, see the preview, and go ahead."""

from dataclasses import fields
from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from core.ratelimit import RateLimit
from league.models import League
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.shortcuts import errors_as_messages, league_page, organised_league, signed_in
from sheets.importer.index import LeagueIndex
from sheets.importer.plans import Plan, Undecided, plan_import, remembering
from sheets.importer.undo import clear_abandoned, undoing
from sheets.importer.writer import import_sheet
from sheets.models import Upload
from sheets.reader.encodings import ENCODINGS
from sheets.reader.exceptions import SheetError, some
from sheets.reader.files import read_file
from sheets.reader.options import ANSWERS, Options
from sheets.reader.rows import MAX_BYTES, tidy
from sheets.reader.sheet import open_table, read_table
from sheets.views.columns import chosen_columns, column_chooser

READINGS = RateLimit("sheets and previews from you", 200, 3600)
KEPT = timedelta(days=1)
SHOWN = 100
_TYPED = [field.name for field in fields(Options) if field.name not in ("columns", "same")]
_CONTROLLED = {"event", "season", "date", "header_row", "scoring", "sides"}  # The preview has a field for each.
_TICKED = ("copy_of", "keep")  # Each is a list of numbers, from tick boxes.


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
        user.sheet_uploads.filter(league=league).only("pk").delete()
        return redirect("sheets:preview", slug, league.sheet_uploads.create(user=user, name=name, data=data).pk)
    context = {"tab": "manage", "form": form, "imports": league.sheet_imports.select_related("user")[:50]}
    return league_page(request, league, "sheets/choose.html", context)


def _options(request: HttpRequest) -> Options:
    given = {name: tidy(value)[:200] for name, value in request.POST.dict().items()}
    columns = chosen_columns(request.POST)
    same = {wrong: right for wrong, _, right in (pair.partition("\t") for pair in request.POST.getlist("same"))}
    answers = {name: given.get(name, "") for name in _TYPED}
    answers |= {name: tidy(",".join(request.POST.getlist(name))) for name in _TICKED}
    allowed = {**ANSWERS, "encoding": tuple(ENCODINGS)}
    answers = {name: value for name, value in answers.items() if value in allowed.get(name, [value])}
    return Options(columns, {tidy(wrong): tidy(right) for wrong, right in same.items() if tidy(right)}, **answers)


@login_required
def preview(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    league, user = organised_league(request, slug), signed_in(request)
    if (upload := league.sheet_uploads.filter(user=user, pk=pk).first()) is None:
        return redirect("sheets:import", slug)  # It has been imported, perhaps by the first click of two.
    READINGS.spend(user.pk)
    chosen = _options(request)
    options = remembering(league, chosen)
    context: dict[str, Any] = {"tab": "manage", "upload": upload, "options": chosen}
    table = None
    try:
        contents = read_file(bytes(upload.data), options.encoding)
        if contents.encoding:
            context |= {"contents": contents, "encodings": ENCODINGS, "read_as": ENCODINGS[contents.encoding]}
        table = open_table(contents, options, upload.name)
        sheet = read_table(table, league.rules, options)
        context["plan"] = plan = plan_import(_index(league), sheet, options)
        context["warned"] = plan.digest
        # An option may have been changed, or a season closed, since the preview that this button was on.
        context["unseen"] = "go" in request.POST and request.POST.get("warned", context["warned"]) != context["warned"]
        if "go" in request.POST and not context["unseen"]:
            write = partial(import_sheet, league, sheet, options, name=upload.name, by=user)
            summary = confirm(request, f"Import {upload.name}", Change(write, plan.scope)).returned.summary
            upload.delete()
            messages.success(request, f"Added {summary}." if summary else "There was nothing new to add.")
            return redirect("sheets:import", slug)
        context |= _comparison(plan, chosen)
    except SheetError as error:
        context |= {"plan": None, "problems": error.problems[:2000], "problem_count": len(error.problems)}
        context["questions"] = error.questions
        if isinstance(error, Undecided):
            context |= _comparison(error.plan, chosen)
    asked = {question.option for question in context.get("questions", ())}
    shown = asked | _CONTROLLED | {*_TICKED} | ({"encoding"} if "contents" in context else set())
    context |= {"asked": asked, "answered": {n: v for n in _TYPED if n not in shown and (v := getattr(chosen, n))}}
    context["chooser"] = table and column_chooser(table, chosen, context.get("questions", ()))
    return league_page(request, league, "sheets/preview.html", context)


def _comparison(plan: Plan, chosen: Options) -> dict[str, Any]:
    """The rows as they compare, and the controls for that. A question stays on the page once it has been answered."""
    comparison = plan.comparison
    recent = sorted({stored.sheet for stored in comparison.index.fixtures if stored.sheet}, reverse=True)[:SHOWN]
    return {
        "marked": plan,
        "rows": plan.shown(SHOWN),
        "questions": comparison.questions,
        "earlier_sheets": {str(pk): comparison.index.describe(pk) for pk in [*recent, *comparison.copies]},
        "copies": chosen.copy_of.split(","),
        "kept": chosen.keep.split(",") if chosen.keep else [],
    }


def _index(league: League) -> LeagueIndex:
    clear_abandoned(league)
    if league.sheet_imports.exclude(working_until=None).exists():
        raise SheetError("An import is still at work in this league. Preview this again when it has ended.")
    return LeagueIndex(league)


@login_required
def undo(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    league = organised_league(request, slug)
    record, imports = get_object_or_404(league.sheet_imports, pk=pk), reverse("sheets:import", args=[slug])
    with errors_as_messages(request):
        confirm(request, f"Undo the import of {record}", undoing(record, by=signed_in(request)), back_url=imports)
        messages.success(request, f"The import of {record} has been undone.")
        if left := [str(link.fixture) for link in record.fixtures.select_related("fixture__home", "fixture__away")]:
            messages.warning(request, f"Kept, because they have been scored or corrected since: {some(left)}.")
    return redirect(imports)
