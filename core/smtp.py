"""An SMTP backend that greets the server with the site's name. Django's uses the machine's, which may be refused."""

import smtplib
import ssl
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parseaddr
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend


def site_name() -> str:
    """The site's domain, or else its sender's, or else an address literal, as RFC 5321 asks."""
    literal = "[127.0.0.1]"
    for name in (urlsplit(settings.UPCARD_URL).hostname or "", sender().rpartition("@")[2]):
        try:
            address = ip_address(name)
        except ValueError:
            if "." in name:
                return name.encode("idna").decode()
        else:
            literal = f"[{address}]" if address.version == 4 else f"[IPv6:{address}]"
    return literal


def sender() -> str:
    return parseaddr(settings.DEFAULT_FROM_EMAIL)[1]


def connect() -> smtplib.SMTP:
    """Open a connection to the site's mail server, and sign in."""
    host, port, timeout = settings.EMAIL_HOST or "", settings.EMAIL_PORT, settings.EMAIL_TIMEOUT
    server: smtplib.SMTP
    if settings.EMAIL_USE_SSL:
        server = smtplib.SMTP_SSL(host, port, site_name(), timeout=timeout, context=ssl.create_default_context())
    else:
        server = smtplib.SMTP(host, port, site_name(), timeout=timeout)
    try:
        if settings.EMAIL_USE_TLS:
            server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()
        if settings.EMAIL_HOST_USER and settings.EMAIL_HOST_PASSWORD:
            server.login(settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD)
    except BaseException:
        server.close()
        raise
    return server


def disconnect(server: smtplib.SMTP) -> None:
    with suppress(OSError):
        server.quit()
    server.close()


def check() -> None:
    """Go as far as naming the sender, and send nothing. Raise what a real mail would have raised."""
    server = connect()
    try:
        code, words = server.mail(sender())
    finally:
        disconnect(server)
    if code != 250:
        raise smtplib.SMTPSenderRefused(code, words, sender())


class EmailBackend(BaseEmailBackend):
    """Connects for its first message. Once it has been opened, it keeps the connection between messages."""

    server: smtplib.SMTP | None = None
    opened = False

    def open(self) -> None:
        self.opened = True

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        try:
            for message in email_messages:
                self.server = self.server or connect()
                lines = message.message().as_bytes().splitlines()
                self.server.sendmail(sender(), message.recipients(), b"\r\n".join(lines))
        finally:
            if not self.opened:
                self.close()
        return len(email_messages)

    def close(self) -> None:
        if self.server:
            disconnect(self.server)
            self.server = None
