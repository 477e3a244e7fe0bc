"""How an event of bots is played, and ladders' tables."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from bots.competitions import runs
from bots.models import Run, Rung
from core.api.inputs import StrictView, validated_data
from core.api.lists import IdFilter
from core.ids import ID_PATTERN
from league import access as league_access
from league.models import Event, League


class RunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = ["event", *runs.CHOICES]
        read_only_fields = ["event"]


class RungSerializer(serializers.ModelSerializer[Rung]):
    name = serializers.CharField(source="player.name")

    class Meta:
        model = Rung
        fields = ["event", "rank", "player", "name", "version", "rating", "margin", "games", "best_rank", "worst_rank"]


@extend_schema(parameters=[OpenApiParameter("event", int, "path")])
class RunViewSet(StrictView, viewsets.GenericViewSet[Any]):
    """How an event of bots is played, by the event's id."""

    queryset, serializer_class = Event.objects.none(), RunSerializer
    lookup_url_kwarg, lookup_value_regex = "event", ID_PATTERN

    def get_queryset(self) -> QuerySet[Event]:
        return league_access.events(self.request).filter(season__league__kind=League.Kind.BOTS)

    def retrieve(self, request: Request, event: str) -> Response:
        return Response(RunSerializer(runs.of(self.get_object())).data)

    def partial_update(self, request: Request, event: str) -> Response:
        """A change holds for the matches that begin after it, so make it before you open the first round."""
        shown = self.get_object()
        account(request)
        league_access.require_organiser(request, shown.league)
        run, given = runs.of(shown), validated_data(RunSerializer, request, partial=True)
        if any(getattr(run, name) != value for name, value in given.items()):  # A finished event takes no change.
            run = runs.change(shown, **given)
        return Response(RunSerializer(run).data)


class RungFilter(django_filters.FilterSet):  # type: ignore[misc]
    event = IdFilter()


class RungViewSet(StrictView, mixins.ListModelMixin, viewsets.GenericViewSet[Rung]):
    """The rows of ladders' tables, in order of rank."""

    queryset, serializer_class, filterset_class = Rung.objects.none(), RungSerializer, RungFilter

    def get_queryset(self) -> QuerySet[Rung]:
        return Rung.objects.filter(event__in=league_access.events(self.request)).select_related("player")
