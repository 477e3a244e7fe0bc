"""Read an uploaded sheet as the preview's form says, and describe or import it. A request or a worker does this."""

from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

from django.http import QueryDict
from django.template.loader import render_to_string

from jobs.deferred import Progress
from league.models import League
from league.results import previews
from league.views import confirmation
from sheets.importer.index import LeagueIndex
from sheets.importer.plans import Plan, Undecided, plan_import, remembering
from sheets.importer.undo import clear_abandoned
from sheets.importer.writer import import_sheet
from sheets.models import Upload
from sheets.reader.encodings import ENCODINGS
from sheets.reader.exceptions import SheetError
from sheets.reader.files import read_file
from sheets.reader.options import ANSWERS, Options
from sheets.reader.rows import tidy
from sheets.reader.sheet import open_table, read_table
from sheets.views.columns import chosen_columns, column_chooser

SHOWN = 100
_TYPED = [field.name for field in fields(Options) if field.name not in ("columns", "same")]
_CONTROLLED = {"event", "season", "date", "header_row", "scoring", "sides"}  # The preview has a field for each.
_TICKED = ("copy_of", "keep")  # Each is a list of numbers, from tick boxes.


class TooManyRows(Exception):
    """The file is small, but it holds more than there is time for."""


def submit(progress: Progress, upload: int, form: str, most_rows: int | None = None) -> dict[str, Any]:
    """Act on the preview's form, which is given as a query string.

    The answer has one key: `added` once it is imported, `unconfirmed` with a `Preview` to confirm, or `form_html`.
    """
    stored, sent = Upload.objects.select_related("league", "user").get(pk=upload), QueryDict(form)
    league, chosen = stored.league, _options(sent)
    options = remembering(league, chosen)
    context: dict[str, Any] = {"league": league, "options": chosen}
    table = None
    try:
        progress.report("Reading the sheet")
        contents = read_file(bytes(stored.data), options.encoding)
        if most_rows is not None and sum(map(len, contents.tabs.values())) > most_rows:
            raise TooManyRows
        if contents.encoding:
            context |= {"contents": contents, "encodings": ENCODINGS, "read_as": ENCODINGS[contents.encoding]}
        table = open_table(contents, options, stored.name)
        progress.report("Checking its rows")
        sheet = read_table(table, league.rules, options)
        progress.report("Comparing it with the league")
        context["plan"] = plan = plan_import(_index(league), sheet, options)
        context["warned"] = plan.digest
        # An option may have been changed, or a season closed, since the preview that this button was on.
        context["unseen"] = "go" in sent and sent.get("warned", plan.digest) != plan.digest
        if "go" in sent and not context["unseen"]:
            report = partial(progress.report, "Storing the games")
            write = partial(import_sheet, league, sheet, options, name=stored.name, by=stored.user, report=report)
            done = previews.apply_if_seen(previews.Change(write, plan.scope), sent.get(confirmation.FIELD))
            stored.delete()
            return {"added": done.returned.summary}
        context |= _comparison(plan, chosen)
    except previews.Unconfirmed as unconfirmed:
        return {"unconfirmed": asdict(replace(unconfirmed.preview, returned=None))}
    except SheetError as error:
        context |= {"plan": None, "problems": error.problems[:2000], "problem_count": len(error.problems)}
        context["questions"] = error.questions
        if isinstance(error, Undecided):
            context |= _comparison(error.plan, chosen)
    asked = {question.option for question in context.get("questions", ())}
    shown = asked | _CONTROLLED | {*_TICKED} | ({"encoding"} if "contents" in context else set())
    context |= {"asked": asked, "answered": {n: v for n in _TYPED if n not in shown and (v := getattr(chosen, n))}}
    context["chooser"] = table and column_chooser(table, chosen, context.get("questions", ()))
    return {"form_html": render_to_string("sheets/preview_form.html", context)}


def _options(form: QueryDict) -> Options:
    given = {name: tidy(str(value))[:200] for name, value in form.dict().items()}
    columns = chosen_columns(form)
    same = {wrong: right for wrong, _, right in (pair.partition("\t") for pair in form.getlist("same"))}
    answers = {name: given.get(name, "") for name in _TYPED}
    answers |= {name: tidy(",".join(form.getlist(name))) for name in _TICKED}
    allowed = {**ANSWERS, "encoding": tuple(ENCODINGS)}
    answers = {name: value for name, value in answers.items() if value in allowed.get(name, [value])}
    return Options(columns, {tidy(wrong): tidy(right) for wrong, right in same.items() if tidy(right)}, **answers)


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
