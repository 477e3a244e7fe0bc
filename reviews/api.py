"""A game's review, for programs."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from reviews import access, jobs
from upcard_kit.review.hands import summarise
from upcard_kit.review.reports import report

ID = OpenApiParameter("id", str, "path", description="A refereed match's, or a table's.")


class GameReview(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[ID])
    def get(self, request: Request, id: str, game: int) -> Response:
        """Its `state`, and once it is made its `evaluator` and `players`, as `upcard review --json` gives them."""
        return Response(_described(access.find_game(request, id, game)))

    @extend_schema(request=None, responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT}, parameters=[ID])
    def post(self, request: Request, id: str, game: int) -> Response:
        """Ask for it, unless it is ready or waiting already. The answer is 202 while it waits."""
        jobs.ask(jobs.requester(request), [played := access.find_game(request, id, game)])
        [played] = played.subject.games([game])
        return Response(_described(played), 202 if played.state == "waiting" else 200)


def _described(game: access.Played) -> dict[str, Any]:
    names, summaries = game.subject.names, summarise(game.hands) if game.hands else ()
    return {
        "state": game.state,
        "evaluator": game.review and game.review.evaluator,
        "hands": len(game.hands),
        "players": [report(each, names[each.seat], names[1 - each.seat]) for each in summaries],
    }
