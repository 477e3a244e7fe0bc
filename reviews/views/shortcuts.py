from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from league.views.shortcuts import errors_as_messages
from reviews import jobs
from reviews.access import Played


def ask_and_return(request: HttpRequest, games: Iterable[Played]) -> HttpResponse:
    """Answer a page's button by queueing its games, and show that page again."""
    with errors_as_messages(request):
        jobs.ask(jobs.requester(request), games)
    return redirect(request.get_full_path())
