"""What the viewsets of leagues and bots share."""

import json
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from decimal import Decimal
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import Model
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import account
from core.api.inputs import StrictView, ViewMethod, validated_data
from core.api.lists import IdFilter
from core.idempotency import has_key
from core.ids import ID_PATTERN
from league import access
from league.models import League, Player
from league.validators import read_house_rules


# It has no docstring, which the schema would show for every subclass that lacks its own.
class BaseViewSet(StrictView, viewsets.ReadOnlyModelViewSet[Any]):
    lookup_value_regex = ID_PATTERN

    def respond_with(self, row: Any, *, new: bool = False) -> Response:
        """Read the row again, with the queryset's annotations, and serialize it."""
        fresh = self.get_queryset().get(pk=row.pk)
        return Response(self.get_serializer(fresh).data, status.HTTP_201_CREATED if new else status.HTTP_200_OK)

    def validated_changes(self, row: Any, *fixed: str) -> dict[str, Any]:
        """Validate the body of a PATCH. It may repeat the row's `fixed` fields, but not change them."""
        given = validated_data(self.get_serializer_class(), self.request, partial=True)
        if changed := [name for name in fixed if name in given and given.pop(name) != getattr(row, name)]:
            raise serializers.ValidationError({name: ["This cannot be changed."] for name in changed})
        return given


def find_repeat(request: Request, namesakes: Iterable[Any], compare: Callable[[Any], list[str]]) -> Any:
    """Return the row that a POST would make again, or None. Refuse a POST that differs from each of its namesakes.

    This is for callers who send no idempotency key, and whose retries `core.idempotency` cannot recognise.
    """
    compared = [] if has_key(request) else [(row, compare(row)) for row in namesakes]
    if not compared:
        return None
    row, unlike = min(compared, key=lambda each: len(each[1]))
    if unlike:
        raise ValidationError(
            f"The {row._meta.verbose_name} “{row}” exists already, with the id {row.pk}, but {'; '.join(unlike)}. "
            "Change that one with a PATCH, or choose another name.",
            code="differs",
        )
    return row


def differences(row: Any, stated: Mapping[str, Any]) -> list[str]:
    """Describe each stated value that the row does not have. House rules are compared by their effect."""
    values = [
        (name, getattr(row, name), value) for name, value in stated.items() if name not in ("name", "house_rules")
    ]
    if "house_rules" in stated:
        asked = copy(row)
        asked.house_rules = read_house_rules(stated["house_rules"])
        has = row.rules.to_dict()
        values += [(f"house_rules.{name}", has[name], value) for name, value in asked.rules.to_dict().items()]
    return [difference(*each) for each in values if each[1] != each[2]]


def difference(name: str, has: object, stated: object) -> str:
    return f"its {name} is {_as_json(has)}, not {_as_json(stated)}"


def _as_json(value: object) -> str:
    return json.dumps(value.pk if isinstance(value, Model) else value, default=_plain, ensure_ascii=False)


def _plain(value: object) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)


def refuse_if_set(given: dict[str, Any], name: str, why: str) -> None:
    """Take out a switch that a new row cannot have on."""
    if given.pop(name, False):
        raise serializers.ValidationError({name: [why]})


def require_organiser(request: Request, league: League) -> None:
    """Answer 401 to a caller with no account, and 403 to one who does not organise the league."""
    account(request)
    access.require_organiser(request, league)


def require_organiser_or_self(request: Request, league: League, player: Player) -> None:
    if not access.is_player(request, player):
        require_organiser(request, league)


def create_schema(
    serializer: type[serializers.BaseSerializer[Any]], description: str, *, by_name: bool = False
) -> Callable[[ViewMethod], ViewMethod]:
    """Describe a POST that answers 201 with a new row, or 200 with the one that it would have made again."""
    if by_name:
        description += " If it differs in anything else that you state, the answer is a 409 with the code `differs`."
    return extend_schema(description=description, responses={200: serializer, 201: serializer})


class ByLeagueFilter(django_filters.FilterSet):  # type: ignore[misc]
    league = IdFilter()
