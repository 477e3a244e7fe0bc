"""The bodies of calls that change more than one row."""

from typing import Any

from rest_framework import serializers

from core.ids import MAX_ID
from league import access, members
from league.api.serializers import VisibleRelatedField


class SwapSerializer(serializers.Serializer[Any]):
    first = VisibleRelatedField(access.players)
    second = VisibleRelatedField(access.players)
    version = serializers.IntegerField(
        min_value=0,
        max_value=MAX_ID,
        required=False,
        help_text="The round's, as you read it. If it has changed since, the swap is refused with the code `repaired`.",
    )


class MergeSerializer(serializers.Serializer[Any]):
    duplicate = VisibleRelatedField(
        access.players, help_text="The record that is deleted, once its results are this player's."
    )


class ApartSerializer(serializers.Serializer[Any]):
    players = serializers.ListField(child=VisibleRelatedField(access.players), max_length=members.MAX_KEPT_APART)
