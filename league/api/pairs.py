"""Making partners. A pair is then a player, and withdrawing its entry parts it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import StrictView, validated_data
from league import access
from league.api.base import require_organiser
from league.api.serializers import PlayerSerializer, VisibleRelatedField
from league.draw import pairs, partnerships


class PartnersSerializer(serializers.Serializer[Any]):
    event = VisibleRelatedField(access.events)
    players = serializers.ListField(
        child=VisibleRelatedField(access.players),
        min_length=2,
        max_length=2,
        required=False,
        help_text="The two to check in as partners. Without it, all who are here and have none are drawn by lot.",
    )


class PairsView(StrictView):
    @extend_schema(request=PartnersSerializer, responses=PlayerSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Choose or draw partners. The answer is all the pairs that are checked in, so a repeat changes nothing."""
        account(request)
        given = validated_data(PartnersSerializer, request)
        require_organiser(request, (event := given["event"]).league)
        if "players" in given:
            partnerships.join(event, *given["players"])
        else:
            partnerships.draw(event)
        return Response(PlayerSerializer(pairs.present(event), many=True).data)
