"""Mail to an account's owner. A page says the same, so a mail that cannot be sent is only logged."""

import logging

from django.conf import settings
from django.core.mail import send_mail

from accounts.models import User
from core.http import public_url

logger = logging.getLogger(__name__)


def tell(user: User | None, subject: str, text: str, path: str) -> None:
    """Send the text with a link to that page, if the site sends mail and the account has an address."""
    if settings.UPCARD_SENDS_MAIL and user and user.email:
        try:
            send_mail(subject, f"{text}\n\n{public_url(None, path)}\n", None, [user.email])
        except (OSError, ValueError) as error:
            logger.warning("mail.not_sent", extra={"user": user.pk, "error": str(error)})
