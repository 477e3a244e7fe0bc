from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from league import challenges
from league.admin.base import UneditableAdmin, for_each
from league.models import Availability, Challenge


@admin.register(Challenge)
class ChallengeAdmin(UneditableAdmin[Challenge]):
    list_display = ["challenger", "opponent", "event", "state", "expires_at"]
    list_filter = ["state", "event__season__league"]
    list_select_related = ["challenger", "opponent", "event"]
    search_fields = ["challenger__name__plain_contains", "opponent__name__plain_contains"]
    autocomplete_fields = ["event", "challenger", "opponent"]
    fields = ["event", "challenger", "opponent"]
    actions = ["accept", "decline", "withdraw"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Challenge:
        return challenges.challenge(**values)

    def remove(self, request: HttpRequest, row: Challenge) -> None:
        row.event.league.lock()
        row.delete()

    @admin.action(description="Accept", permissions=["change"])
    def accept(self, request: HttpRequest, queryset: QuerySet[Challenge]) -> None:
        _answer(request, "Accept", queryset, challenges.accept)

    @admin.action(description="Decline", permissions=["change"])
    def decline(self, request: HttpRequest, queryset: QuerySet[Challenge]) -> None:
        _answer(request, "Decline", queryset, challenges.decline)

    @admin.action(description="Withdraw", permissions=["change"])
    def withdraw(self, request: HttpRequest, queryset: QuerySet[Challenge]) -> None:
        _answer(request, "Withdraw", queryset, challenges.withdraw)


def _answer(request: HttpRequest, verb: str, rows: QuerySet[Challenge], write: Callable[[Challenge], None]) -> None:
    def act(challenge: Challenge) -> str:
        if challenge.state != Challenge.State.OPEN:
            raise ValidationError(f"It is {challenge.state} already.")
        write(challenge)
        return challenge.state

    for_each(request, verb, rows, act)


@admin.register(Availability)
class AvailabilityAdmin(UneditableAdmin[Availability]):
    list_display = ["player", "until"]
    list_filter = ["player__league"]
    list_select_related = ["player"]
    search_fields = ["player__name__plain_contains"]
    autocomplete_fields = ["player"]
    fields = ["player"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Availability:
        challenges.set_free(values["player"], True)
        return Availability.objects.get(**values)

    def remove(self, request: HttpRequest, row: Availability) -> None:
        challenges.set_free(row.player, False)
