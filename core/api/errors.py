"""The exception handler, which gives every error the same shape."""

import logging
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ObjectDoesNotExist, ValidationError
from django.db import IntegrityError
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response
from rest_framework.settings import api_settings

from core.ratelimit import RateLimitExceeded

logger = logging.getLogger(__name__)


class DetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="For programs.")
    message = serializers.CharField(help_text="For people: the cause and the way out.")

    def get_fields(self) -> dict[str, Any]:
        faults = serializers.DictField(required=False, help_text="Where a request is malformed: each field's faults.")
        return {**super().get_fields(), "fields": faults}


class ErrorSerializer(serializers.Serializer[Any]):
    error = DetailSerializer()


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RateLimitExceeded):
        return Response(
            {"error": {"code": "throttled", "message": str(error)}},
            429,
            headers={"Retry-After": str(error.retry_after)},
        )
    if isinstance(error, ObjectDoesNotExist | IntegrityError):  # A row went between being found and being locked.
        logger.warning("api.overtaken", exc_info=error)
        error = ValidationError("Another request has just changed or deleted this. Read it again.", code="overtaken")
    if isinstance(error, ValidationError):  # Well formed, but refused by a write function.
        code = getattr(error, "code", None) or "refused"
        detail = {"code": code, "message": " ".join(error.messages)}
        return Response({"error": detail}, 409)
    if (response := views.exception_handler(error, context)) is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        faults = response.data if isinstance(response.data, dict) else {NON_FIELD_ERRORS: response.data}
        message = " ".join(_sentences(name, fault) for name, fault in faults.items())
        response.data = {"error": {"code": "invalid", "message": message, "fields": faults}}
    else:
        response.data = {"error": {"code": response.data["detail"].code, "message": response.data["detail"]}}
    return response


def _sentences(path: str, fault: object) -> str:
    """Each fault after the whole path of its field, such as `marks.0.points`."""
    if isinstance(fault, dict):
        return " ".join(_sentences(f"{path}.{key}", part) for key, part in fault.items() if part)
    if isinstance(fault, list) and not all(isinstance(part, str) for part in fault):
        return _sentences(path, dict(enumerate(fault)))
    words = " ".join(fault) if isinstance(fault, list) else str(fault)
    field = path.removesuffix(api_settings.NON_FIELD_ERRORS_KEY).removesuffix(NON_FIELD_ERRORS).removesuffix(".")
    return f"{field}: {words}" if field else words
