"""Bots, and how one stands for its author."""

from collections.abc import Iterator
from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from accounts.models import User
from bots import access
from bots.api.duels import DuelSerializer
from bots.api.events import RungSerializer
from bots.api.versions import OwnVersionSerializer, TriedVersionSerializer
from bots.competitions import entries
from bots.models import Bot
from core.api.lists import BooleanFilter
from league import access as league_access
from league.api.base import BaseViewSet

LATEST = 10
"""How many versions and matches a status has."""


class BotSerializer(serializers.ModelSerializer[Bot]):
    owner = serializers.CharField(source="owner.username", allow_null=True)

    class Meta:
        model = Bot
        fields = ["id", "name", "owner", "house", "retired"]


class LadderPlaceSerializer(RungSerializer):
    ladder = serializers.CharField(source="event.name")
    number = serializers.IntegerField(source="version.number")

    class Meta(RungSerializer.Meta):
        fields = [*RungSerializer.Meta.fields, "ladder", "number"]


class LeaguePlaceSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    number = serializers.IntegerField(allow_null=True, help_text="Of the version that a new event there would take.")
    benched = serializers.BooleanField()
    ladders = LadderPlaceSerializer(many=True)


class BotStatusSerializer(serializers.Serializer[Any]):
    bot = BotSerializer()
    newest = TriedVersionSerializer()
    versions = OwnVersionSerializer(many=True, help_text=f"The latest {LATEST}, newest first.")
    leagues = LeaguePlaceSerializer(many=True)
    matches = DuelSerializer(many=True, help_text=f"The latest {LATEST}, newest first.")


class BotFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="plain_contains")
    owner = django_filters.CharFilter(method="owned_by")
    house = BooleanFilter()
    mine = BooleanFilter(method="authored", help_text="Your own and your teams'.")

    def owned_by(self, bots: QuerySet[Bot], field: str, username: str) -> QuerySet[Bot]:
        return bots.filter(owner=owner) if (owner := User.objects.named(username)) else bots.none()

    def authored(self, bots: QuerySet[Bot], field: str, mine: bool) -> QuerySet[Bot]:
        user = self.request.user
        own = access.authored_bots(user) if user.is_authenticated else Bot.objects.none()
        return bots.filter(pk__in=own) if mine else bots.exclude(pk__in=own)


class BotViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Bot.objects.none(), BotSerializer, BotFilter

    def get_queryset(self) -> QuerySet[Bot]:
        entries.house_bots()
        return access.bots(self.request).select_related("owner")

    @extend_schema(responses=BotStatusSerializer)
    @action(detail=True, filterset_class=None)
    def status(self, request: Request, pk: str) -> Response:
        """For its author: its versions, which of them plays in each league, its ranks and its matches."""
        bot = self.get_object()
        account(request)
        access.require_author(request, bot)
        versions = list(bot.versions.all()[:LATEST])
        status = {
            "bot": bot,
            "newest": versions[0],
            "versions": versions,
            "leagues": list(_places(request, bot)),
            "matches": access.duels(request).of(bot).order_by("-pk")[:LATEST],
        }
        return Response(BotStatusSerializer(status, context=self.get_serializer_context()).data)


def _places(request: Request, bot: Bot) -> Iterator[dict[str, Any]]:
    running = league_access.events(request).unfinished()
    for entrant in access.entrants(request, bot).filter(player__active=True):
        player = entrant.player
        version = entries.Lineup(player.league).versions.get(player.pk)
        yield {
            "slug": player.league.slug,
            "name": player.league.name,
            "number": version and version.number,
            "benched": version is not None and version == entrant.benched,
            "ladders": player.rungs.filter(event__in=running).select_related("event", "version", "player"),
        }
