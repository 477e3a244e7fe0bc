from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.guards import validated_data
from upcard_kit.gin.judging import INPUT_ERRORS, judge
from upcard_kit.gin.rules import PRESETS

QUESTIONS = {
    "The deadwood of some cards": {"cards": ["AS", "2S", "3S", "7D", "7H", "7C", "JC", "QC", "KC", "4D"]},
    "The score of a game": {"hands": [{"knocker": 0, "knocker_deadwood": 4, "defender_deadwood": 22}]},
}
EXAMPLES = [
    OpenApiExample(name, {"question": question, "rules": "classic", "house_rules": {}}, request_only=True)
    for name, question in QUESTIONS.items()
]


class QuestionSerializer(serializers.Serializer[Any]):
    question = serializers.DictField(
        help_text='Any line that `upcard judge` reads, such as {"cards": ["AS", "2S", "3S"]}.'
    )
    rules = serializers.ChoiceField(list(PRESETS), default="classic")
    house_rules = serializers.DictField(default=dict, help_text="Settings that differ from the preset.")


class Judge(APIView):
    @extend_schema(request=QuestionSerializer, responses={200: dict}, examples=EXAMPLES)
    def post(self, request: Request) -> Response:
        """Judge a hand's deadwood, a showdown, a hand move by move, or a game. Nothing is stored."""
        given = validated_data(QuestionSerializer, request)
        try:
            return Response(judge(given["question"], PRESETS[given["rules"]].changed(given["house_rules"])))
        except INPUT_ERRORS as cause:
            raise ValidationError(str(cause), code="impossible") from None
