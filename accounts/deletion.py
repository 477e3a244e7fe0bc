"""Deleting an account. What it owned goes by `on_delete`; results stay, since they are the opponents' too."""

import logging

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from simple_history.models import registered_models

from accounts import administrators, lockouts, signals
from accounts.models import User
from core.signals import answers

logger = logging.getLogger(__name__)

DELETED = "a deleted account"


def warnings(user: User) -> list[str]:
    """What must be shown before the account is deleted or shut."""
    return [sentence for found in answers(signals.deletion_warnings_wanted, User, user=user) for sentence in found]


@transaction.atomic
def delete_account(user: User) -> None:
    administrators.check_not_the_last(user)
    signals.account_deleting.send(User, user=user)
    for model in registered_models.values():
        # A change with neither an account nor a reason is read as Upcard's own.
        model.history.filter(history_user=user, history_change_reason=None).update(history_change_reason=DELETED)
    lockouts.forget_failures(user)
    LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk).delete()
    logger.info("account.deleted", extra={"user": user.pk})
    user.delete()
