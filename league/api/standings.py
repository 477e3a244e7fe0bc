"""The `standings` action of a league, a season or an event."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response

from league.api.base import BaseViewSet, ViewMethod
from league.api.serializers import StandingSerializer


class StandingsPagination(PageNumberPagination):
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"


def standings_action(*parameters: OpenApiParameter) -> Callable[[ViewMethod], ViewMethod]:
    schema: Any = extend_schema(responses=StandingSerializer(many=True), parameters=list(parameters))
    return lambda view: schema(action(detail=True, pagination_class=StandingsPagination, filterset_class=None)(view))


def standings_response(view: BaseViewSet, standings: Any) -> Response:
    return view.get_paginated_response(StandingSerializer(view.paginate_queryset(standings), many=True).data)
