"""Signing a request to the API: `Authorization: Bearer <token>`."""

from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from accounts import tokens
from accounts.models import Token, User


def account(request: Request) -> User:
    if not isinstance(request.user, User):
        raise NotAuthenticated("Send a token, as `Authorization: Bearer …`.")
    return request.user


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: HttpRequest) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        # "Token" is what clients of other Django REST framework sites are used to sending.
        if scheme.lower() not in ("bearer", "token"):
            return None
        if token := tokens.use(secret.strip()):
            return token.user, token
        raise AuthenticationFailed("This token is mistyped or revoked. Make a new one on your account page.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A token from your account page."}
