"""Trying a position again, and asking for a hint. Each weighs one decision, which is quick enough for a page."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from cardroom import access, positions, serializers
from league import access as league_access
from league.views.shortcuts import number as asked
from reviews import decisions, records
from reviews.access import find_game
from reviews.decisions import Moment
from upcard_kit.gin.cards import CardError
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import BIG_GIN, Move
from upcard_kit.gin.notation import NotationError, read_move
from upcard_kit.gin.packing import replay_steps
from upcard_kit.gin.view import View
from upcard_kit.review.advice import ranked
from upcard_kit.review.decisions import CLOSE, Decision, judge


@require_safe
@never_cache
def retry(request: HttpRequest, id: str, game: int, hand: int, move: int) -> HttpResponse:
    """The table as its player saw it. The move that is tried comes in the query, as it changes nothing."""
    played = find_game(request, id, game)
    found = (each for each in decisions.decisions(played) if (each.hand.number, each.step.number) == (hand, move))
    if (moment := next(found, None)) is None:
        raise Http404("The review has no such decision.")
    seat, names = moment.step.seat, played.subject.names
    before = next(each for each in replay_steps(moment.hand.moves, played.subject.rules) if len(each.log) == move - 1)
    shown: Any = positions.position(before, names, [seat])
    context = {
        **{**shown, "near": shown["seats"][seat], "far": shown["seats"][1 - seat], "moment": moment},
        **{"may": {each.do for each in before.legal_moves()}, "knock_cards": before.knock_cards()},
        "scores": (None, None) if played.subject.played_at.length.hand_limit else moment.step.view.scores,
    }
    if "do" in request.GET:
        try:
            context |= {"tried": _tried(moment, before, request.GET.dict()), "next": _next(request, moment)}
        except (NotationError, CardError):
            context["error"] = "Tap a card in your hand first."
        except IllegalMove as error:
            context["error"] = str(error)
    return render(request, "reviews/retry.html", context)


def _tried(moment: Moment, before: Hand, fields: dict[str, Any]) -> Moment:
    move = read_move(fields)
    move = Move(move.do, move.card if move.do in ("discard", "knock") else None)
    before.copy().play(move)
    decision = Decision(move, move, 0, 1) if move == BIG_GIN else judge(moment.step.view, move)
    return Moment(moment.game, moment.hand, moment.step, decision)


def _next(request: HttpRequest, moment: Moment) -> Moment | None:
    """In the list that the visitor came from: their own, a player's, or else this game's."""
    if player := league_access.players(request).filter(pk=asked(request, "of") or 0).first():
        listed = records.of_player(request, player).latest_mistakes(moment.decision.kind)
    elif request.GET.get("of") == "me":
        listed = records.of_visitor(request).latest_mistakes(moment.decision.kind)
    else:
        listed = decisions.mistakes(moment.game, moment.step.seat)
    after = dict(zip((each.retry_url for each in listed), listed[1:], strict=False))
    return after.get(moment.retry_url)


@require_safe
@never_cache
def hint(request: HttpRequest, id: str) -> HttpResponse:
    table, seat = access.find(request, id)
    if seat is None or not table.gives_hints:
        raise PermissionDenied("Hints are for your own unrated games against a house bot.")
    words = _advice(table.game.view(seat), serializers.legal_moves(table, seat))
    if "Upcard-Part" in request.headers:
        return HttpResponse(words, "text/plain; charset=utf-8")
    messages.info(request, words)
    return redirect(table)


def _advice(view: View, legal: list[Move]) -> str:
    if not legal:
        return "The game is over."
    if BIG_GIN in legal or len(legal) == 1:
        return f"Try {decisions.in_words(legal[-1], view)}."
    (best, _), *others = ranked(view)
    advice = f"Try {decisions.in_words(best, view)}."
    for second, cost in others[:1]:
        gap = "is about as good" if cost < CLOSE else f"would cost {cost:.1%} in chances of winning"
        words = decisions.in_words(second, view)
        advice += f" {words[0].upper()}{words[1:]} {gap}."
    return advice
