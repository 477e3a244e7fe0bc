from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from league.pages.refusals import refusals_shown
from reviews import asking
from reviews.subjects import Played


def ask_and_return(request: HttpRequest, games: Iterable[Played]) -> HttpResponse:
    """Answer a page's button by queueing its games, and show that page again."""
    with refusals_shown(request):
        asking.ask(asking.asker(request), games)
    return redirect(request.get_full_path())
