"""Idempotency keys: a request that repeats a key gets the first response again, and changes nothing.

Every form carries a key, and a call to the API may bring one. A response may hold a secret, such as a new token.
So the key is stored only as a hash, and the response is encrypted with it: only the sender can read it again.

This is the only rule for a repeat by key. Four others cover repeats that share no key:
- the API answers a create that has none with the row of the same name (`league.api.base`);
- a pad resends a hand in lists that differ, for days, so each hand has a `Receipt` or is among some `KeptHands`;
- a move at a card table names its moment, which is cheaper than a row for each move (`Table.answered`);
- a swap names the round's version, which also catches a change by someone else.
"""

import hashlib
import json
import logging
import secrets
import time
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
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
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.views import APIView

from core import errors
from core.http import client_address, is_account, is_api
from core.models import RequestKey
from core.ratelimit import RateLimit, RateLimitExceeded

logger = logging.getLogger(__name__)

FIELD, HEADER = "request_key", "Idempotency-Key"
MAX_KEY_LENGTH = 255
SECRET_KEY_LENGTH = 16
"""A shorter key could be guessed, or be chosen by somebody else as well."""
KEY_LIFETIME = timedelta(hours=24)
WAIT_SECONDS = 20
LONGEST_REQUEST = timedelta(minutes=15)
DOUBLE_CLICK = timedelta(seconds=20)
ACCOUNTS_BYTES = RateLimit("responses kept for your idempotency keys", 100 * 2**20, 24 * 3600)
GUESTS_BYTES = RateLimit("responses kept for idempotency keys from this address", 10 * 2**20, 24 * 3600)
ROW_BYTES = 300
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
CSRF_INPUT = b'<input type="hidden" name="csrfmiddlewaretoken"'

SENT_BEFORE = "That form had been sent already, so it was not done again. To do it again, use a fresh page."
IN_PROGRESS = (
    "The same request was sent before, and is still being handled or was cut off. "
    "Try again in a moment. If this goes on, check whether it was saved before you send it afresh."
)
CUT_OFF = (
    "The same request was sent before, and the server stopped before it answered. "
    "Check whether it was saved. If not, send it from a fresh page, or with a new key."
)

View = TypeVar("View", bound=Callable[..., Any])


def idempotency_exempt(view: View) -> View:
    """Ignore keys for a view, or a method of the API, that saves nothing or recognises repeats itself."""
    view.idempotency_exempt = True  # type: ignore[attr-defined]
    return view


def starts_guest_session(view: View) -> View:
    """Honour the keys of callers who have no session yet, and give a repeat the session that the first request began.

    It is for a view, or a method of the API, that gives a guest something which only that session holds.
    """
    view.starts_guest_session = True  # type: ignore[attr-defined]
    return view


def mark_saved(request: HttpRequest) -> None:
    """Say that a form's view has saved something, though it may answer with a page or report an error too."""
    _state(request).saved = True


def mark_failed(request: HttpRequest) -> None:
    """Say that a form's view redirects only to show an error, so that the same form can be sent again."""
    _state(request).failed = True


def has_key(request: HttpRequest) -> bool:
    """Whether a call to the API has a key. If so, and it has reached its view, it is not a repeat."""
    return bool(request.headers.get(HEADER))


def hidden_input() -> str:
    """A form field that holds a new key."""
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, secrets.token_urlsafe(24))


def expired() -> QuerySet[RequestKey]:
    return RequestKey.objects.filter(sent_at__lt=timezone.now() - KEY_LIFETIME)


