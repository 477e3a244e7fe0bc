"""Signing a request to the API, or for a download: `Authorization: Bearer <token>`."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from accounts import tokens
from accounts.lockouts import View
from accounts.models import Token, User
from accounts.sessions import SessionStore
from core.api.guards import CALLS
from core.http import caller, is_browser

SEND_A_TOKEN = "Send a token, as `Authorization: Bearer …`."


def account(request: Request) -> User:
    if not isinstance(request.user, User):
        raise NotAuthenticated(SEND_A_TOKEN)
    return request.user


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: HttpRequest) -> tuple[User, Token] | None:
        if not has_token(request):
            return None
        if token := tokens.use(_secret(request)):
            return token.user, token
        raise AuthenticationFailed("This token is mistyped or revoked. Make a new one on your account page.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def has_token(request: HttpRequest) -> bool:
    # "Token" is what clients of other Django REST framework sites are used to sending.
    return request.headers.get("Authorization", "").strip().partition(" ")[0].lower() in ("bearer", "token")


def _secret(request: HttpRequest) -> str:
    return request.headers["Authorization"].strip().partition(" ")[2].strip()


def sender(request: HttpRequest) -> int | None:
    """The id of the account behind a request that no middleware has seen yet. It is for queueing, and admits nobody."""
    if has_token(request) and (owner := tokens.owner(_secret(request))):
        return owner
    signed_in = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME)).get(SESSION_KEY)
    return int(signed_in) if signed_in else None


def unauthenticated(message: str) -> JsonResponse:
    """What a script gets in place of the sign-in page."""
    error = {"code": "not_authenticated", "message": message}
    return JsonResponse({"error": error}, status=401, headers={"WWW-Authenticate": "Bearer"})


def token_or_login_required(view: View) -> View:
    """Like `login_required`, but a script may read with a token, and gets a 401 without one."""
    for_people = login_required(view)

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method in ("GET", "HEAD"):
            try:
                found = TokenAuthentication().authenticate(request)
            except AuthenticationFailed as error:
                return unauthenticated(str(error.detail))
            if found:
                request.user = found[0]
                CALLS.spend(caller(request))
            elif not (request.user.is_authenticated or is_browser(request)):
                return unauthenticated(SEND_A_TOKEN)
        return for_people(request, *args, **kwargs)

    return guarded


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A token from your account page."}
