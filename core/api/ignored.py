"""What a call sent to no effect. Refusing it would break programs that send it today, so the answer names it."""

from collections.abc import Iterable
from typing import Any

from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request


def ignore(request: Request, names: Iterable[str]) -> None:
    vars(request).setdefault("ignored", set()).update(names)


class IgnoredNamesRenderer(JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> Any:
        if renderer_context and isinstance(data, dict) and (names := vars(renderer_context["request"]).get("ignored")):
            data = {**data, "ignored": sorted(names)}
        return super().render(data, accepted_media_type, renderer_context)


class IgnoredNamesFilterBackend(DjangoFilterBackend):  # type: ignore[misc]
    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        if view.action == "list":
            ignore(request, set(request.query_params) - {*view.filterset_class.base_filters, "cursor", "page_size"})
        return super().filter_queryset(request, queryset, view)
