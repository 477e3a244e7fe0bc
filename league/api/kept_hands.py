"""Hands that a pad sent and that could not go on their sheet."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import takes_query, validated_data
from core.api.lists import IdFilter
from games.models import Hand
from league import access
from league.api.base import BaseViewSet, ByLeagueFilter, require_organiser
from league.api.previews import PreviewQuery
from league.api.serializers import ChangeSerializer, FactsSerializer
from league.models import KeptHands
from league.results import acceptance, previews


class KeptHandSerializer(FactsSerializer):
    typed_at = serializers.DateTimeField()


class KeptHandsSerializer(serializers.ModelSerializer[KeptHands]):
    names = serializers.ListField(child=serializers.CharField(), read_only=True)
    hands = serializers.SerializerMethodField()

    class Meta:
        model = KeptHands
        fields = read_only_fields = (
            *("id", "league", "event", "round_number", "match", "table", "home", "away", "names", "player"),
            *("takes_back", "hands", "reason", "received_at", "status", "settled_at"),
        )

    @extend_schema_field(KeptHandSerializer(many=True))
    def get_hands(self, kept: KeptHands) -> Any:
        rows = [{**Hand.fields_for(hand.facts), "typed_at": hand.typed_at} for hand in kept.hands]
        return KeptHandSerializer(rows, many=True).data


class DecisionSerializer(serializers.Serializer[Any]):
    accept = serializers.BooleanField(help_text="True puts the hands on the sheet, and false declines them.")


class KeptHandsFilter(ByLeagueFilter):
    event = IdFilter()
    match = IdFilter()

    class Meta:
        model = KeptHands
        fields = ["status"]


class KeptHandsViewSet(BaseViewSet):
    """Hands that could not go on their sheet. The organisers and the match's players see them."""

    queryset, serializer_class, filterset_class = KeptHands.objects.none(), KeptHandsSerializer, KeptHandsFilter

    def get_queryset(self) -> QuerySet[KeptHands]:
        return access.kept_hands(self.request).for_display()

    @extend_schema(request=DecisionSerializer, responses=ChangeSerializer)
    @action(detail=True, methods=["put"], filterset_class=None)
    @takes_query(PreviewQuery)
    def decision(self, request: Request, pk: str) -> Response:
        """Accept or decline them."""
        kept = self.get_object()
        require_organiser(request, kept.league)
        decide = acceptance.accept if validated_data(DecisionSerializer, request)["accept"] else acceptance.decline
        run = previews.preview if self.query["preview"] else previews.apply
        return Response({"notes": run(decide(kept, by=account(request))).notes})
