"""Pagination and filters."""

from typing import Any
from urllib.parse import urlsplit, urlunsplit

import django_filters
from django import forms
from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.http import public_url
from core.ids import MAX_ID, parse_id


class PublicLinks(pagination.BasePagination):
    """Gives a paginator's `next` and `previous` the site's own address, in place of the request's host."""

    request: Any

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        for name in ("next", "previous"):
            if link := response.data[name]:
                response.data[name] = public_url(self.request, urlunsplit(("", "", *urlsplit(link)[2:])))
        return response


class IdCursorPagination(PublicLinks, pagination.CursorPagination):
    """With a cursor, a page costs the same however long the list is."""

    ordering = "pk"
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"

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
