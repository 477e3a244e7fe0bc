"""Notices and subscriptions, to read. Only an address's owner changes a subscription."""

from django.contrib import admin

from core.admin import ReadOnlyAdmin
from league.models import Notice, Subscription


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin):
    list_display = ["subject", "kind", "recipient", "league", "created_at"]
    list_filter = ["kind", "league"]
    list_select_related = ["league", "player", "user"]
    search_fields = ["subject__plain_contains", "player__name__plain_contains"]
    exclude = ["key"]


@admin.register(Subscription)
class SubscriptionAdmin(ReadOnlyAdmin):
    list_display = ["address", "league", "invitations", "confirmed", "turned_off"]
    list_filter = ["confirmed", "turned_off", "league"]
    list_select_related = ["league"]
    search_fields = ["address__plain_contains"]
    exclude = ["secret"]
