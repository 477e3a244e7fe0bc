"""The checks on every call to the API: its rate limit, CSRF and the size of its body."""

from typing import Any

from rest_framework import exceptions, permissions
from rest_framework.authentication import SessionAuthentication
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from core.http import caller
from core.ratelimit import RateLimit

CALLS = RateLimit("calls to the API", 1200, 60)
MAX_JSON_BYTES = 1_000_000


class RateLimitThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        CALLS.spend(caller(request))
        return True


class SessionCsrfPermission(permissions.BasePermission):
    """Check CSRF for a session with no account, such as one from a player's link. DRF checks only accounts."""

    def has_permission(self, request: Request, view: object) -> bool:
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
