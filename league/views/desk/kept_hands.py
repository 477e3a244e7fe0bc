"""Show an organiser the hands that wait for them, and accept or decline some."""

from functools import partial
from typing import NamedTuple

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.models import User
from league import access
from league.models import KeptHands
from league.models.kept_hands import KeptHandsQuerySet
from league.results import acceptance, previews
from league.results.previews import Preview
from league.views.confirmation import confirm
from league.views.shortcuts import errors_as_messages, signed_in

MOST_LISTED = 50
MOST_PREVIEWED = 5
"""A preview makes the change and rolls it back. The other cases get theirs when Accept is pressed."""


class Case(NamedTuple):
    kept: KeptHands
    preview: Preview | None = None
    #: Why they cannot be accepted, if they cannot.
    obstacle: str = ""


def cases(request: HttpRequest, rows: KeptHandsQuerySet) -> list[Case]:
    """The context of desk/kept_hands.html."""
    listed = []
    for number, kept in enumerate(rows.for_display()[:MOST_LISTED]):
        # The desk reloads every few seconds, and a preview holds until the next write in the league.
        key = f"kept-hands:{kept.pk}:{kept.received_at.timestamp()}:{kept.league.revision}"
        tried = cache.get_or_set(key, partial(_try, kept, signed_in(request))) if number < MOST_PREVIEWED else None
        listed.append(Case(kept, *tried or ()))
    return listed


def _try(kept: KeptHands, by: User) -> tuple[Preview | None, str]:
    try:
        return previews.preview(acceptance.accept(kept, by=by)), ""
    except ValidationError as error:
        return None, " ".join(error.messages)


@login_required
@require_POST
def settle(request: HttpRequest, pk: int) -> HttpResponse:
    kept = access.kept_hands(request).for_display().filter(pk=pk).first()
    back = request.POST.get("next", "")
    if not url_has_allowed_host_and_scheme(back, None) or not back.startswith("/"):
        back = ""
    if kept is None:
        if not back:
            raise Http404
        messages.info(request, "The player has just dealt with those hands.")
        return redirect(back)
    access.require_organiser(request, kept.league)
    back, by = back or reverse("desk:league", args=[kept.league.slug]), signed_in(request)
    with errors_as_messages(request):
        if request.POST.get("action") == "accept":
            done = confirm(request, f"Accept {kept}", acceptance.accept(kept, by=by), back_url=back)
            messages.success(request, " ".join(["Accepted.", *done.notes]))
        elif request.POST.get("action") == "decline":
            previews.apply(acceptance.decline(kept, by=by, seen=request.POST.get("version")))
            messages.success(request, f"You have declined {kept}.")
    return redirect(back)
