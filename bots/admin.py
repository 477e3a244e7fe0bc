from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from bots import versions
from bots.competitions import duels, entries, runs
from bots.courses import assignments
from bots.models import (
    Assignment,
    Block,
    Bot,
    Duel,
    Entrant,
    Extension,
    Fingerprint,
    Grade,
    Mark,
    Override,
    Run,
    Validation,
    Version,
)
from bots.models.jobs import Worker
from core.admin import ReadOnlyAdmin
from jobs.admin import JobAdmin, WorkerAdmin
from league.admin.base import BaseAdmin, for_each
from league.models import Fixture, League
from league.results import scopes
from league.results.scopes import Scope
from league.views.shortcuts import signed_in


@admin.register(Bot)
class BotAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "owner", "retired"]
    list_filter = ["house", "retired"]
    list_select_related = ["owner"]
    search_fields = ["name__plain_contains", "owner__username__plain_contains"]
    actions = ["retire"]

    @admin.action(description="Retire: delete their files and logs", permissions=["change"])
    def retire(self, request: HttpRequest, queryset: QuerySet[Bot]) -> None:
        for_each(request, "Retire", queryset, _retire)


def _retire(bot: Bot) -> str:
    if bot.house or bot.retired:
        raise forms.ValidationError("A house bot cannot be retired." if bot.house else "It is retired already.")
    versions.retire(bot)
    return "retired"


@admin.register(Version)
class VersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "runtime", "status", "uploaded_at", "note"]
    list_filter = ["status", "runtime"]
    list_select_related = ["bot"]
    search_fields = ["bot__name__plain_contains", "sha256__plain_contains"]
    actions = ["restore"]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return super().has_change_permission(request)

    def get_readonly_fields(self, request: HttpRequest, obj: Version | None = None) -> list[str]:
        fixed = obj is None or obj.bot.house or obj.bot.retired
        return [field.name for field in Version._meta.fields if fixed or field.name != "note"]

    def save_model(self, request: HttpRequest, obj: Version, form: Any, change: bool) -> None:
        if "note" in form.changed_data:
            versions.write_note(obj, obj.note)

    @admin.action(description="Put back in play, as an upload made now", permissions=["change"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Version]) -> None:
        def restore(earlier: Version) -> str:
            before = versions.current(earlier.bot)
            if (playing := versions.restore(signed_in(request), earlier)) == before:
                raise forms.ValidationError("It is in play already.")
            return f"back in play as v{playing.number}"

        for_each(request, "Put back", queryset.order_by("bot", "number"), restore)


class EntrantForm(forms.ModelForm[Entrant]):
    league = forms.ModelChoiceField(League.objects.filter(kind=League.Kind.BOTS))


@admin.register(Entrant)
class EntrantAdmin(BaseAdmin[Entrant]):
    form = EntrantForm
    fields = ["league", "bot"]
    list_display = ["__str__", "benched"]
    list_display_links = None
    list_filter = ["player__league"]
    list_select_related = ["bot", "player__league", "benched__bot"]
    search_fields = ["bot__name__plain_contains"]

    def get_form(self, *args: Any, **kwargs: Any) -> Any:
        entries.house_bots()
        return super().get_form(*args, **kwargs)

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Entrant:
        return entries.enter(**values)

    def change(self, request: HttpRequest, row: Entrant, values: dict[str, Any]) -> None:
        raise forms.ValidationError("A bot's place in a league cannot be changed. Mark its player as having left.")

    def has_delete_permission(self, request: HttpRequest, obj: Entrant | None = None) -> bool:
        return False


