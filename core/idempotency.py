"""Idempotency keys: a request that repeats a key gets the first response again, and changes nothing.

Every form carries a key, and a call to the API may bring one. A response may hold a secret, such as a new token.
So the key is stored only as a hash, and the response is encrypted with it: only the sender can read it again.
"""

import hashlib
import json
import logging
import secrets
import time
from base64 import b64decode, b64encode, urlsafe_b64encode
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.template.response import SimpleTemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.html import format_html
from rest_framework.exceptions import AuthenticationFailed

from accounts.authentication import TokenAuthentication
from accounts.models import RequestKey
from core import errors

logger = logging.getLogger(__name__)

MAX_KEY_LENGTH = 255
WAIT_SECONDS = 20
LONGEST_REQUEST = timedelta(minutes=15)
DOUBLE_CLICK = timedelta(seconds=20)
FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
SENT_BEFORE = "That form had been sent already, so it was not done again. To do it again, use a fresh page."
UNANSWERED = (
    "The same request was sent before, and is still being handled or was cut off. "
    "Try again in a moment. If this goes on, check whether it was saved before you send it afresh."
)
CUT_OFF = (
    "The same request was sent before, and the server stopped before it answered. "
    "Check whether it was saved. If not, send it from a fresh page, or with a new key."
)
FIELD, HEADER = "request_key", "Idempotency-Key"
LIFE = timedelta(hours=24)
CSRF_INPUT = b'<input type="hidden" name="csrfmiddlewaretoken"'

View = TypeVar("View")


def made_something(response: HttpResponse) -> HttpResponse:
    """Mark a page that answers a write itself. A form's answer is otherwise kept only if it is a redirect."""
    vars(response)["made_something"] = True
    return response


def idempotency_exempt(view: View) -> View:
    """Mark a view that tells a repeat for itself, and that any passer-by may post to: its answers are not kept."""
    vars(view)["idempotency_exempt"] = True
    return view


def has_key(request: HttpRequest) -> bool:
    """Whether a call to the API has a key. If so, and it has reached its view, it is not a repeat."""
    return bool(request.headers.get(HEADER))


def expired() -> QuerySet[RequestKey]:
    return RequestKey.objects.filter(sent_at__lt=timezone.now() - LIFE)


@dataclass(frozen=True)
class KeyedRequest:
    """One request under a key."""

    sender: str
    key: str
    contents: str
    """A hash of all that was sent."""

    def claim(self) -> RequestKey | None:
        """Take the key, or return the row of the request that has it."""
        row, new = RequestKey.objects.get_or_create(
            digest=self._derived("name").hex(), defaults={"contents": self.contents}
        )
        if not new and row.sent_at < timezone.now() - LIFE:
            expired().filter(pk=row.pk).delete()
            return self.claim()
        return None if new else row

    def take_over(self, row: RequestKey) -> bool:
        """Take the key from a request with other contents, unless another has just done so."""
        unchanged = RequestKey.objects.filter(pk=row.pk, contents=row.contents)
        return bool(unchanged.update(contents=self.contents, answer="", sent_at=timezone.now()))

    def keep(self, answer: dict[str, Any]) -> None:
        self._own().update(answer=self._cipher().encrypt(json.dumps(answer).encode()).decode())

    def release(self) -> None:
        self._own().delete()

    def answer_in(self, row: RequestKey) -> Any:
        return json.loads(self._cipher().decrypt(row.answer))

    def _own(self) -> QuerySet[RequestKey]:
        return RequestKey.objects.filter(digest=self._derived("name").hex(), contents=self.contents)

    def _cipher(self) -> Fernet:
        return Fernet(urlsafe_b64encode(self._derived("cipher")))

    def _derived(self, purpose: str) -> bytes:
        return salted_hmac(f"request key {purpose}", json.dumps([self.sender, self.key]), algorithm="sha256").digest()


def hidden_input() -> str:
    """A form field that holds a new key."""
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, secrets.token_urlsafe(24))


def _add_keys(page: SimpleTemplateResponse) -> None:
    first, *rest = page.content.split(CSRF_INPUT)
    page.content = first + b"".join(hidden_input().encode() + CSRF_INPUT + part for part in rest)


