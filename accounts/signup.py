"""Making an account."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from accounts import invitations
from accounts.models import User


def sign_up(user: User, code: str = "") -> None:
    """Save a new account, if the site's policy admits it."""
    if settings.UPCARD_SIGNUP == "closed":
        raise ValidationError("Sign-up is closed. Ask an administrator for an account.")
    with transaction.atomic():
        if settings.UPCARD_SIGNUP == "invitation":
            invitations.redeem(code)
        save_account(user)


def make_administrator(user: User) -> None:
    user.is_staff = user.is_superuser = True
    with transaction.atomic():
        save_account(user)


def save_account(user: User) -> None:
    try:
        user.save()
    except IntegrityError:
        raise ValidationError("That name has just been taken. If it was by you, sign in.") from None
