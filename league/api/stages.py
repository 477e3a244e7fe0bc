"""Brackets."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.lists import ID
from league import access
from league.draw import drawing, mending
from league.draw.algorithms.knockout import Side
from league.draw.formats.knockout import Knockout
from league.models import Event


class FeedSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField(source="spot.round")
    table = serializers.IntegerField(source="spot.table")
    loser = serializers.BooleanField()


class BracketTableSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    table = serializers.IntegerField()
    side = serializers.ChoiceField([side.name.lower() for side in Side])
    stage = serializers.CharField()
    feeds = FeedSerializer(many=True, help_text="The tables whose winner or loser comes here.")
    players = serializers.ListField(child=serializers.IntegerField(allow_null=True))
    match = serializers.IntegerField(allow_null=True)


class BracketSerializer(serializers.Serializer[Any]):
    event = serializers.IntegerField()
    champion = serializers.IntegerField(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="Seats that a correction could not mend.")
    tables = BracketTableSerializer(many=True)


class Brackets(mixins.RetrieveModelMixin, viewsets.GenericViewSet[Event]):
    queryset, serializer_class, lookup_value_regex = Event.objects.none(), BracketSerializer, ID

    def get_queryset(self) -> QuerySet[Event]:
        knockouts = Event.objects.whose_format(lambda format: isinstance(format, Knockout))
        return access.events(self.request).filter(pk__in=knockouts)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """A knockout's tables, played and to come, by the event's id. It has none until its first round is paired."""
        event = self.get_object()
        assert isinstance(event.system, Knockout)
        bracket = event.system.bracket(event)
        tables = [
            {
                **box.spot._asdict(),
                "side": side.name.lower(),
                "stage": column.stage,
                "feeds": bracket.plan[box.spot].feeds,
                "players": [line.player and line.player.pk for line in box.lines],
                "match": box.fixture and box.fixture.match_id,
            }
            for side, columns in (drawing.sides(bracket) if bracket.fixtures else {}).items()
            for column in columns
            for box in column.boxes
        ]
        said = {"event": event.pk, "champion": bracket.champion and bracket.champion.pk, "tables": tables}
        return Response(BracketSerializer(said | {"notes": mending.misplacements(bracket)}).data)
