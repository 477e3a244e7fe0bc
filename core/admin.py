from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from core import outbox
from core.models import Mail, MailQuerySet


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """Rows that no form writes. Actions are the way to change them."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    """It leaves out each mail's text and links, which would let a reader act as the recipient."""

    list_display = fields = ("address", "subject", "quota", "queued_at", "sent_at", "due_at", "attempts", "error")
    list_filter = [("sent_at", admin.EmptyFieldListFilter), "invitation"]
    search_fields = ["address", "quota"]
    actions = ["retry", "withdraw"]

    @admin.action(description="Try again now", permissions=["change"])
    def retry(self, request: HttpRequest, queryset: MailQuerySet) -> None:
        self.message_user(request, f"Waiting mails that will be tried now: {outbox.retry(queryset):,}.")

    @admin.action(description="Do not send", permissions=["change"])
    def withdraw(self, request: HttpRequest, queryset: MailQuerySet) -> None:
        self.message_user(request, f"Waiting mails that will not be sent: {outbox.withdraw(queryset):,}.")
