"""`?preview=true`, which makes an organiser's write say what it would change, and change nothing."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from league.api.base import ViewMethod, require_organiser
from league.models import League
from league.results import previews
from league.results.scopes import Scope

PREVIEW = OpenApiParameter(
    "preview", bool, description='Change nothing, and answer 200 with `{"notes": [...]}`: what it would change.'
)


def wants_preview(request: Request) -> bool:
    return bool(serializers.BooleanField().run_validation(request.query_params.get("preview", False)))


def previewable(scope_of: Callable[[Any, Request], Scope]) -> Callable[[ViewMethod], ViewMethod]:
    """Let a view's method be previewed. `scope_of` is given the view's object and the request."""

    def decorate(method: ViewMethod) -> ViewMethod:
        @extend_schema(parameters=[PREVIEW])
        @wraps(method)
        def respond(view: Any, request: Request, **ids: str) -> Any:
            write = partial(method, view, request, **ids)
            if not wants_preview(request):
                return write()
            scope = scope_of(view.get_object(), request)
            for league in League.objects.filter(pk__in=scope.leagues):
                require_organiser(request, league)
            return Response({"notes": previews.preview(previews.Change(write, scope)).notes})

        return cast(ViewMethod, respond)

    return decorate
