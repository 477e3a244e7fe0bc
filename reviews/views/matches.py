"""The review of a match, and of one of its games."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from core.idempotency import idempotency_exempt
from league.views.shortcuts import page_of
from reviews import access, decisions, hands
from reviews.charts import Chances
from reviews.figures import Figures
from reviews.jobs import Progress
from reviews.views.shortcuts import ask_and_return

GAMES_A_PAGE = 10
MISTAKES_SHOWN = 8


@idempotency_exempt
@never_cache
def match(request: HttpRequest, id: str) -> HttpResponse:
    subject = access.find(request, id)
    page = page_of(subject.numbers(), request.GET.get("page"), GAMES_A_PAGE)
    games = subject.games(page)
    if request.method == "POST":
        return ask_and_return(request, games)
    if page.paginator.count == 1:
        return redirect(games[0].url)
    reviewed = list(subject.played_at.reviews.exclude(evaluator=None).values_list("figures", flat=True))
    totals = [Figures.total(Figures(**each[seat]) for each in reviewed) for seat in (0, 1)] if reviewed else []
    context = {"subject": subject, "page": page, "games": games, "progress": Progress(games), "figures": totals}
    return render(request, "reviews/match.html", context)


@idempotency_exempt
@never_cache
def game(request: HttpRequest, id: str, number: int) -> HttpResponse:
    played = access.find_game(request, id, number)
    if request.method == "POST":
        return ask_and_return(request, [played])
    subject = played.subject
    context: dict[str, object] = {
        **{"subject": subject, "game": played, "progress": Progress([played]), "figures": played.figures},
        "one_of_many": subject.numbers().count() > 1,
    }
    if played.hands:
        worst = [decisions.costliest(decisions.mistakes(played, seat), MISTAKES_SHOWN) for seat in (0, 1)]
        context |= {"chart": Chances(played), "cut_short": len(played.hands) == hands.MOST_HANDS}
        context["costliest"] = zip(subject.names, played.figures, worst, strict=True)
    return render(request, "reviews/game.html", context)
