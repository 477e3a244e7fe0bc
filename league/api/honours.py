"""The `result` of an event and of a season."""

from typing import Any

from rest_framework import serializers


class IdsField(serializers.ListField):
    child = serializers.IntegerField()

    def to_representation(self, data: Any) -> list[int]:
        return [player.pk for player in data]


class FinisherSerializer(serializers.Serializer[Any]):
    player = serializers.IntegerField(source="player.pk")
    name = serializers.CharField(source="player.name")
    section = serializers.CharField(source="part", allow_blank=True)
    place = serializers.IntegerField()
    shared = serializers.BooleanField()
    prize = serializers.CharField(allow_blank=True, help_text="This player's share, if the place is shared.")


class EventResultSerializer(serializers.Serializer[Any]):
    winners = IdsField(source="first", help_text="The players in first place, of every section.")
    prizes = FinisherSerializer(source="prizewinners", many=True)
    text = serializers.CharField(source="as_text")


class SeasonResultSerializer(serializers.Serializer[Any]):
    champions = IdsField(source="champions.players")
    playoff = serializers.IntegerField(source="playoff.pk", allow_null=True, help_text="If one decided the title.")
    promoted = IdsField()
    relegated = IdsField()
