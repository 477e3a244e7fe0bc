"""The view of the API's schema."""

import threading
from functools import cache
from typing import Any

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request

_building = threading.Lock()


class SchemaView(SpectacularAPIView):
    """Builds the schema once in each process. That takes a second, and fails if two threads do it at once."""

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer = request.accepted_renderer
        with _building:
            content = _rendered(renderer.media_type)
        charset = f"; charset={renderer.charset}" if renderer.charset else ""
        headers = {"Content-Disposition": f'inline; filename="Upcard.{renderer.format}"'}
        return HttpResponse(content, content_type=renderer.media_type + charset, headers=headers)


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


@cache
def _rendered(media_type: str) -> Any:
    renderer = next(each for each in SchemaView().get_renderers() if each.media_type == media_type)
    return renderer.render(_schema(), media_type, {})
