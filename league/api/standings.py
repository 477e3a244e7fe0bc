"""The `standings` action of a league, a season or an event."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response

from core.api.inputs import PageSizeQuery, ViewMethod, takes_query
from core.api.lists import PublicLinks
from league.api.base import BaseViewSet
from league.api.serializers import StandingSerializer


class StandingsPagination(PublicLinks, PageNumberPagination):
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"


class PageQuery(PageSizeQuery):
    page = serializers.CharField(max_length=20, required=False, help_text="A number from 1, or `last`.")


def standings_action(query: type[PageQuery] = PageQuery) -> Callable[[ViewMethod], ViewMethod]:
    schema: Any = extend_schema(responses=StandingSerializer(many=True))
    paged = action(detail=True, pagination_class=StandingsPagination, filterset_class=None)
    return lambda view: schema(paged(takes_query(query)(view)))


def standings_response(view: BaseViewSet, standings: Any) -> Response:
    return view.get_paginated_response(StandingSerializer(view.paginate_queryset(standings), many=True).data)
