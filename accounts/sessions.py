"""Sessions, of which a passer-by's last hours and not weeks."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.prepared import prepared
from core.http import client_address
from core.ratelimit import Limit

PASTIMES = {"try", "sitting", "seats"}
PASTIME_SECONDS = 6 * 3600
FROM_ONE_ADDRESS = Limit("new visitors from this address", 600, 3600)
IN_ALL = Limit("new visitors trying the site", 5000, 3600)


class SessionStore(db.SessionStore):
    def get_session_cookie_age(self) -> int:
        return PASTIME_SECONDS if set(self.keys()) <= PASTIMES else super().get_session_cookie_age()

    def _get_session_from_db(self) -> Session | None:
        if live := [each for each in _stored(self.session_key) if each.expire_date > timezone.now()]:
            return live[0]
        self._session_key = None
        return None


@prepared
def _stored(key: str) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key)


def keep_pastime(request: HttpRequest, name: str, state: object) -> None:
    """Keep the trial pad or the card table, for which anyone may have a session made."""
    if not request.session.keys():
        FROM_ONE_ADDRESS.spend(client_address(request))
        IN_ALL.spend("all")
    request.session[name] = state
