from django.conf import settings
from django.db import models

from bots.models import Bot
from core import fields
from league.models import League


class Report(models.Model):
    """A visitor's complaint about a page."""

    page = fields.CharField(max_length=300, help_text="Its path on this site.")
    reason = fields.TextField(max_length=2000)
    league = models.ForeignKey(League, models.SET_NULL, null=True, blank=True, related_name="+")
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, blank=True, related_name="+")
    reporter = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField("sent at", auto_now_add=True)
    closed = models.BooleanField(default=False)

    class Meta:
        ordering = ["closed", "-pk"]

    def __str__(self) -> str:
        return f"Report of {self.page}"
