"""Fields and query parameters that had no effect. They are not an error, and the response lists them as `ignored`."""

from collections.abc import Iterable
from typing import Any

from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

_IGNORED = "upcard.ignored"


def ignore(request: Request, names: Iterable[str]) -> None:
    request.META.setdefault(_IGNORED, set()).update(names)


class IgnoredNamesRenderer(JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> Any:
        if renderer_context and isinstance(data, dict) and (names := renderer_context["request"].META.get(_IGNORED)):
            data = {**data, "ignored": sorted(names)}
        return super().render(data, accepted_media_type, renderer_context)


class IgnoredNamesFilterBackend(DjangoFilterBackend):  # type: ignore[misc]
    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        if view.action == "list":
            ignore(request, set(request.query_params) - {*view.filterset_class.base_filters, "cursor", "page_size"})
        return super().filter_queryset(request, queryset, view)
