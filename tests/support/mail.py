"""A site that sends mail, to Django's list or to a real SMTP server on loopback."""

import asyncio
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.core import mail

from core import outbox
from tests.support.site import free_port

SITE = "https://gin.example.org"


@pytest.fixture
def sends_mail(settings):
    settings.UPCARD_SENDS_MAIL, settings.UPCARD_URL = True, SITE


def delivered():
    """Do a worker's round of the outbox, and return what it sent."""
    before = len(mail.outbox)
    outbox.deliver()
    return mail.outbox[before:]


class MailServer:
    """Takes mail into `inbox`, unless it `hangs` or `refuses` has a reply for the address."""

    def __init__(self):
        self.inbox, self.greetings, self.refuses, self.hangs, self.hung = [], [], {}, False, 0
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"

    def start(self):
        self.controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60)
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.greetings.append(session.host_name)
        self.hung += self.hangs
        while self.hangs:
            await asyncio.sleep(0.05)
        if address not in self.refuses:
            envelope.rcpt_tos.append(address)
        return self.refuses.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.inbox.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def smtp_server(settings, sends_mail):
    server = MailServer()
    settings.EMAIL_BACKEND, settings.EMAIL_HOST, settings.EMAIL_PORT = (
        "core.smtp.EmailBackend",
        "127.0.0.1",
        server.port,
    )
    settings.DEFAULT_FROM_EMAIL = "Upcard <upcard@gin.example.org>"
    server.start()
    yield server
    server.stop()
