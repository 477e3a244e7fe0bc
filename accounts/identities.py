"""Accounts of people who sign in through the site's OpenID Connect provider.

A person is known by the provider's own id for them. An address never leads to an account, because nobody has checked
the address that an account gives, and a provider may pass an address on to someone else.
"""

import re
from itertools import chain, count
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from accounts import signals, signup
from accounts.models import User
from core.signals import answers


class Claims(NamedTuple):
    """What the provider says of someone who has just signed in there."""

    issuer: str
    subject: str
    address: str
    """Empty unless the provider has verified it."""
    name: str


def owner(claims: Claims) -> User | None:
    return User.objects.filter(identities__issuer=claims.issuer, identities__subject=claims.subject).first()


def verified_address(user: User) -> str:
    return user.identities.order_by("pk").values_list("address", flat=True).last() or ""


def address_is_in_use(claims: Claims) -> bool:
    return bool(claims.address) and User.objects.filter(email__iexact=claims.address).exists()


@transaction.atomic
def create_account(claims: Claims, *, insider: bool) -> User:
    """Make an account with no password. An `insider`, of the university's own domains, needs no invitation."""
    policy = settings.UPCARD_SIGNUP
    invited = policy == "invitation" and any(answers(signals.address_offered, User, address=claims.address))
    if not (insider or invited or policy == "open"):
        raise ValidationError(
            "You have no account here, and sign-up is closed. Ask an administrator for one."
            if policy == "closed"
            else "Sign-up is by invitation, and your address is on no class's roster. Ask your teacher."
        )
    stem = re.sub(r"[^\w.-]", "", claims.name.partition("@")[0])[:30] or "student"
    names = chain([stem], (f"{stem}{number}" for number in count(2)))
    user = User(username=next(name for name in names if not User.objects.namesakes(name)), email=_checked(claims))
    user.set_unusable_password()
    signup.save_account(user)
    connect(user, claims)
    return user


def connect(user: User, claims: Claims) -> None:
    """Let this person sign in to the account from now on. The caller has made sure that it is theirs."""
    try:
        with transaction.atomic():
            user.identities.create(issuer=claims.issuer, subject=claims.subject)
    except IntegrityError:
        raise ValidationError("That sign-in has just been connected to an account. Sign in again.") from None


def note_sign_in(user: User, claims: Claims) -> list[str]:
    """Keep the address that was verified this time, and return what it has brought the account."""
    user.identities.filter(issuer=claims.issuer, subject=claims.subject).update(address=(address := _checked(claims)))
    found = answers(signals.address_verified, User, user=user, address=address) if address else []
    return [sentence for sentences in found for sentence in sentences]


def _checked(claims: Claims) -> str:
    try:
        validate_email(claims.address)
    except ValidationError:
        return ""
    return claims.address if len(claims.address) <= 254 else ""
