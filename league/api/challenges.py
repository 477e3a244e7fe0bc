"""Challenges between members, and who is free to play."""

from collections.abc import Callable
from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import check_no_body, validated_data
from core.api.lists import IdFilter
from league import access, challenges
from league.api.base import BaseViewSet, create_schema, require_organiser_or_self
from league.api.serializers import BaseModelSerializer, VisibleRelatedField
from league.models import Availability, Challenge, Player


class MemberChallengeSerializer(BaseModelSerializer):
    event = VisibleRelatedField(access.events)
    challenger = VisibleRelatedField(access.players)
    opponent = VisibleRelatedField(access.players)

    class Meta:
        model = Challenge
        fields = ["id", "event", "challenger", "opponent", "state", "expires_at", "match"]


class ChallengeFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("event__season__league")
    event = IdFilter()
    player = IdFilter(method="of_player")
    state = django_filters.ChoiceFilter(choices=Challenge.State.choices)

    def of_player(self, queryset: Any, name: str, value: int) -> Any:
        return queryset.involving(value)


class ChallengeViewSet(BaseViewSet):
    """Your own challenges, and those of the leagues that you organise."""

    queryset, serializer_class, filterset_class = Challenge.objects.none(), MemberChallengeSerializer, ChallengeFilter

    def get_queryset(self) -> QuerySet[Challenge]:
        return access.challenges(self.request)

    @create_schema(
        MemberChallengeSerializer,
        "Offer a match, as the challenger or an organiser. If the opponent has offered one, that is accepted.",
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        given = validated_data(MemberChallengeSerializer, request)
        event, challenger = given["event"], given["challenger"]
        require_organiser_or_self(request, event.league, challenger)
        event.league.lock()
        new = not event.challenges.pending().between(challenger, given["opponent"]).exists()
        return self.respond_with(challenges.challenge(**given), new=new)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], filterset_class=None)
    def accept(self, request: Request, pk: str) -> Response:
        """Make the match, as the opponent or an organiser."""
        return self._answer(challenges.accept, "opponent")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], filterset_class=None)
    def decline(self, request: Request, pk: str) -> Response:
        """Turn it down, as the opponent or an organiser."""
        return self._answer(challenges.decline, "opponent")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], filterset_class=None)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Call it off, as the challenger or an organiser."""
        return self._answer(challenges.withdraw, "challenger")

    def _answer(self, write: Callable[[Challenge], None], role: str) -> Response:
        challenge = self.get_object()
        require_organiser_or_self(self.request, challenge.event.league, getattr(challenge, role))
        check_no_body(self.request)
        write(challenge)
        return self.respond_with(challenge)


class AvailabilitySerializer(BaseModelSerializer):
    player = VisibleRelatedField(access.players)

    class Meta:
        model = Availability
        fields = ["id", "player", "until"]


class AvailabilityFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("player__league")


class AvailabilityViewSet(BaseViewSet):
    """Who is free to play now, in the leagues that you play in or organise."""

    queryset, serializer_class, filterset_class = (
        Availability.objects.none(),
        AvailabilitySerializer,
        AvailabilityFilter,
    )

    def get_queryset(self) -> QuerySet[Availability]:
        return access.availabilities(self.request)

    @create_schema(AvailabilitySerializer, "Say that a player is free for an hour from now, as them or an organiser.")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        player: Player = validated_data(AvailabilitySerializer, request)["player"]
        require_organiser_or_self(request, player.league, player)
        new = not Availability.objects.current().filter(player=player).exists()
        challenges.set_free(player, True)
        return self.respond_with(Availability.objects.get(player=player), new=new)

    def destroy(self, request: Request, pk: str) -> Response:
        """Say that they are no longer free."""
        player = self.get_object().player
        require_organiser_or_self(request, player.league, player)
        challenges.set_free(player, False)
        return Response(status=status.HTTP_204_NO_CONTENT)
