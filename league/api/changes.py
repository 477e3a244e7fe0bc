"""The bodies of calls that change more than one row."""

from typing import Any

from rest_framework import serializers

from league import access, apart
from league.api.serializers import Visible


class SwapSerializer(serializers.Serializer[Any]):
    first = Visible(access.players)
    second = Visible(access.players)
    version = serializers.IntegerField(
        min_value=0,
        max_value=2**62,
        required=False,
        help_text="The round's, as you read it. If it has changed since, the swap is refused with the code `repaired`.",
    )


class MergeSerializer(serializers.Serializer[Any]):
    duplicate = Visible(access.players, help_text="The record that is deleted, once its results are this player's.")


class ApartSerializer(serializers.Serializer[Any]):
    players = serializers.ListField(child=Visible(access.players), max_length=apart.MOST_KEPT_APART)
