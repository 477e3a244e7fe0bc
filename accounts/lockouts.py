"""Rate limits on signing in and up. django-axes locks one name at one address, and these limit a whole address."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from axes.utils import reset
from django.http import HttpRequest, HttpResponseBase

from accounts.models import User
from core.http import client_address
from core.ratelimit import RateLimit
from core.text import folded

# A class of sixty shares one address, and each student may need several tries at a form.
SIGN_INS = RateLimit("sign-ins from this address", 600, 600)
SIGN_UPS = RateLimit("sign-ups from this address", 400, 3600)
RESET_REQUESTS = RateLimit("requests for a new password from this address", 60, 3600)
RESET_MAILS = RateLimit("requests for this account's password", 5, 3600)
PASSWORD_CHECKS = RateLimit("tries at your password", 20, 900)

View = Callable[..., HttpResponseBase]


def by_address(limit: RateLimit, view: View) -> View:
    """Count each POST to the view against the address that it came from."""

    @wraps(view)
    def limited(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method == "POST":
            limit.spend(client_address(request))
        return view(request, *args, **kwargs)

    return limited


def name_tried(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """The name for axes to count under: every spelling that signs in as one user must count as one."""
    return _folded((credentials or request.POST).get("username") or "")


def forget_failures(user: User) -> None:
    reset(username=_folded(user.username))


def _folded(name: str) -> str:
    return folded(name.replace("\0", ""))[:150]
