"""Judge cards, a hand or a game, without storing anything."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import OpenApiExample, PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import Fault, ObjectField, StrictView, unknown_names, validated_data
from core.idempotency import idempotency_exempt
from games.api.serializers import (
    DeadwoodSerializer,
    HandResultSerializer,
    HouseRulesField,
    LayOffSerializer,
    PlayedMoveSerializer,
    melds,
    pair_of,
    seat,
)
from upcard_kit.gin.judging import INPUT_ERRORS, judge
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.scoring import HandFacts

QUESTIONS = {
    "The deadwood of some cards": {"cards": ["AS", "2S", "3S", "7D", "7H", "7C", "JC", "QC", "KC", "4D"]},
    "The score of a game": {"hands": [{"knocker": 0, "knocker_deadwood": 4, "defender_deadwood": 22}]},
}
EXAMPLES = [
    OpenApiExample(name, {"question": question, "rules": "classic", "house_rules": {}}, request_only=True)
    for name, question in QUESTIONS.items()
]


class JudgedShowdownSerializer(HandResultSerializer):
    winner = serializers.ChoiceField(["knocker", "defender"])  # type: ignore[assignment]
    knocker_deadwood = serializers.IntegerField()
    defender_deadwood = serializers.IntegerField(help_text="After lay-offs.")
    knocker_melds = melds()
    defender_melds = melds()
    lay_offs = LayOffSerializer(many=True)


class JudgedHandSerializer(HandResultSerializer):
    knocker = seat(allow_null=True)
    knocker_deadwood = serializers.IntegerField(allow_null=True)
    defender_deadwood = serializers.IntegerField(allow_null=True)


class GameResultSerializer(serializers.Serializer[Any]):
    totals = pair_of(serializers.IntegerField(), help_text="With the bonuses, once the game is over.")
    winner = seat(allow_null=True)


class JudgedGameSerializer(GameResultSerializer):
    hands = HandResultSerializer(many=True)


class JudgedHollywoodSerializer(serializers.Serializer[Any]):
    games = GameResultSerializer(many=True)
    winner = seat(allow_null=True)
    hands = HandResultSerializer(many=True)


JUDGEMENT = PolymorphicProxySerializer(
    "Judgement",
    [
        DeadwoodSerializer,
        JudgedShowdownSerializer,
        JudgedHandSerializer,
        JudgedGameSerializer,
        JudgedHollywoodSerializer,
    ],
    resource_type_field_name=None,
)

#: By the field that marks a kind of question: all its fields, and what an answer, replay or match file has beside them.
_KINDS = {
    "moves": (
        ["first_hand", "second_hand", "upcard", "stock", "moves"],
        [*JudgedHandSerializer().fields, "game", "hand", "dealer", "log"],
    ),
    "hands": (
        ["hands", "scoring", "stopped", "forfeited_by", "hand_limit"],
        ["totals", "winner", "games", "game", "cut_short"],
    ),
    "knocker_melds": (
        ["knocker_melds", "knocker_deadwood_cards", "defender", "upcard"],
        [*JudgedShowdownSerializer().fields],
    ),
    "cards": (["cards"], [*DeadwoodSerializer().fields]),
}
_ITEMS = {"moves": [*PlayedMoveSerializer().fields], "hands": [*HandFacts._fields, "cancelled"]}


class QuestionField(ObjectField):
    def unknown(self, data: Mapping[str, Any], path: str) -> Iterator[Fault]:
        if not (kind := next((name for name in _KINDS if name in data), None)):
            every = dict.fromkeys(name for known, _ in _KINDS.values() for name in known)
            yield from unknown_names(data, every, path)
            return
        known, allowed = _KINDS[kind]
        yield from unknown_names(data, known, path, allowed)
        for place, item in enumerate(data[kind] if kind in _ITEMS and isinstance(data[kind], list) else ()):
            for each in item if isinstance(item, list) else [item]:  # With partners, a deal is two hands.
                yield from unknown_names(each, _ITEMS[kind], f"{path}{kind}.{place}.")


class QuestionSerializer(serializers.Serializer[Any]):
    question = QuestionField(help_text='Any line that `upcard judge` reads, such as {"cards": ["AS", "2S", "3S"]}.')
    rules = serializers.ChoiceField(list(PRESETS), default="classic")
    house_rules = HouseRulesField(default=dict, help_text="Settings that differ from the preset.")


class Judge(StrictView):
    @extend_schema(request=QuestionSerializer, responses=JUDGEMENT, examples=EXAMPLES)
    @idempotency_exempt
    def post(self, request: Request) -> Response:
        """Judge a hand's deadwood, a showdown, a hand move by move, or a game. Nothing is stored."""
        given = validated_data(QuestionSerializer, request)
        try:
            return Response(judge(given["question"], PRESETS[given["rules"]].changed(given["house_rules"])))
        except INPUT_ERRORS as cause:
            raise ValidationError(str(cause), code="impossible") from None
