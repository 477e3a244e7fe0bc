"""The site's OpenID Connect provider, through Authlib. That is an extra, so it is imported only when it is used."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts.identities import Claims

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


class SignInFailed(Exception):
    """The message is for the visitor. The cause is in the log."""


def send_to_provider(request: HttpRequest, callback: str) -> HttpResponse:
    with _failures():
        response: HttpResponse = _client().authorize_redirect(request, callback)
    return response


def read_answer(request: HttpRequest) -> Claims:
    """Exchange the code that the visitor came back with. Authlib checks the state, the nonce and the ID token."""
    with _failures():
        token = _client().authorize_access_token(request)
        claims = token["userinfo"]
        if "email" not in claims:  # A provider may leave it out of the ID token.
            claims = {**_client().userinfo(token=token), **claims}
        address = str(claims.get("email") or "")
        vouched = claims.get("email_verified", is_own_address(address)) in (True, "true")
        name = str(claims.get("preferred_username") or address)
        return Claims(str(claims["iss"]), str(claims["sub"]), address if vouched else "", name[:200])


def is_own_address(address: str) -> bool:
    return address.rpartition("@")[2].lower() in settings.UPCARD_OIDC_DOMAINS


def _client() -> Any:
    return _registered(settings.UPCARD_OIDC_ISSUER, settings.UPCARD_OIDC_CLIENT_ID, settings.UPCARD_OIDC_CLIENT_SECRET)


@cache
def _registered(issuer: str, client_id: str, secret: str) -> Any:
    """The client keeps the provider's metadata and keys."""
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _failures() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        yield
    except (AuthlibBaseError, JoseError, RequestException, KeyError) as error:
        logger.warning("oidc.failed", extra={"reason": repr(error)[:500]})
        known = {
            "access_denied": "The sign-in was cancelled or refused.",
            "mismatching_state": "That sign-in was too old, or was begun in another browser. Try again.",
        }
        usual = "The sign-in service gave no valid answer. If this goes on, tell the site's administrator."
        raise SignInFailed(known.get(getattr(error, "error", ""), usual)) from error
