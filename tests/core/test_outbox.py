from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from core import outbox, smtp
from core.models import Mail

pytestmark = pytest.mark.django_db


def queue(*names, **fields):
    fields = {"subject": "Hello", "body": "Text", **fields}
    outbox.queue([Mail(address=f"{name}@example.org", **fields) for name in names])


def deliver_later():
    Mail.objects.waiting().update(due_at=timezone.now())
    outbox.deliver()


def recipients(server):
    return [message["To"].partition("@")[0] for message in server.inbox]


def test_a_mail_is_sent_once(smtp_server):
    queue("ann")
    outbox.deliver()
    deliver_later()
    assert recipients(smtp_server) == ["ann"]


def test_a_sent_mail_keeps_no_text(smtp_server):
    queue("ann")
    outbox.deliver()
    assert Mail.objects.get().body == ""


def test_a_transaction_that_is_rolled_back_sends_nothing(smtp_server):
    with transaction.atomic():
        queue("ann")
        transaction.set_rollback(True)
    outbox.deliver()
    assert smtp_server.inbox == []


def test_a_site_without_mail_stores_none():
    queue("ann")
    assert not Mail.objects.exists()


def test_the_greeting_and_the_message_id_name_the_site(smtp_server):
    queue("ann")
    outbox.deliver()
    assert smtp_server.greetings == ["gin.example.org"]
    assert smtp_server.inbox[0]["Message-ID"].endswith("@gin.example.org>")


@pytest.mark.parametrize(
    ("url", "sender", "name"),
    [
        ("http://192.168.1.5:8000", "Club <gin@example.org>", "example.org"),
        ("http://192.168.1.5:8000", "upcard@192.168.1.5", "[192.168.1.5]"),
        ("", "upcard@localhost", "[127.0.0.1]"),
    ],
)
def test_a_site_without_a_domain_still_has_a_valid_name(settings, url, sender, name):
    settings.UPCARD_URL, settings.DEFAULT_FROM_EMAIL = url, sender
    assert smtp.site_name() == name


@pytest.mark.parametrize("reply", ["451 Try again later", "421 Closing", "530 Sign in first"])
def test_a_temporary_refusal_delays_only_that_mail(smtp_server, reply):
    smtp_server.refuses = {"ann@example.org": reply}
    queue("ann", "bob")
    outbox.deliver()
    assert Mail.objects.waiting().get().error == reply
    smtp_server.refuses = {}
    deliver_later()
    assert recipients(smtp_server) == ["bob", "ann"]


def test_a_permanent_refusal_is_not_tried_again(smtp_server):
    smtp_server.refuses = {"ann@example.org": "550 No such user"}
    queue("ann")
    outbox.deliver()
    assert Mail.objects.failed().get().error == "550 No such user"


def test_a_server_that_hangs_is_waited_for_once_and_gets_everything_later(smtp_server, settings):
    smtp_server.hangs, settings.EMAIL_TIMEOUT = True, 0.3
    queue("ann", "bob", "cy")
    outbox.deliver()
    assert [mail.attempts for mail in Mail.objects.order_by("pk")] == [1, 0, 0]
    smtp_server.hangs, settings.EMAIL_TIMEOUT = False, 60
    deliver_later()
    assert recipients(smtp_server) == ["bob", "cy", "ann"]


def test_mail_waits_for_a_server_that_is_down(smtp_server):
    smtp_server.stop()
    queue("ann")
    outbox.deliver()
    smtp_server.start()
    deliver_later()
    assert recipients(smtp_server) == ["ann"]


def test_retries_grow_further_apart_up_to_a_limit(smtp_server):
    smtp_server.refuses = {"ann@example.org": "451 Later"}
    queue("ann")
    waits = []
    for attempts in (0, 4, 500):
        Mail.objects.update(attempts=attempts)
        deliver_later()
        waits.append(Mail.objects.get().due_at - timezone.now())
    assert waits == sorted(waits)
    assert waits[-1] <= outbox.LONGEST_RETRY


def test_an_expired_mail_is_dropped(smtp_server):
    queue("ann", expires_at=timezone.now() - timedelta(seconds=1))
    outbox.deliver()
    assert smtp_server.inbox == []
    assert Mail.objects.failed().count() == 1


def test_a_password_link_goes_before_a_clubs_mail(smtp_server):
    queue("ann", "bob", bulk=True)
    queue("cy")
    outbox.deliver()
    assert recipients(smtp_server) == ["cy", "ann", "bob"]


def test_users_text_stays_text_in_headers(smtp_server):
    queue("ann", subject="Émile\r\nBcc: eve@example.org", sender_name='Café "Gin", <eve@example.org>\nX: y')
    outbox.deliver()
    [message] = smtp_server.inbox
    [sender] = message["From"].addresses
    assert message["Subject"] == "Émile Bcc: eve@example.org"
    assert sender.addr_spec == "upcard@gin.example.org"
