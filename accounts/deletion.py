"""Deleting an account. What it owned goes by `on_delete`; results stay, since they are the opponents' too."""

import logging
from collections.abc import Callable

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from simple_history.models import registered_models

from accounts import administrators, lockouts
from accounts.models import User

logger = logging.getLogger(__name__)

DELETED = "a deleted account"

_clean_ups: list[Callable[[User], object]] = []
_warners: list[Callable[[User], list[str]]] = []


def warn_with(warner: Callable[[User], list[str]]) -> None:
    """Have another app say, in sentences, what it would be left without."""
    _warners.append(warner)


def warnings(user: User) -> list[str]:
    """What must be shown before the account is deleted or shut."""
    return [sentence for warner in _warners for sentence in warner(user)]


def before_deleting(clean_up: Callable[[User], object]) -> None:
    """Have another app's clean-up run first, in the same transaction. It may refuse, by ValidationError."""
    _clean_ups.append(clean_up)


@transaction.atomic
def delete_account(user: User) -> None:
    administrators.keep_one_besides(user)
    for clean_up in _clean_ups:
        clean_up(user)
    for model in registered_models.values():
        # A change with neither an account nor a reason is read as Upcard's own.
        model.history.filter(history_user=user, history_change_reason=None).update(history_change_reason=DELETED)
    lockouts.forget_failures(user)
    LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk).delete()
    logger.info("account.deleted", extra={"user": user.pk})
    user.delete()
