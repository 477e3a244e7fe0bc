"""Session store that gives guests a six-hour expiry, and limits how many guest sessions are made."""

from django.contrib.sessions.backends import db
from django.http import HttpRequest

from accounts import signals
from core.http import client_address
from core.ratelimit import RateLimit
from core.signals import answers

GUEST_SECONDS = 6 * 3600
FROM_ONE_ADDRESS = RateLimit("new visitors from this address", 600, 3600)
IN_ALL = RateLimit("new visitors trying the site", 5000, 3600)


class SessionStore(db.SessionStore):
    def get_session_cookie_age(self) -> int:
        guest_keys = {key for keys in answers(signals.guest_keys_wanted, SessionStore) for key in keys}
        return GUEST_SECONDS if set(self.keys()) <= guest_keys else super().get_session_cookie_age()


def store_for_guest(request: HttpRequest, name: str, state: object) -> None:
    """Store a value in the session. Anyone can start a session this way, so new ones are rate limited."""
    if not request.session.keys():
        FROM_ONE_ADDRESS.spend(client_address(request))
        IN_ALL.spend("all")
    request.session[name] = state
