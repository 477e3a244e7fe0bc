"""`?preview=true`, which makes an organiser's write say what it would change, and change nothing."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any, cast

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.inputs import ViewMethod, takes_query
from league.api.base import require_organiser
from league.models import League
from league.results import previews
from league.results.scopes import Scope


class PreviewQuery(serializers.Serializer[Any]):
    preview = serializers.BooleanField(
        default=False, help_text='Change nothing, and answer 200 with `{"notes": [...]}`: what it would change.'
    )


def previewable(
    scope_of: Callable[[Any, Request], Scope], warnings_of: Callable[[Any, Request], Iterable[str]] | None = None
) -> Callable[[ViewMethod], ViewMethod]:
    """Let a view's method be previewed. Both functions are given the view's object and the request."""

    def decorate(method: ViewMethod) -> ViewMethod:
        @takes_query(PreviewQuery)
        @wraps(method)
        def respond(view: Any, request: Request, **ids: str) -> Any:
            write = partial(method, view, request, **ids)
            if not view.query["preview"]:
                return write()
            scope = scope_of(row := view.get_object(), request)
            for league in League.objects.filter(pk__in=scope.leagues):
                require_organiser(request, league)
            change = previews.Change(write, scope, list(warnings_of(row, request)) if warnings_of else [])
            return Response({"notes": previews.preview(change).notes})

        return cast(ViewMethod, respond)

    return decorate
