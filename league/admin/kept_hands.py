from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from league.admin.base import for_each
from league.models import KeptHands
from league.results import acceptance
from league.views.shortcuts import signed_in


@admin.register(KeptHands)
class KeptHandsAdmin(admin.ModelAdmin[KeptHands]):
    """Only a pad makes or changes these."""

    list_display = ["__str__", "where", "player", "reason", "status", "received_at"]
    list_filter = ["status", "league"]
    list_select_related = ["event", "home", "away", "player"]
    search_fields = ["home__name__plain_contains", "away__name__plain_contains", "event__name__plain_contains"]
    fields = readonly_fields = (
        *("league", "where", "match", "player", "sent", "reason", "received_at"),
        *("status", "settled_by", "settled_at"),
    )
    actions = ["accept", "decline"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: KeptHands | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def sent(self, kept: KeptHands) -> str:
        return format_html_join("", "<div>{}</div>", ([line] for line in kept.in_words))

    @admin.action(description="Accept", permissions=["change"])
    def accept(self, request: HttpRequest, queryset: QuerySet[KeptHands]) -> None:
        def accept_one(kept: KeptHands) -> str:
            acceptance.accept(kept, by=signed_in(request)).write()
            return "accepted"

        rows = queryset.order_by("pk")
        warnings = [f"For {' v '.join(kept.names)}: {'; '.join(kept.in_words)}." for kept in rows]
        for_each(request, "Accept", rows, accept_one, acceptance.scope, warnings)

    @admin.action(description="Decline", permissions=["change"])
    def decline(self, request: HttpRequest, queryset: QuerySet[KeptHands]) -> None:
        def decline_one(kept: KeptHands) -> str:
            if kept.status == KeptHands.Status.DECLINED:
                raise ValidationError("They are declined already.")
            acceptance.decline(kept, by=signed_in(request)).write()
            return "declined"

        for_each(request, "Decline", queryset, decline_one)
