"""The list of leagues' matches that were played online, from which a program finds their files."""

import django_filters
from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from cardroom import downloads
from cardroom.models import Table
from core.api.inputs import StrictView
from core.api.lists import IdFilter
from league import access


class OnlineMatchSerializer(serializers.Serializer[Table]):
    id = serializers.IntegerField(source="match_id", help_text="The match's.")
    table = serializers.CharField(source="key", help_text="The id of its table, which has the `download/`.")
    void = serializers.BooleanField(source="match.void")
    seed_hash = serializers.SerializerMethodField(help_text="As in the heading of its file.")

    def get_seed_hash(self, table: Table) -> str:
        return downloads.dealer_of(table).seed.commitment


class OnlineMatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter("match__fixture__event__season__league")
    event = IdFilter("match__fixture__event")


class OnlineMatchViewSet(StrictView, mixins.ListModelMixin, viewsets.GenericViewSet[Table]):
    """The finished matches of leagues of people that were played at a card table."""

    queryset, serializer_class, filterset_class = Table.objects.none(), OnlineMatchSerializer, OnlineMatchFilter

    def get_queryset(self) -> QuerySet[Table]:
        finished = access.fixtures(self.request).filter(match__over=True).values("match")
        tables = Table.objects.filter(match__in=finished, stored_game__isnull=False).exclude(ending="")
        return tables.select_related("match").defer("stored_game")
