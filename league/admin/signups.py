from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from league import signups
from league.admin.base import Row, UneditableAdmin, for_each
from league.draw import entries
from league.models import Payment, Signup
from league.results import scopes


class PlayerAtEventAdmin(UneditableAdmin[Row]):
    """For rows that join a player to an event."""

    list_filter = ["event__season__league"]
    list_select_related = ["player", "event"]
    search_fields = ["player__name__plain_contains", "event__name__plain_contains"]
    autocomplete_fields = ["event", "player"]
    fields = ["event", "player"]


@admin.register(Signup)
class SignupAdmin(PlayerAtEventAdmin[Signup]):
    list_display = ["player", "event", "coming", "waiting"]
    list_filter = ["event__season__league", "coming", "waiting"]
    actions = ["check_in"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Signup:
        return signups.sign_up(**values)

    def remove(self, request: HttpRequest, row: Signup) -> None:
        signups.remove(row)

    @admin.action(description="Check in", permissions=["change"])
    def check_in(self, request: HttpRequest, queryset: QuerySet[Signup]) -> None:
        for_each(request, "Check in", queryset, _check_in, lambda signup: scopes.of_event(signup.event))


def _check_in(signup: Signup) -> str:
    entries.enter(signup.event, signup.player)
    return "checked in"


@admin.register(Payment)
class PaymentAdmin(PlayerAtEventAdmin[Payment]):
    list_display = ["player", "event"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Payment:
        signups.mark_paid(values["event"], paid=[values["player"]])
        return Payment.objects.get(**values)

    def remove(self, request: HttpRequest, row: Payment) -> None:
        signups.mark_paid(row.event, unpaid=[row.player])
