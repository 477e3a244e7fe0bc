"""Personal API tokens. A secret is 256 random bits, so a plain hash guards it as well as a slow one."""

import hashlib
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts.models import Token, User

MAX_TOKENS = 20


@transaction.atomic
def issue(user: User, name: str) -> str:
    """Make a token and return its secret, which cannot be had again."""
    user.lock()
    if user.tokens.count() >= MAX_TOKENS:
        raise ValidationError(f"You have {MAX_TOKENS} tokens, which is the most. Revoke one first.")
    secret = f"upcard_{secrets.token_hex(32)}"
    user.tokens.create(name=name, digest=_digest(secret), ending=secret[-4:])
    return secret


def use(secret: str) -> Token | None:
    """The live token with this secret, if there is one."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    today = timezone.localdate()
    if token and token.used_on != today:
        Token.objects.filter(pk=token.pk).update(used_on=today)
    return token


def owner(secret: str) -> int | None:
    """The id of the account that has this secret. Unlike `use`, it writes nothing."""
    return Token.objects.filter(digest=_digest(secret)).values_list("user", flat=True).first()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
