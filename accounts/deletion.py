"""Deleting an account. What it owned goes by `on_delete`; results stay, since they are the opponents' too."""

import logging
from collections.abc import Callable

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import administrators, lockouts
from accounts.models import User

logger = logging.getLogger(__name__)

_clean_ups: list[Callable[[User], None]] = []


def before_deleting(clean_up: Callable[[User], None]) -> None:
    """Have another app's clean-up run first, in the same transaction. It may refuse, by ValidationError."""
    _clean_ups.append(clean_up)


@transaction.atomic
def delete_account(user: User) -> None:
    # Locked, so that two administrators cannot each leave the site to the other.
    list(administrators.active().select_for_update())
    if administrators.is_the_last(user):
        raise ValidationError("This is the only administrator's account. Appoint another one first.")
    for clean_up in _clean_ups:
        clean_up(user)
    lockouts.forget_failures(user)
    LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk).delete()
    logger.info("account.deleted", extra={"user": user.pk})
    user.delete()
