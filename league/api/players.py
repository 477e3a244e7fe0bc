"""Players and their ratings."""

from collections.abc import Iterable
from functools import partial

import django_filters
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import validated_data
from core.api.lists import BooleanFilter, IdFilter
from core.text import tidy
from league import access, members, merges
from league.api import changes
from league.api.base import (
    BaseViewSet,
    ByLeagueFilter,
    create_schema,
    differences,
    find_repeat,
    require_organiser,
)
from league.api.previews import previewable
from league.api.serializers import PlayerSerializer, RatingSerializer
from league.models import Player, Rating
from league.results import scopes
from league.results.scopes import Scope


class PlayerFilter(ByLeagueFilter):
    name = django_filters.CharFilter(lookup_expr="plain_contains")
    active = BooleanFilter()


def _scope_of_merging(player: Player, request: Request) -> Scope:
    require_organiser(request, player.league)
    return merges.scope(player, validated_data(changes.MergeSerializer, request)["duplicate"])


def _warnings_of_merging(player: Player, request: Request) -> Iterable[str]:
    return merges.warnings(player, validated_data(changes.MergeSerializer, request)["duplicate"])


class PlayerViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Player.objects.none(), PlayerSerializer, PlayerFilter

    def get_queryset(self) -> QuerySet[Player]:
        return access.players(self.request).select_related("rating").defer("rating__trail")

    @create_schema(
        PlayerSerializer, "Add a player. With no key, the league's player of this name is the answer.", by_name=True
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        account(request)
        given = validated_data(PlayerSerializer, request)
        require_organiser(self.request, league := given["league"])
        if league.of_bots:
            raise ValidationError("Bots join by upload.")
        league.lock()
        namesakes = league.players.filter(name=tidy(given["name"]))
        existing = find_repeat(request, namesakes, partial(differences, stated=given))
        return self.respond_with(existing or members.add_player(**given), new=not existing)

    @previewable(lambda player, request: scopes.of_player(player))
    def partial_update(self, request: Request, pk: str) -> Response:
        require_organiser(self.request, (player := self.get_object()).league)
        given = self.validated_changes(player, "league")
        if any(getattr(player, name) != value for name, value in given.items()):  # A pair takes no change at all.
            members.change_player(player, **given)
        return self.respond_with(player)

    @extend_schema(request=changes.MergeSerializer)
    @action(detail=True, methods=["post"], filterset_class=None)
    @previewable(_scope_of_merging, _warnings_of_merging)
    def merge(self, request: Request, pk: str) -> Response:
        """Give this player all that belongs to a second record of the same person."""
        require_organiser(self.request, (player := self.get_object()).league)
        merges.merge_players(player, validated_data(changes.MergeSerializer, request)["duplicate"])
        return self.respond_with(player)

    @extend_schema(responses=changes.ApartSerializer)
    @action(detail=True, filterset_class=None)
    def apart(self, request: Request, pk: str) -> Response:
        """For organisers: whom a Swiss draw keeps from this player."""
        require_organiser(self.request, (player := self.get_object()).league)
        return Response({"players": list(player.kept_apart_from.values_list("pk", flat=True))})

    @extend_schema(request=changes.ApartSerializer, responses=changes.ApartSerializer)
    @apart.mapping.put
    def keep_apart(self, request: Request, pk: str) -> Response:
        """Replace that list. It holds both ways."""
        require_organiser(self.request, (player := self.get_object()).league)
        members.keep_apart(player, validated_data(changes.ApartSerializer, request)["players"])
        return Response({"players": list(player.kept_apart_from.values_list("pk", flat=True))})


class RatingFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("player__league")


class RatingViewSet(BaseViewSet):
    queryset, serializer_class, filterset_class = Rating.objects.none(), RatingSerializer, RatingFilter

    def get_queryset(self) -> QuerySet[Rating]:
        return Rating.objects.filter(player__league__in=access.leagues(self.request)).select_related("player")
