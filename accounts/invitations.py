"""Invitation codes: an administrator's, and those that other apps hand out, such as a contest's."""

from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils.crypto import get_random_string

from accounts.models import Invitation

# No 0, O, 1, I or L: a code is read aloud and copied from a whiteboard.
ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"

_other_issuers: list[Callable[[str], bool]] = []


def new_code() -> str:
    return get_random_string(10, ALPHABET)


def tidy(typed: str) -> str:
    """A code as it is stored, whatever case, spaces and dashes it was typed with."""
    return "".join(filter(str.isalnum, typed)).upper()


def also_accept(is_valid: Callable[[str], bool]) -> None:
    """Let another app's codes admit new accounts. `is_valid` is given the tidied code."""
    _other_issuers.append(is_valid)


def redeem(typed: str) -> None:
    code = tidy(typed)
    if Invitation.objects.usable().filter(code=code).update(uses_left=F("uses_left") - 1):
        return
    if not code or not any(is_valid(code) for is_valid in _other_issuers):
        raise ValidationError("That invitation code is mistyped, used up or out of date. Ask for a new one.")
