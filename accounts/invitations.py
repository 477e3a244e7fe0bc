"""Invitation codes: an administrator's, and those that other apps hand out, such as a contest's."""

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import get_random_string

from accounts import signals
from accounts.models import Invitation
from core.signals import answers

# No 0, O, 1, I or L: a code is read aloud and copied from a whiteboard.
ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_code() -> str:
    return get_random_string(10, ALPHABET)


def tidy(typed: str) -> str:
    """A code as it is stored, whatever case, spaces and dashes it was typed with."""
    return "".join(filter(str.isalnum, typed)).upper()


def redeem(typed: str) -> None:
    code = tidy(typed)
    usable = Invitation.objects.exclude(uses_left=0).exclude(expires_at__lte=timezone.now())
    if usable.filter(code=code).update(uses_left=F("uses_left") - 1):
        return
    if not code or not any(answers(signals.code_offered, Invitation, code=code)):
        raise ValidationError("That invitation code is mistyped, used up or out of date. Ask for a new one.")