@dataclass(frozen=True)
class KeyedRequest:
    """A request that has a key, and the operations on that key's row."""

    sender: str
    key: str
    contents: str
    """A hash of all that was sent."""

    def claim(self) -> RequestKey | None:
        """Take the key, or return the row of the request that has it."""
        row, new = RequestKey.objects.get_or_create(
            digest=self._derive("name").hex(), defaults={"contents": self.contents}
        )
        if not new and row.sent_at < timezone.now() - KEY_LIFETIME:
            expired().filter(pk=row.pk).delete()
            return self.claim()
        return None if new else row

    def take_over(self, row: RequestKey) -> bool:
        """Take the key from a request with other contents, unless another has just done so."""
        unchanged = RequestKey.objects.filter(pk=row.pk, contents=row.contents)
        return bool(unchanged.update(contents=self.contents, answer="", sent_at=timezone.now()))

    def release(self) -> None:
        self._row().delete()

    def store_response(self, response: HttpResponse) -> int:
        """Store the response, and return how many bytes the key's row then takes."""
        answer = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "body": b64encode(response.content).decode(),
        }
        encrypted = self._cipher().encrypt(json.dumps(answer).encode()).decode()
        self._row().update(answer=encrypted)
        return ROW_BYTES + len(encrypted)

    def load_response(self, row: RequestKey) -> tuple[HttpResponse, list[str]]:
        """Return the stored response, and apart from it the cookies that it set."""
        answer = json.loads(self._cipher().decrypt(row.answer))
        location = answer["headers"].get("Location")
        kind = partial(HttpResponseRedirect, location) if location else HttpResponse
        response = kind(content=b64decode(answer["body"]), status=answer["status"], headers=answer["headers"])
        return response, answer["cookies"]

    def stored_cookies(self) -> list[str]:
        """Those that the key's first response set, whatever its request held."""
        row = RequestKey.objects.filter(digest=self._derive("name").hex()).exclude(answer="").first()
        return self.load_response(row)[1] if row else []

    def _row(self) -> QuerySet[RequestKey]:
        return RequestKey.objects.filter(digest=self._derive("name").hex(), contents=self.contents)

    def _cipher(self) -> Fernet:
        return Fernet(urlsafe_b64encode(self._derive("cipher")))

    def _derive(self, purpose: str) -> bytes:
        return salted_hmac(f"request key {purpose}", json.dumps([self.sender, self.key]), algorithm="sha256").digest()


@dataclass
class _State:
    """What the middleware needs to know when the response comes back."""

    claimed: KeyedRequest | None = None
    saved: bool = False
    failed: bool = False
    starts_session: bool = False
    replayed_cookies: list[str] = field(default_factory=list)


def _state(request: HttpRequest) -> _State:
    state: _State = request.META.setdefault("upcard.idempotency", _State())
    return state


class IdempotencyMiddleware(MiddlewareMixin):
    """It goes after the CSRF check, and before the session and the messages, whose cookies it must store.

    The key is claimed before the view runs and not in a transaction round it, which on SQLite would hold up
    every other writer while a password is hashed or an upload read.
    """

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: object) -> HttpResponse | None:
        if request.method not in ("POST", "PUT", "PATCH", "DELETE") or _is_marked(request, view, "idempotency_exempt"):
            return None
        key = request.headers.get(HEADER) if is_api(request) else request.POST.get(FIELD)
        if not key:
            return None
        if len(key) > MAX_KEY_LENGTH:
            return errors.page(request, 400, f"A request's key is at most {MAX_KEY_LENGTH} characters.")
        _state(request).starts_session = _is_marked(request, view, "starts_guest_session")
        try:
            if sender := _sender(request, key):
                return _claim_or_replay(request, KeyedRequest(sender, key, _hash_contents(request, key)))
        except OperationalError as error:
            return errors.unavailable(request, error)
        return None

    def process_template_response(self, request: HttpRequest, page: SimpleTemplateResponse) -> SimpleTemplateResponse:
        """Give the admin's forms their keys. Its templates are Django's, and several have no block inside the form."""
        if request.path.startswith("/admin/"):
            page.add_post_render_callback(_add_keys)
        return page

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        state = _state(request)
        if state.claimed:
            try:
                if isinstance(response, HttpResponse) and _succeeded(request, response):
                    limit, payer = _storage_limit(request, state.claimed)
                    limit.charge(payer, state.claimed.store_response(response))
                else:
                    state.claimed.release()
            except OperationalError:
                logger.exception("request_key.not_settled")  # The sender still needs to hear how it went.
        for cookie in state.replayed_cookies:
            response.cookies.load(cookie)
        return response


def _is_marked(request: HttpRequest, view: object, mark: str) -> bool:
    method = (request.method or "").lower()
    handler = getattr(getattr(view, "cls", None), getattr(view, "actions", {}).get(method, method), None)
    return hasattr(view, mark) or hasattr(handler, mark)


def _storage_limit(request: HttpRequest, keyed: KeyedRequest) -> tuple[RateLimit, str]:
    """The limit on the bytes that are kept, and whom it counts. A guest could start a new session for each."""
    return (ACCOUNTS_BYTES, keyed.sender) if is_account(keyed.sender) else (GUESTS_BYTES, client_address(request))


def _add_keys(page: SimpleTemplateResponse) -> None:
    first, *rest = page.content.split(CSRF_INPUT)
    page.content = first + b"".join(hidden_input().encode() + CSRF_INPUT + part for part in rest)


