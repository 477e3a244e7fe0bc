"""Mail a bot's author. Their pages say the same, so a mail that cannot be sent is only logged."""

import logging

from django.conf import settings
from django.core.mail import send_mail

from bots.models import Version

logger = logging.getLogger(__name__)


def tell_author(version: Version, subject: str, text: str) -> None:
    if settings.UPCARD_SENDS_MAIL and (author := version.bot.owner) and author.email:
        text += f"\n\n{settings.UPCARD_URL}{version.bot.get_absolute_url()}\n"
        try:
            send_mail(subject, text, None, [author.email])
        except (OSError, ValueError) as error:
            logger.warning("mail.not_sent", extra={"version": version.pk, "error": str(error)})
