"""Session store that gives guests six hours unless they need longer, and limits how many guest sessions are made."""

from datetime import timedelta

from django.contrib.sessions.backends import db
from django.http import HttpRequest
from django.utils import timezone

from accounts import signals
from core.http import client_address
from core.ratelimit import RateLimit
from core.signals import answers

GUEST_SECONDS = 6 * 3600
FROM_ONE_ADDRESS = RateLimit("new visitors from this address", 600, 3600)
IN_ALL = RateLimit("new visitors trying the site", 5000, 3600)
_KEPT_UNTIL = "kept_until"
_RENEWED_EVERY = 24 * 3600


class SessionStore(db.SessionStore):
    def get_session_cookie_age(self) -> int:
        guest_keys = {key for keys in answers(signals.guest_keys_wanted, SessionStore) for key in keys}
        usual = GUEST_SECONDS if set(self.keys()) <= {_KEPT_UNTIL, *guest_keys} else super().get_session_cookie_age()
        return max(usual, int(self.get(_KEPT_UNTIL, 0) - timezone.now().timestamp()))

    def flush(self) -> None:
        contents = dict(self.items())
        super().flush()
        signals.session_ended.send(SessionStore, contents=contents)  # Django's `user_logged_out` comes too early.


def keep_for(request: HttpRequest, duration: timedelta) -> None:
    """Make the session last at least this long from now. However often that is asked, it is written once a day."""
    until = int((timezone.now() + duration).timestamp())
    if request.session.get(_KEPT_UNTIL, 0) < until:
        request.session[_KEPT_UNTIL] = until + _RENEWED_EVERY


def store_for_guest(request: HttpRequest, name: str, state: object) -> None:
    """Store a value in the session. Anyone can start a session this way, so new ones are rate limited."""
    if not request.session.keys():
        FROM_ONE_ADDRESS.spend(client_address(request))
        IN_ALL.spend("all")
    request.session[name] = state
