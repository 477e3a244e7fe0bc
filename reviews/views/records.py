"""A person's accuracy, and the report on a bot's losses."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from bots import access as bot_access
from core.idempotency import idempotency_exempt
from league import access
from reviews import records
from reviews.charts import Accuracies
from reviews.jobs import Progress
from reviews.views.shortcuts import ask_and_return


@idempotency_exempt
@never_cache
def person(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """A league's player, or with no `pk` the visitor."""
    player = None if pk is None else get_object_or_404(access.players(request), pk=pk)
    record = records.of_player(request, player) if player else records.of_visitor(request)
    if request.method == "POST":
        return ask_and_return(request, record.games)
    kinds = [kind for kind, _ in record.figures.commonest]
    kind = request.GET["kind"] if request.GET.get("kind") in kinds else next(iter(kinds), "")
    context = {
        **{"player": player, "record": record, "progress": Progress(record.games)},
        **{"chart": Accuracies(record.sides), "kind": kind, "positions": record.latest_mistakes(kind)},
    }
    return render(request, "reviews/person.html", context)


@login_required
@never_cache
def losses(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    version = get_object_or_404(bot_access.versions(request), bot=pk, number=number)
    bot_access.require_author(request, version.bot)
    lost = records.Losses(request, version)
    record = lost.asked()
    if request.method == "POST":
        return ask_and_return(request, lost.unasked() if "more" in request.POST else record.games)
    context: dict[str, object] = {
        "version": version,
        "record": record,
        "progress": (progress := Progress(record.games)),
    }
    if not progress.waiting:
        context |= {"positions": record.costliest(), "more": len(lost.unasked())}
    return render(request, "reviews/losses.html", context)
