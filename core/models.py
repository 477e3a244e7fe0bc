import uuid
from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core import fields


class Suspendable(models.Model):
    """An account, a league or a bot. Only `moderation.suspensions` writes these fields, and `unsuspended` asks them."""

    suspended_at = models.DateTimeField(null=True, editable=False)
    suspended_with = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        help_text="Its owner, if it is suspended only because they are.",
    )

    class Meta:
        abstract = True

    @property
    def suspended(self) -> bool:
        return self.suspended_at is not None


def unsuspended(*paths: str) -> models.Q:
    """A filter for rows that lead to nothing suspended by these paths, or with no path are not suspended themselves."""
    return models.Q(**{f"{path}__suspended_at".removeprefix("__"): None for path in paths or [""]})


class SiteSettings(models.Model):
    """The one row in which an administrator makes the site a club's own. Read it with `core.site_settings.current`."""

    name = fields.CharField(
        "site's name", max_length=60, blank=True, help_text="On every page and in mail. Empty for Upcard."
    )
    contact = fields.CharField(
        max_length=200,
        blank=True,
        help_text="An email address, a web address or a phone number, for every page.",
    )
    notice = fields.TextField(max_length=500, blank=True, help_text="Plain text for the top of every page.")
    home_league = models.ForeignKey(
        "league.League",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="home page",
        help_text="A league to be the home page, for those who can see it. Empty for the list of leagues.",
    )
    hide_bots = models.BooleanField(
        "hide the bots' side", default=False, help_text="Takes bots and contests out of the menus and lists."
    )
    logo = models.BinaryField(default=b"")
    logo_type = fields.CharField(max_length=20, blank=True, editable=False)
    logo_digest = fields.CharField(max_length=16, blank=True, editable=False, help_text="It is in the logo's address.")

    class Meta:
        verbose_name = verbose_name_plural = "site settings"

    def __str__(self) -> str:
        return self.name or "Upcard"

    @property
    def logo_url(self) -> str:
        return reverse("logo", args=[self.logo_digest]) if self.logo_digest else ""


class RequestKey(models.Model):
    """An idempotency key, with the response to the request that first sent it."""

    digest = fields.CharField(max_length=64, primary_key=True, help_text="A hash of the key and its sender.")
    contents = fields.CharField(max_length=64, help_text="A hash of what was sent.")
    answer = fields.TextField(blank=True, help_text="Encrypted with the key. Empty until there is one.")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest


def in_three_days() -> datetime:
    return timezone.now() + timedelta(days=3)


class MailQuerySet(models.QuerySet["Mail"]):
    def waiting(self) -> Self:
        return self.filter(due_at__isnull=False)

    def due(self) -> Self:
        return self.filter(due_at__lte=timezone.now())

    def failed(self) -> Self:
        return self.filter(due_at=None, sent_at=None).exclude(error="")

    def of_last_day(self) -> Self:
        return self.filter(queued_at__gt=timezone.now() - timedelta(days=1))


class Mail(models.Model):
    """A mail in the outbox. Its row stays for some days after it has gone, for the daily limits and for `doctor`."""

    key = models.UUIDField(default=uuid.uuid4, help_text="For its Message-ID.")
    address = fields.EmailField(db_index=True)
    sender_name = fields.CharField(max_length=80, blank=True, help_text="On whose behalf the site sends it.")
    subject = fields.TextField()
    body = fields.TextField(blank=True, help_text="Emptied once it has gone, as it may hold a secret link.")
    unsubscribe_url = fields.TextField(blank=True, help_text="A POST to it stops such mail (RFC 8058).")
    bulk = models.BooleanField(default=False, help_text="It goes to many people, and so after other mail.")
    invitation = models.BooleanField(default=False, help_text="Its address has not yet said that it wants mail.")
    quota = fields.CharField(max_length=40, blank=True, db_index=True, help_text="Whose daily limit it counts towards.")
    queued_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(
        null=True, default=timezone.now, db_index=True, help_text="The next attempt. Empty once sent or given up."
    )
    expires_at = models.DateTimeField(default=in_three_days, help_text="It is not sent after this.")
    sent_at = models.DateTimeField(null=True)
    attempts = fields.PositiveIntegerField(default=0)
    error = fields.TextField(blank=True, help_text="Why the last attempt failed.")

    objects = MailQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "outbox"

    def __str__(self) -> str:
        return f"Mail to {self.address}"
