"""Pagination and filters."""

from typing import Any

import django_filters
from django import forms
from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request

from core.http import public_url
from core.ids import MAX_ID, parse_id


class IdCursorPagination(pagination.CursorPagination):
    """With a cursor, a page costs the same however long the list is."""

    ordering = "pk"
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        page = super().paginate_queryset(queryset, request, view)
        self.base_url = public_url(request, request.get_full_path())
        return page

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and parse_id(str(cursor.position)) is None:
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class IdFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, field_name: str | None = None, **options: Any) -> None:
        super().__init__(field_name, min_value=0, max_value=MAX_ID, **options)


class _BooleanField(forms.Field):
    def to_python(self, value: Any) -> bool | None:
        try:
            return None if value is None else serializers.BooleanField().to_internal_value(value)
        except serializers.ValidationError:
            raise forms.ValidationError("Give true or false.") from None


class BooleanFilter(django_filters.BooleanFilter):  # type: ignore[misc]
    """The library's own takes a value that it does not know as no filter at all."""

    field_class = _BooleanField
