"""What every app's part of the REST API shares: one shape of error, limits, pages and ids."""

from typing import Any

import django_filters
from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from drf_spectacular.openapi import AutoSchema
from rest_framework import exceptions, pagination, permissions, serializers, views
from rest_framework.authentication import SessionAuthentication
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import BaseThrottle

from accounts.addresses import client_address
from accounts.limits import Limit, TooMany
from accounts.models import User

CALLS = Limit("calls to the API", 1200, 60)
MAX_JSON_BYTES = 1_000_000
ID = "[0-9]{1,18}"


class DetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="For programs.")
    message = serializers.CharField(help_text="For people: the cause and the way out.")

    def get_fields(self) -> dict[str, Any]:
        faults = serializers.DictField(required=False, help_text="Where a request is malformed: each field's faults.")
        return {**super().get_fields(), "fields": faults}


class ErrorSerializer(serializers.Serializer[Any]):
    error = DetailSerializer()


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, TooMany):
        return Response(
            {"error": {"code": "throttled", "message": str(error)}},
            429,
            headers={"Retry-After": str(error.retry_after)},
        )
    if isinstance(error, ValidationError):  # Well formed, but refused by a write function.
        code = getattr(error, "code", None) or "refused"
        detail = {"code": code, "message": " ".join(error.messages)}
        return Response({"error": detail}, 409)
    if (response := views.exception_handler(error, context)) is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        faults = response.data if isinstance(response.data, dict) else {NON_FIELD_ERRORS: response.data}
        message = " ".join(f"{name}: {_sentences(fault)}" for name, fault in faults.items())
        response.data = {"error": {"code": "invalid", "message": message, "fields": faults}}
    else:
        response.data = {"error": {"code": response.data["detail"].code, "message": response.data["detail"]}}
    return response


def _sentences(fault: object) -> str:
    parts = fault.values() if isinstance(fault, dict) else fault if isinstance(fault, list) else None
    return str(fault) if parts is None else " ".join(map(_sentences, parts))


def account(request: Request) -> User:
    if not isinstance(request.user, User):
        raise exceptions.NotAuthenticated("Send a token, as `Authorization: Bearer …`.")
    return request.user


def valid(kind: type[serializers.BaseSerializer[Any]], request: Request, **options: Any) -> dict[str, Any]:
    serializer = kind(data=request.data, context={"request": request}, **options)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class Throttle(BaseThrottle):
    def allow_request(self, request: Request, view: views.APIView) -> bool:
        CALLS.spend(f"user {request.user.pk}" if request.user.is_authenticated else client_address(request))
        return True


class CookiesNeedCsrf(permissions.BasePermission):
    """A player's link lives in the session, where the framework's own check, made for accounts, misses it."""

    def has_permission(self, request: Request, view: views.APIView) -> bool:
        if not request.user.is_authenticated and request.session.keys():
            SessionAuthentication().enforce_csrf(request)
        return True


class BoundedJSONParser(JSONParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > MAX_JSON_BYTES:
            raise exceptions.ParseError(f"A JSON request is at most {MAX_JSON_BYTES:,} bytes.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


class Pages(pagination.CursorPagination):
    """By a cursor, so that a page costs the same however long the list is."""

    ordering = "pk"
    page_size, max_page_size = 50, 500
    page_size_query_param = "page_size"

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if (
            cursor
            and cursor.position is not None
            and not (str(cursor.position).isascii() and str(cursor.position).isdigit())
        ):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class IdFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, field_name: str | None = None, **options: Any) -> None:
        super().__init__(field_name, min_value=0, max_value=2**62, **options)


class Schema(AutoSchema):
    """Any call can be refused, and every refusal has the one shape."""

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        bodies = super()._get_response_bodies(direction)
        refusal = self._get_response_for_code(ErrorSerializer, "4XX", ["application/json"], direction)  # type: ignore[no-untyped-call]
        return {**bodies, "4XX": {**refusal, "description": "Refused. The message says why."}}
