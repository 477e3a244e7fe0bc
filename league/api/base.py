"""What the viewsets of leagues and bots share."""

from collections.abc import Callable
from typing import Any, TypeVar

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.guards import validated_data
from core.api.ignored import ignore
from core.api.lists import IdFilter
from core.idempotency import has_key
from core.ids import ID_PATTERN
from core.text import tidy
from league import access
from league.models import League

ViewMethod = TypeVar("ViewMethod", bound=Callable[..., Any])


# It has no docstring, which the schema would show for every subclass that lacks its own.
class BaseViewSet(viewsets.ReadOnlyModelViewSet[Any]):
    lookup_value_regex = ID_PATTERN

    def respond_with(self, row: Any, *, new: bool = False) -> Response:
        """Read the row again, with the queryset's annotations, and serialize it."""
        fresh = self.get_queryset().get(pk=row.pk)
        return Response(self.get_serializer(fresh).data, status.HTTP_201_CREATED if new else status.HTTP_200_OK)

    def respond_if_repeat(self, given: dict[str, Any], namesake: Any) -> Response | None:
        """Answer a POST with the row of the same name, if there is one.

        This is for callers who send no idempotency key, and whose retries `core.idempotency` cannot recognise.
        """
        if namesake is None or has_key(self.request):
            return None
        ignore(self.request, [name for name, value in given.items() if _differs(namesake, name, value)])
        return self.respond_with(namesake)

    def validated_changes(self, *fixed: str) -> dict[str, Any]:
        """Validate the body of a PATCH, which may not name the `fixed` fields."""
        given = validated_data(self.get_serializer_class(), self.request, partial=True)
        if named := [name for name in fixed if name in given]:
            raise serializers.ValidationError({name: ["This cannot be changed."] for name in named})
        return given


def _differs(row: Any, name: str, value: Any) -> bool:
    if name == "house_rules":
        return not value.items() <= row.rules.to_dict().items()
    return bool(getattr(row, name) != (tidy(value) if name == "name" else value))


def require_organiser(request: Request, league: League) -> None:
    """Answer 401 to a caller with no account, and 403 to one who does not organise the league."""
    account(request)
    access.require_organiser(request, league)


def create_schema(
    serializer: type[serializers.BaseSerializer[Any]], description: str
) -> Callable[[ViewMethod], ViewMethod]:
    """Describe a POST that answers 201 with a new row, or 200 with the one that it would have made again."""
    return extend_schema(description=description, responses={200: serializer, 201: serializer})


class ByLeagueFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter()
