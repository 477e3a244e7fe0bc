"""Ask an organiser before a write that takes something away, on the desk and in the admin alike.

A view calls `confirm`. If the change has to be seen first, that raises, and the middleware answers with the preview
and a button that sends the same form again.
"""

from collections.abc import Collection
from dataclasses import dataclass

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core import idempotency
from league.results import previews
from league.results.previews import Change, Preview

FIELD = "previewed"
_CONFIRMED = "upcard.confirmed"


@dataclass
class Question(Exception):
    title: str
    preview: Preview
    back_url: str
    saved: Collection[str]
    #: An earlier preview was confirmed, but it no longer holds.
    outdated: bool


def confirm(
    request: HttpRequest, title: str, change: Change, *, back_url: str = "", saved: Collection[str] = ()
) -> Preview:
    """Make the change if it is harmless or has been confirmed. Otherwise end the view, and show its preview.

    `title` says what was asked for, such as "Delete Ann". `saved` names the fields of the form that the view has
    already dealt with, which are not sent again. A GET only ever shows the preview.
    """
    seen = None if request.META.get(_CONFIRMED) else request.POST.get(FIELD)
    try:
        if request.method != "POST":
            raise previews.Unconfirmed(previews.preview(change))
        done = previews.apply_if_seen(change, seen)
    except previews.Unconfirmed as unconfirmed:
        raise Question(title, unconfirmed.preview, back_url or request.get_full_path(), saved, bool(seen)) from None
    request.META[_CONFIRMED] = True  # A second change in the same request has not been seen.
    return done


def ask(request: HttpRequest, question: Question, form: QueryDict) -> HttpResponse:
    """Show the preview, with a button that sends this form again."""
    dropped = {"csrfmiddlewaretoken", idempotency.FIELD, FIELD, *question.saved}
    context = {
        "title": f"{question.title}?",
        "preview": question.preview,
        "outdated": question.outdated,
        "back_url": question.back_url,
        "sent": [(name, each) for name, values in form.lists() if name not in dropped for each in values],
    }
    if request.resolver_match and request.resolver_match.namespace == "admin":
        return render(request, "desk/admin_preview.html", admin.site.each_context(request) | context)
    return render(request, "desk/preview.html", context)


class ConfirmationMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return ask(request, exception, request.POST) if isinstance(exception, Question) else None
