"""Error pages, and the requests that are refused before any view sees them."""

import logging
import re

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DataError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin
from django.utils.log import log_response

from core.fields import Unstorable
from core.http import is_api
from core.ids import MAX_ID
from core.ratelimit import RateLimitExceeded

logger = logging.getLogger(__name__)

KINDS = {
    400: ("bad_request", "That request made no sense"),
    403: ("permission_denied", "That is not open to you"),
    404: ("not_found", "There is no such page"),
    408: ("too_slow", "That took too long to arrive"),
    409: ("in_progress", "That has been sent already"),
    413: ("too_large", "That is too large"),
    422: ("key_reused", "That key has been used"),
    429: ("throttled", "Please wait a little"),
    500: ("server_error", "Something went wrong on our side"),
    503: ("unavailable", "The site cannot answer just now"),
}


def page(request: HttpRequest, status: int, message: str, *, title: str = "", code: str = "") -> HttpResponse:
    usual_code, usual_title = KINDS[status]
    if is_api(request):
        return JsonResponse({"error": {"code": code or usual_code, "message": message}}, status=status)
    context = {"status": status, "title": title or usual_title, "message": message}
    context["offer_sign_in"] = status in (403, 404)
    # Knowing who is signed in takes the database, which may be the very thing that failed.
    knows_user = status < 500 and hasattr(request, "user")
    return HttpResponse(render_to_string("site/error.html", context, request if knows_user else None), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return page(
            request,
            413,
            f"A form can hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB of text, "
            f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields and "
            f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. Send less at a time, or upload it as a file.",
        )
    if isinstance(exception, DisallowedHost):
        return page(
            request,
            400,
            "If this is your site, set UPCARD_URL to the address that you typed, or on a club's wifi "
            "start it with “upcard serve --lan”.",
            title="The site does not answer to this name",
        )
    return page(request, 400, "Go back, reload the page and try again.")


def permission_denied(request: HttpRequest, exception: Exception) -> HttpResponse:
    return page(request, 403, str(exception) or "Ask an organiser, or sign in as someone who may do this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "Nothing was saved. Go back, reload the page and send it again. The site needs cookies."
    return page(request, 403, message, title="That form has gone stale")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return page(request, 404, "The address may be mistyped, or what was here was removed, is private or is suspended.")


def server_error(request: HttpRequest) -> HttpResponse:
    return page(request, 500, "It is in the site's log. Check whether your change was saved, then try again.")


def too_many_requests(request: HttpRequest, error: RateLimitExceeded) -> HttpResponse:
    response = page(request, 429, str(error))
    response["Retry-After"] = error.retry_after
    return response


def unavailable(request: HttpRequest, error: OperationalError) -> HttpResponse:
    response = page(request, 503, "Its database is restarting, busy or full. Try again in a moment.")
    response["Retry-After"] = 5
    # Undocumented, but the only way to stop Django from logging the path too, which may hold a player's link.
    log_response("database.unavailable", response=response, request=request, exception=error)
    return response


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    wait = int(settings.AXES_COOLOFF_TIME * 3600)
    return too_many_requests(request, RateLimitExceeded("wrong passwords for this name", wait))


class ErrorMiddleware(MiddlewareMixin):
    """Reject malformed and oversized requests, and turn rate limits and database errors into error pages."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length, megabytes = request.META.get("CONTENT_LENGTH") or "", settings.UPCARD_MAX_REQUEST_MB
        if str(length).isdecimal() and int(length) > megabytes * 2**20:
            return page(request, 413, f"The site takes at most {megabytes} MB in one upload.")
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            # PostgreSQL cannot even compare with such text.
            return page(request, 400, "The address holds a NUL character.")
        if re.search(r"\d{19}", request.path_info) and _has_a_huge_id(request.path_info):
            raise Http404  # No database has a column that wide.
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, RateLimitExceeded):
            return too_many_requests(request, exception)
        if isinstance(exception, Unstorable):
            return page(request, 400, exception.messages[0], title="That cannot be stored")
        if isinstance(exception, DataError):  # From PostgreSQL, for a search or for another package's table.
            logger.error("value.refused", exc_info=exception)
            return page(request, 400, "It holds a NUL character, or text or a number that is too long.")
        if isinstance(exception, OperationalError) and not settings.DEBUG:
            return unavailable(request, exception)
        return None


def _has_a_huge_id(path: str) -> bool:
    return any(isinstance(value, int) and value >= MAX_ID for value in resolve(path).kwargs.values())
