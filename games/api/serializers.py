"""The JSON of `upcard_kit.gin.notation` and of rules. The kit writes it, and these describe it for the schema."""

from collections.abc import Iterator, Mapping
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.api.inputs import Fault, ObjectField, unknown_names
from upcard_kit.gin.notation import ACTIONS
from upcard_kit.gin.rules import CHOICES, SETTINGS, SWITCHES, setting_name
from upcard_kit.gin.scoring import Outcome


def seat(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=1, **options)


def pair_of(child: Any, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=child, min_length=2, max_length=2, **options)


def cards(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def melds(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=cards(), **options)


class HouseRulesField(ObjectField):
    def unknown(self, data: Mapping[str, Any], path: str) -> Iterator[Fault]:
        return unknown_names({name: data[name] for name in data if setting_name(name) not in SETTINGS}, SETTINGS, path)


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string", "enum": ["upcard"]}]})
class KnockLimitField(serializers.JSONField):
    pass


class RulesSerializer(serializers.Serializer[Any]):
    """Every setting of the rules."""

    def get_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: serializers.IntegerField() for name in ("version", *SETTINGS)}
        fields |= {name: serializers.BooleanField() for name in SWITCHES}
        for name, choices in CHOICES.items():
            fields[name] = serializers.ChoiceField(list(filter(None, choices)), allow_null=None in choices)
        return fields | {"knock_limit": KnockLimitField(), "big_gin_bonus": serializers.IntegerField(allow_null=True)}


class LayOffSerializer(serializers.Serializer[Any]):
    card = serializers.CharField()
    meld = serializers.IntegerField(help_text="Which of the knocker's melds it goes on, from 0.")


class DeadwoodSerializer(serializers.Serializer[Any]):
    melds = melds()
    deadwood_cards = cards()
    deadwood = serializers.IntegerField()


class SpreadSerializer(DeadwoodSerializer):
    lay_offs = LayOffSerializer(many=True)


class HandResultSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField([each.value for each in Outcome])
    winner = seat(allow_null=True)
    points = serializers.IntegerField()


class PlayedMoveSerializer(serializers.Serializer[Any]):
    seat = seat()
    do = serializers.ChoiceField(ACTIONS)
    card = serializers.CharField(required=False)
    melds = melds(required=False, help_text="Those that the knocker declared.")


class PlayedHandSerializer(HandResultSerializer):
    """A deal and its moves, in which seat 0 is whoever moved first."""

    dealer = seat(help_text="The dealer's seat in the match.")
    first_hand = cards()
    second_hand = cards()
    upcard = serializers.CharField()
    stock = cards()
    moves = PlayedMoveSerializer(many=True)