class IdempotencyMiddleware(MiddlewareMixin):
    """Stands after the CSRF check, and outside the session and the messages, whose cookies are part of an answer.

    The key is claimed before the view runs and not in a transaction round it, which on SQLite would hold up
    every other writer while a password is hashed or an upload read.
    """

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if sending := getattr(request, "holds_key", None):
            try:
                if isinstance(response, HttpResponse) and _was_done(request, response):
                    sending.keep(_written_down(response))
                else:
                    sending.release()
            except OperationalError:
                logger.exception("request_key.not_settled")  # The sender still needs to hear how it went.
        for cookie in getattr(request, "first_cookies", ()):
            response.cookies.load(cookie)
        return response

    def process_template_response(self, request: HttpRequest, page: SimpleTemplateResponse) -> SimpleTemplateResponse:
        """Give the admin's forms their keys. Its templates are Django's, and several have no block inside the form."""
        if request.path.startswith("/admin/"):
            page.add_post_render_callback(_add_keys)
        return page

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: object) -> HttpResponse | None:
        if request.method not in ("POST", "PUT", "PATCH", "DELETE") or hasattr(view, "idempotency_exempt"):
            return None
        key = request.headers.get(HEADER) if _is_api(request) else request.POST.get(FIELD)
        if not key:
            return None
        if len(key) > MAX_KEY_LENGTH:
            return errors.page(request, 400, f"A request's key is at most {MAX_KEY_LENGTH} characters.")
        try:
            sender = _sender(request)
            return _claim_or_repeat(request, KeyedRequest(sender, key, _contents(request, key))) if sender else None
        except OperationalError as error:
            return errors.unavailable(request, error)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _sender(request: HttpRequest) -> str | None:
    """Whose key it is. None for a caller whom the API will let change nothing."""
    try:
        signed = TokenAuthentication().authenticate(request) if _is_api(request) else None
    except AuthenticationFailed:
        return None
    if (user := signed[0] if signed else request.user).is_authenticated:
        return f"user {user.pk}"
    if _is_api(request):
        return f"session {request.session.session_key}" if request.session.keys() else None
    return f"browser {request.COOKIES.get(settings.CSRF_COOKIE_NAME)}"


def _contents(request: HttpRequest, key: str) -> str:
    """Salted with the key, since a form may hold a password."""
    sent: list[object] = [request.method, request.get_full_path()]
    if request.method == "POST" and request.content_type in FORMS:  # Its boundary differs at each sending.
        sent += sorted(field for field in request.POST.lists() if field[0] != "csrfmiddlewaretoken")
        for name, files in request.FILES.lists():
            for file in files:
                digest = hashlib.sha256()
                for chunk in file.chunks():
                    digest.update(chunk)
                file.seek(0)
                sent.append([name, file.name, digest.hexdigest()])
    else:
        sent.append(hashlib.sha256(request.body).hexdigest())
    return salted_hmac("request contents", json.dumps([key, sent]), algorithm="sha256").hexdigest()


def _claim_or_repeat(request: HttpRequest, sending: KeyedRequest) -> HttpResponse | None:
    deadline = time.monotonic() + WAIT_SECONDS
    while first := sending.claim():
        if first.contents != sending.contents:
            if _is_api(request):
                return errors.page(request, 422, f"This {HEADER} was used for another request. Give each its own.")
            if sending.take_over(first):  # A page that was brought back with the Back button, and changed.
                break
        elif first.answer:
            return _repeat(request, sending, first)
        elif timezone.now() - first.sent_at > LONGEST_REQUEST:  # It may have been done, so it cannot be done again.
            return errors.page(request, 409, CUT_OFF, code="cut_off")
        elif time.monotonic() > deadline:
            return errors.page(request, 409, UNANSWERED)
        time.sleep(0.05)
    vars(request)["holds_key"] = sending
    return None


def _was_done(request: HttpRequest, response: HttpResponse) -> bool:
    """A refusal or a preview leaves the key free, so that the request can be sent again."""
    if _is_api(request):
        return response.status_code < 400
    levels = {message.level for message in getattr(messages.get_messages(request), "_queued_messages", ())}
    refused = messages.ERROR in levels and messages.SUCCESS not in levels
    return hasattr(response, "made_something") or (300 <= response.status_code < 400 and not refused)


def _written_down(response: HttpResponse) -> dict[str, object]:
    return {
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "body": b64encode(response.content).decode(),
    }


def _repeat(request: HttpRequest, sending: KeyedRequest, first: RequestKey) -> HttpResponse:
    answer = sending.answer_in(first)
    onward = answer["headers"].get("Location")
    kind = partial(HttpResponseRedirect, onward) if onward else HttpResponse
    response = kind(content=b64decode(answer["body"]), status=answer["status"], headers=answer["headers"])
    response["Idempotent-Replayed"] = "true"
    if _is_api(request):
        return response
    if timezone.now() - first.sent_at < DOUBLE_CLICK:
        # The browser gave up on the first answer, and with it its messages and any signing in.
        vars(request)["first_cookies"] = answer["cookies"]
        if request.user.is_anonymous and any(settings.SESSION_COOKIE_NAME in each for each in answer["cookies"]):
            rotate_token(request)
    elif onward:
        messages.info(request, SENT_BEFORE)
    return response
