"""The answers that were given under request keys. `upcard.repeats` is what asks for them.

An answer may hold a secret, such as a new token. So the key is stored only as a hash, and the answer is
encrypted with it: only someone who sends the key again can read it.
"""

import json
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import RequestKey

FIELD, HEADER = "request_key", "Idempotency-Key"
LIFE = timedelta(hours=24)

View = TypeVar("View")


def made_something(response: HttpResponse) -> HttpResponse:
    """Mark a page that answers a write itself. A form's answer is otherwise kept only if it is a redirect."""
    vars(response)["made_something"] = True
    return response


def needs_no_key(view: View) -> View:
    """Mark a view that tells a repeat for itself, and that any passer-by may post to: its answers are not kept."""
    vars(view)["needs_no_key"] = True
    return view


def expired() -> QuerySet[RequestKey]:
    return RequestKey.objects.filter(sent_at__lt=timezone.now() - LIFE)


@dataclass(frozen=True)
class Sending:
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
