"""A game's review, for programs."""

from typing import Any, get_args

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import StrictView, check_no_body
from reviews import access, jobs
from upcard_kit.review.decisions import Kind
from upcard_kit.review.hands import summarise
from upcard_kit.review.reports import report

ID = OpenApiParameter("id", str, "path", description="A refereed match's, or a table's.")


class MistakeSerializer(serializers.Serializer[Any]):
    game = serializers.IntegerField()
    hand = serializers.IntegerField()
    move = serializers.IntegerField()
    kind = serializers.ChoiceField(get_args(Kind))
    played = serializers.CharField()
    best = serializers.CharField()
    cost = serializers.FloatField(help_text="The chance of winning that it gave away.")
    why = serializers.CharField()
    test = serializers.CharField(help_text="The position, as the source of a test.")


class ReviewedPlayerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    loss_a_hand = serializers.FloatField(help_text="The chance of winning that their decisions cost in a hand.")
    accuracy = serializers.FloatField(help_text="The share of their decisions that were the best, or close to it.")
    luck = serializers.FloatField(help_text="What their own deals and draws gave them.")
    loss_by_kind = serializers.DictField(child=serializers.FloatField(), help_text="By each `kind` of decision.")
    mistakes = serializers.IntegerField()
    costliest = MistakeSerializer(many=True)


class ReviewSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(["unasked", "waiting", "failed", "ready", "outdated"])
    evaluator = serializers.IntegerField(allow_null=True, help_text="The version that made it.")
    hands = serializers.IntegerField()
    players = ReviewedPlayerSerializer(many=True, help_text="By seat. Empty until it has been made.")


class GameReview(StrictView):
    @extend_schema(responses=ReviewSerializer, parameters=[ID])
    def get(self, request: Request, id: str, game: int) -> Response:
        """Its `state`, and once it is made its `evaluator` and `players`, as `upcard review --json` gives them."""
        return Response(_described(access.find_game(request, id, game)))

    @extend_schema(request=None, responses={200: ReviewSerializer, 202: ReviewSerializer}, parameters=[ID])
    def post(self, request: Request, id: str, game: int) -> Response:
        """Ask for it, unless it is ready or waiting already. The answer is 202 while it waits."""
        check_no_body(request)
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
