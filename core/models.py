from django.db import models
from django.utils import timezone

from core import fields


class RequestKey(models.Model):
    """An idempotency key, with the response to the request that first sent it."""

    digest = fields.CharField(max_length=64, primary_key=True, help_text="A hash of the key and its sender.")
    contents = fields.CharField(max_length=64, help_text="A hash of what was sent.")
    answer = fields.TextField(blank=True, help_text="Encrypted with the key. Empty until there is one.")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
