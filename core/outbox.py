"""The outbox: mail is stored in the transaction that causes it, and a worker sends it, trying again until it goes."""

import logging
import smtplib
from collections.abc import Collection, Sequence
from datetime import timedelta
from email.utils import formataddr

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import F, Max, Min
from django.utils import timezone

from core import signals, site_settings, smtp
from core.models import Mail, MailQuerySet

logger = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=5), timedelta(minutes=15)
LEASE = timedelta(minutes=3)
"""A mail whose sender dies is sent again after this long."""
KEPT_FOR = timedelta(days=7)


def queue(mails: Sequence[Mail]) -> None:
    """Store these unsaved mails, to be sent once the transaction commits. A site without mail drops them."""
    if settings.UPCARD_SENDS_MAIL and mails:
        for mail in mails:
            mail.subject = " ".join(mail.subject.split())
        Mail.objects.bulk_create(mails)
        signals.mail_due.send(Mail, at=timezone.now(), key=mails[0].pk)


def deliver() -> None:
    """Send all that is due, and ask to be called again for whatever is left. Several workers may do so at once."""
    _give_up_on_expired()
    if Mail.objects.due().exists():
        signals.mail_due.send(Mail, at=timezone.now() + LEASE)  # In case this process dies.
    with get_connection() as connection:
        while mail := _claim():
            try:
                connection.send_messages([_message(mail)])
            except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
                _fail(mail, error, for_good=_is_permanent(error))
                connection.close()
            except OSError as error:  # The server's trouble, which the other mails would only wait for in turn.
                _fail(mail, error)
                Mail.objects.due().update(due_at=mail.due_at, error=mail.error)
                break
            else:
                Mail.objects.filter(pk=mail.pk).update(sent_at=timezone.now(), due_at=None, body="", error="")
    if at := Mail.objects.aggregate(first=Min("due_at"))["first"]:
        signals.mail_due.send(Mail, at=at)


def retry(mails: MailQuerySet) -> int:
    """Make the next attempt at these waiting mails now."""
    signals.mail_due.send(Mail, at=timezone.now())
    return mails.waiting().exclude(error="").update(due_at=timezone.now())


def withdraw(mails: MailQuerySet) -> int:
    return mails.waiting().update(due_at=None, body="", error="")


def failures(addresses: Collection[str]) -> dict[str, str]:
    """For each of these addresses whose latest mail was given up, say why."""
    latest = Mail.objects.filter(address__in=addresses).values("address").annotate(last=Max("pk")).values("last")
    return dict(Mail.objects.failed().filter(pk__in=latest).values_list("address", "error"))


def forget_old() -> None:
    Mail.objects.filter(queued_at__lt=timezone.now() - KEPT_FOR).delete()


def describe(error: Exception) -> str:
    """The server's own words, if it gave any."""
    if reply := _reply(error):
        code, words = reply
        return " ".join(f"{code} {words.decode(errors='replace') if isinstance(words, bytes) else words}".split())
    return str(error) or type(error).__name__


def _reply(error: Exception) -> tuple[int, bytes | str] | None:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    return (error.smtp_code, error.smtp_error) if isinstance(error, smtplib.SMTPResponseException) else None


def _is_permanent(error: Exception) -> bool:
    """Whether the mail itself is refused. Code 530 asks the site to sign in, which an administrator can mend."""
    reply = _reply(error)
    return reply is None or (reply[0] >= 500 and reply[0] != 530)


def _give_up_on_expired() -> None:
    if (expired := Mail.objects.due().filter(expires_at__lte=timezone.now())).exists():
        expired.filter(error="").update(error="No worker sent it in time.")
        logger.warning("mail.expired", extra={"count": expired.update(due_at=None, body="")})


def _claim() -> Mail | None:
    """Take the next mail.

    One that has failed waits behind the others, in case it was the cause. One that a person is waiting for, such as a
    password link, goes before a club's hundreds.
    """
    while mail := Mail.objects.due().order_by("attempts", "bulk", "pk").first():
        if Mail.objects.due().filter(pk=mail.pk).update(due_at=timezone.now() + LEASE, attempts=F("attempts") + 1):
            return mail
    return None


def _fail(mail: Mail, error: Exception, *, for_good: bool = False) -> None:
    mail.error = describe(error).replace("\0", "")[:300]
    mail.due_at = None if for_good else timezone.now() + min(FIRST_RETRY * 2 ** min(mail.attempts, 10), LONGEST_RETRY)
    still_wanted = Mail.objects.waiting().filter(pk=mail.pk)
    still_wanted.update(due_at=mail.due_at, error=mail.error, body="" if for_good else mail.body)
    logger.warning("mail.not_sent", extra={"mail": mail.pk, "error": mail.error, "next_attempt": mail.due_at})


def _message(mail: Mail) -> EmailMessage:
    # Every attempt has the same Message-ID, by which a reader's server can drop a second copy.
    headers = {"Message-ID": f"<{mail.key.hex}@{smtp.site_name()}>", "Auto-Submitted": "auto-generated"}
    if mail.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{mail.unsubscribe_url}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    site = site_settings.current()
    name = " via ".join(dict.fromkeys(" ".join(each.split()) for each in (mail.sender_name, str(site)) if each))
    sender = formataddr((name, smtp.sender())) if mail.sender_name or site.name else None
    local, _, domain = mail.address.rpartition("@")
    return EmailMessage(mail.subject, mail.body, sender, [f"{local}@{domain.encode('idna').decode()}"], headers=headers)
