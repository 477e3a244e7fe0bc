"""The review of a match, and of one of its games."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.request_keys import needs_no_key
from league.pages.frame import page_of
from reviews import moments, subjects, work
from reviews.charts import Chances
from reviews.figures import Figures
from reviews.pages.asking import ask_and_return
from reviews.progress import Progress

GAMES_A_PAGE = 10
MISTAKES_SHOWN = 8


@needs_no_key
@never_cache
def match(request: HttpRequest, id: str) -> HttpResponse:
    subject = subjects.find(request, id)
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


@needs_no_key
@never_cache
def game(request: HttpRequest, id: str, number: int) -> HttpResponse:
    played = subjects.find_game(request, id, number)
    if request.method == "POST":
        return ask_and_return(request, [played])
    subject = played.subject
    context: dict[str, object] = {
        **{"subject": subject, "game": played, "progress": Progress([played]), "figures": played.figures},
        "one_of_many": subject.numbers().count() > 1,
    }
    if played.hands:
        worst = [moments.costliest(moments.mistakes(played, seat), MISTAKES_SHOWN) for seat in (0, 1)]
        context |= {"chart": Chances(played), "cut_short": len(played.hands) == work.MOST_HANDS}
        context["costliest"] = zip(subject.names, played.figures, worst, strict=True)
    return render(request, "reviews/game.html", context)
