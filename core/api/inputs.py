"""Validate a call's query and body. Whatever the call does not take is refused, so that no typo goes unnoticed."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.views import APIView

ViewMethod = TypeVar("ViewMethod", bound=Callable[..., Any])
Fault = tuple[str, str]
"""The path of a field or the name of a parameter, and what is wrong with it."""

_MOST_FAULTS, _LONGEST_NAME = 20, 80


class NothingSerializer(serializers.Serializer[Any]):
    pass


class PageSizeQuery(serializers.Serializer[Any]):
    page_size = serializers.IntegerField(min_value=1, required=False, help_text="50 by default, and at most 500.")


class CursorQuery(PageSizeQuery):
    cursor = serializers.CharField(max_length=200, required=False, help_text="As it is in `next`.")


class ObjectField(serializers.DictField):
    """An object whose values are checked by whatever reads it. A subclass says which names it may have."""

    def unknown(self, data: Mapping[str, Any], path: str) -> Iterator[Fault]:
        raise NotImplementedError


def takes_query(serializer: type[serializers.Serializer[Any]]) -> Callable[[ViewMethod], ViewMethod]:
    """Declare the query parameters of a view's method, which then finds their values in `self.query`."""

    def declare(method: ViewMethod) -> ViewMethod:
        method.query_serializer = serializer  # type: ignore[attr-defined]
        return method

    return declare


# It has no docstring, which the schema would show for every subclass that lacks its own.
class StrictView(APIView):
    query: dict[str, Any]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method)
        if method == "OPTIONS" or not hasattr(self, method.lower()):  # The answer is a 405.
            return
        serializer = self.get_query_serializer(method)(data=request.query_params.dict())
        filters = getattr(self, "filterset_class", None) if self._is_list() else None
        _refuse(_query_faults(request, [*getattr(filters, "base_filters", ()), *serializer.fields]))
        serializer.is_valid(raise_exception=True)
        self.query = serializer.validated_data
        if method in (*permissions.SAFE_METHODS, "DELETE"):
            check_no_body(request)

    def get_query_serializer(self, method: str) -> type[serializers.Serializer[Any]]:
        usual = CursorQuery if self._is_list() else NothingSerializer
        handler = getattr(self, getattr(self, "action", None) or method.lower())
        return getattr(handler, "query_serializer", usual)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Let `?format=swiss` be refused as an unknown filter. DRF would answer 404, having no such renderer."""
        return super().perform_content_negotiation(request, force or "format" in request.query_params)

    def _is_list(self) -> bool:
        return getattr(self, "action", None) == "list"


def validated_data(
    serializer_class: type[Any], request: Request, *, answer: type[Any] = NothingSerializer, **options: Any
) -> dict[str, Any]:
    """Validate the request's body. Read-only fields, and others that the `answer` has, may be sent back in it."""
    serializer = serializer_class(data=request.data, context={"request": request}, **options)
    _refuse(_unknown_fields(serializer, request.data, "", answer().fields))
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def check_no_body(request: Request) -> None:
    """Refuse the fields of a JSON body that is sent to a call which takes none."""
    if request.content_type.startswith("application/json") and request.data:
        validated_data(NothingSerializer, request)


def unknown_names(data: object, known: Collection[str], path: str, allowed: Collection[str] = ()) -> Iterator[Fault]:
    """Yield a fault for each name of an object that is neither one of its `known` fields nor otherwise `allowed`."""
    for name in data if isinstance(data, Mapping) else ():
        if name not in known and name not in allowed:
            yield f"{path}{name[:_LONGEST_NAME]}", f"There is no such field. {_listed('fields', known)}"


def _unknown_fields(field: Any, data: object, path: str, allowed: Collection[str] = ()) -> Iterator[Fault]:
    if isinstance(field, serializers.Serializer) and isinstance(data, Mapping):
        writable = {name: each for name, each in field.fields.items() if not each.read_only}
        yield from unknown_names(data, writable, path, [*field.fields, *allowed])
        for name, each in writable.items():
            yield from _unknown_fields(each, data.get(name), f"{path}{name}.")
    elif isinstance(field, serializers.ListField | serializers.ListSerializer) and isinstance(data, list):
        for place, item in enumerate(data):
            yield from _unknown_fields(field.child, item, f"{path}{place}.")
    elif isinstance(field, ObjectField) and isinstance(data, Mapping):
        yield from field.unknown(data, path)


def _query_faults(request: Request, known: Collection[str]) -> Iterator[Fault]:
    for name, values in request.query_params.lists():
        if name not in known:
            if (name, values) != ("format", ["json"]):  # DRF's way to ask for what every answer is.
                yield name[:_LONGEST_NAME], f"There is no such filter or parameter. {_listed('parameters', known)}"
        elif len(values) > 1:
            yield name, "Give it only once."
        elif not values[0].strip():
            yield name, "Give it a value, or leave it out."


def _listed(kind: str, known: Collection[str]) -> str:
    return f"The {kind} are {', '.join(known)}." if known else f"This call takes no {kind}."


def _refuse(faults: Iterator[Fault]) -> None:
    if found := {name: [words] for name, words in islice(faults, _MOST_FAULTS)}:
        raise serializers.ValidationError(found)