@admin.register(Run)
class RunAdmin(BaseAdmin[Run]):
    fields = ["event", *runs.CHOICES]
    list_display = ["event", *runs.CHOICES]
    fixed = ("event",)
    list_filter = ["event__season__league"]
    list_select_related = ["event"]
    autocomplete_fields = ["event"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Run:
        return runs.change(**values)

    def change(self, request: HttpRequest, row: Run, values: dict[str, Any]) -> None:
        runs.change(row.event, **values)

    def has_delete_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False


class AssignmentForm(forms.ModelForm[Assignment]):
    """A new assignment takes its first mark here. The rest are added under Marks."""

    opponent = forms.ModelChoiceField(Version.objects.filter(bot__house=True).select_related("bot"), required=False)
    win_rate = forms.DecimalField(required=False, help_text="From 0 to 1.")
    points = forms.DecimalField(required=False)


@admin.register(Assignment)
class AssignmentAdmin(BaseAdmin[Assignment]):
    list_display = ["name", "league", "deadline", "games", "marked_at"]
    list_filter = ["league"]
    list_select_related = ["league"]
    fixed = ("league",)
    search_fields = ["name__plain_contains"]

    def get_fields(self, request: HttpRequest, obj: Assignment | None = None) -> list[Any]:
        return ["league", *assignments.SETTINGS, *(() if obj else assignments.MARK)]

    def get_form(self, request: HttpRequest, obj: Assignment | None = None, change: bool = False, **kwargs: Any) -> Any:
        entries.house_bots()
        return super().get_form(request, obj, change, **kwargs | ({} if obj else {"form": AssignmentForm}))

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Assignment:
        mark = {name: values.pop(name) for name in assignments.MARK}
        return assignments.create(marks=[mark] if mark["opponent"] else [], **values)

    def change(self, request: HttpRequest, row: Assignment, values: dict[str, Any]) -> None:
        assignments.change(row, **values)

    def remove(self, request: HttpRequest, row: Assignment) -> None:
        assignments.delete(row)


@admin.register(Mark)
class MarkAdmin(BaseAdmin[Mark]):
    fields = ["assignment", *assignments.MARK]
    list_display = ["__str__", "assignment"]
    list_filter = ["assignment__league"]
    list_select_related = ["assignment", "opponent__bot"]
    fixed = ("assignment",)
    autocomplete_fields = ["assignment", "opponent"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Mark:
        return assignments.set_mark(Mark(assignment=values.pop("assignment")), values)

    def change(self, request: HttpRequest, row: Mark, values: dict[str, Any]) -> None:
        assignments.set_mark(row, values)

    def remove(self, request: HttpRequest, row: Mark) -> None:
        assignments.set_mark(row, None)


@admin.register(Extension)
class ExtensionAdmin(BaseAdmin[Extension]):
    fields = list_display = ("assignment", "student", "until")
    list_filter = ["assignment__league"]
    list_select_related = ["assignment", "student"]
    fixed = ("assignment", "student")

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Extension:
        assignments.extend(**values)
        return Extension.objects.get(**values)

    def change(self, request: HttpRequest, row: Extension, values: dict[str, Any]) -> None:
        assignments.extend(row.assignment, row.student, values["until"])

    def remove(self, request: HttpRequest, row: Extension) -> None:
        assignments.extend(row.assignment, row.student, None)


@admin.register(Override)
class OverrideAdmin(BaseAdmin[Override]):
    """Overrides are only ever added."""

    fields = ["assignment", "student", "points", "reason"]
    list_display = ["assignment", "student", "points", "reason", "by", "created_at"]
    list_filter = ["assignment__league"]
    list_select_related = ["assignment", "student"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Override:
        return assignments.override(**values, by=signed_in(request))

    def has_change_permission(self, request: HttpRequest, obj: Override | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Override | None = None) -> bool:
        return False


@admin.register(Grade)
class GradeAdmin(ReadOnlyAdmin):
    list_display = ["student", "assignment", "deadline", "points"]
    list_filter = ["assignment__league"]
    list_select_related = ["assignment", "student"]


@admin.register(Duel)
class DuelAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "kind", "event", "match__game_count", "match__over", "created_at"]
    list_filter = ["kind", "match__over", "event__season__league"]
    list_select_related = ["home__bot", "away__bot", "event", "match"]
    search_fields = ["home__bot__name__plain_contains", "away__bot__name__plain_contains"]
    actions = ["void"]

    @admin.action(description="Void, if still in play", permissions=["change"])
    def void(self, request: HttpRequest, queryset: QuerySet[Duel]) -> None:
        _void_each(request, queryset)


def _void_each(request: HttpRequest, chosen: QuerySet[Duel]) -> None:
    def void(duel: Duel) -> str:
        if duel.match.over:
            raise forms.ValidationError("It is over already.")
        duels.void(duel, by=signed_in(request))
        return "voided"

    def scope_of(duel: Duel) -> Scope:
        fixture = Fixture.objects.filter(match=duel.pk).first()
        return scopes.of_fixture(fixture) if fixture else Scope()

    for_each(request, "Void", chosen, void, scope_of)


@admin.register(Validation)
class ValidationAdmin(JobAdmin):
    list_select_related = ["version__bot"]


@admin.register(Fingerprint)
class FingerprintAdmin(JobAdmin):
    exclude = ["hands"]  # They would give away the league's secret hands.
    list_select_related = ["version__bot"]


@admin.register(Block)
class BlockAdmin(JobAdmin):
    actions = ["retry", "void"]

    @admin.action(description="Void their matches", permissions=["change"])
    def void(self, request: HttpRequest, queryset: QuerySet[Block]) -> None:
        _void_each(request, Duel.objects.filter(pk__in=queryset.values("duel")))


admin.site.register(Worker, WorkerAdmin)