def _sender(request: HttpRequest, key: str) -> str | None:
    """Whose key it is. None for a caller whom the API will let change nothing."""
    try:
        user = (is_api(request) and _token_user(request)) or request.user
    except AuthenticationFailed:
        return None
    if user.is_authenticated:
        return f"user {user.pk}"
    if is_api(request):
        newcomer = "newcomer" if len(key) >= SECRET_KEY_LENGTH else f"newcomer at {client_address(request)}"
        if _state(request).starts_session and _was_newcomer(request, KeyedRequest(newcomer, key, "")):
            return newcomer
        return f"session {request.session.session_key}" if request.session.keys() else None
    return f"browser {request.COOKIES.get(settings.CSRF_COOKIE_NAME)}"


def _was_newcomer(request: HttpRequest, keyed: KeyedRequest) -> bool:
    """Whether the caller has no session, or has the one that began when this key was first sent."""
    if not request.session.keys():
        return True
    return any(str(request.session.session_key) in cookie for cookie in keyed.stored_cookies())


def _token_user(request: HttpRequest) -> Any:
    """Ask the API's authenticators, apart from the session's, whose CSRF check would consume the body."""
    for authenticator in APIView().get_authenticators():
        if not isinstance(authenticator, SessionAuthentication) and (
            found := authenticator.authenticate(Request(request))
        ):
            return found[0]
    return None


def _hash_contents(request: HttpRequest, key: str) -> str:
    """Hash the method, the address and the body. The key is the salt, since a form may hold a password."""
    sent: list[object] = [request.method, request.get_full_path()]
    if request.method == "POST" and request.content_type in FORM_TYPES:  # A multipart boundary differs each time.
        sent += sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
        for name, files in request.FILES.lists():
            for file in files:
                sent.append([name, file.name, hashlib.file_digest(file, "sha256").hexdigest()])
                file.seek(0)
    else:
        sent.append(hashlib.sha256(request.body).hexdigest())
    return salted_hmac("request contents", json.dumps([key, sent]), algorithm="sha256").hexdigest()


def _claim_or_replay(request: HttpRequest, keyed: KeyedRequest) -> HttpResponse | None:
    """Return None once this request holds the key, and otherwise the response to give in the view's place."""
    deadline = time.monotonic() + WAIT_SECONDS
    while first := keyed.claim():
        if first.contents != keyed.contents:
            if is_api(request):
                return errors.page(request, 422, f"This {HEADER} was used for another request. Give each its own.")
            if keyed.take_over(first):  # A page that was brought back with the Back button, and changed.
                break
        elif first.answer:
            return _replay(request, keyed, first)
        elif timezone.now() - first.sent_at > LONGEST_REQUEST:  # It may have been done, so it cannot be done again.
            return errors.page(request, 409, CUT_OFF, code="cut_off")
        elif time.monotonic() > deadline:
            return errors.page(request, 409, IN_PROGRESS)
        time.sleep(0.05)
    limit, payer = _storage_limit(request, keyed)
    try:
        limit.check(payer)
    except RateLimitExceeded as error:
        keyed.release()
        # A form goes ahead without its key, or one guest could stop a whole club from signing in.
        return errors.too_many_requests(request, error) if is_api(request) else None
    _state(request).claimed = keyed
    return None


def _succeeded(request: HttpRequest, response: HttpResponse) -> bool:
    """A form succeeds by redirecting. An error or a preview leaves the key free, to be sent again."""
    if is_api(request):
        return response.status_code < 400
    state = _state(request)
    return response.status_code < 400 and (state.saved or (response.status_code >= 300 and not state.failed))


def _replay(request: HttpRequest, keyed: KeyedRequest, first: RequestKey) -> HttpResponse:
    response, cookies = keyed.load_response(first)
    response["Idempotent-Replayed"] = "true"
    state, recent = _state(request), timezone.now() - first.sent_at < DOUBLE_CLICK
    if state.starts_session and not request.session.keys() and (recent or len(keyed.key) >= SECRET_KEY_LENGTH):
        state.replayed_cookies = cookies
    if is_api(request):
        return response
    if recent:
        # The browser gave up on the first response, and with it its messages and any signing in.
        state.replayed_cookies = cookies
        if request.user.is_anonymous and any(settings.SESSION_COOKIE_NAME in cookie for cookie in cookies):
            rotate_token(request)
    elif "Location" in response and not state.replayed_cookies:
        messages.info(request, SENT_BEFORE)
    return response
