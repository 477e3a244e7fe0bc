"""Reports, and the admins of leagues, bots and accounts with suspension added."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from accounts import admin as accounts
from accounts.models import User
from bots import admin as bots
from bots.models import Bot
from core.admin import ReadOnlyAdmin
from core.models import unsuspended
from league import quotas
from league.admin import leagues
from league.admin.base import for_each
from league.models import League
from league.results.scopes import Scope
from moderation import suspensions
from moderation.models import Report
from moderation.suspensions import Subject


def _link(row: Model | None) -> str:
    if row is None:
        return "–"
    address = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
    mark = " (suspended)" if getattr(row, "suspended", False) else ""
    return format_html('<a href="{}">{}</a>{}', address, getattr(row, "name", row), mark)


def _links(rows: QuerySet[Any]) -> str:
    return format_html_join("", "<div>{}</div>", ([_link(row)] for row in rows)) or "None"


class SuspendedFilter(admin.SimpleListFilter):
    title, parameter_name = "suspension", "suspended"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Suspended"), ("no", "Not suspended")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wanted = {"yes": ~unsuspended(), "no": unsuspended()}.get(self.value() or "")
        return queryset.filter(wanted) if wanted else queryset


class SuspensionAdmin(admin.ModelAdmin[Any]):
    change_form_template = "moderation/change_form.html"

    def __init__(self, model: type[Model], admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        self.actions = [*(self.actions or ()), "suspend", "lift_suspension"]

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*super().get_list_display(request), "suspension"]

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [SuspendedFilter, *super().get_list_filter(request)]

    def has_suspend_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.display(ordering="suspended_at")
    def suspension(self, subject: Subject) -> str:
        return (
            "–" if not subject.suspended else "suspended with its owner" if subject.suspended_with_id else "suspended"
        )

    @admin.action(description="Suspend", permissions=["suspend"])
    def suspend(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        def suspend(subject: Subject) -> str:
            if subject == request.user:
                raise ValidationError("You cannot suspend your own account.")
            suspensions.suspend(subject)
            self.log_change(request, subject, "Suspended.")
            return "suspended"

        users = [row for row in queryset if isinstance(row, User) and row != request.user]
        owned = {user: ", ".join(each.name for each in suspensions.belongings(user)) for user in users}
        warnings = [f"This also suspends what {user} owns: {names}." for user, names in owned.items() if names]
        for_each(request, "Suspend", queryset, suspend, (lambda row: Scope()) if warnings else None, warnings)

    @admin.action(description="Lift the suspension", permissions=["suspend"])
    def lift_suspension(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        def lift(subject: Subject) -> str:
            suspensions.lift(subject)
            self.log_change(request, subject, "Lifted the suspension.")
            return "no longer suspended"

        for_each(request, "Lift the suspension of", queryset, lift)


admin.site.unregister([League, Bot, User])


@admin.register(League)
class LeagueAdmin(SuspensionAdmin, leagues.LeagueAdmin):
    list_display = ["name", "owner", "kind", "public", "listing", "created_at"]
    readonly_fields = ["owner"]

    def get_fieldsets(self, request: HttpRequest, obj: League | None = None) -> Any:
        first, *rest = super().get_fieldsets(request, obj)
        fields = ["owner", "slug", "listing"] if request.user.is_superuser else ["owner"]
        return [first, ("Moderation", {"fields": fields}), *rest] if obj else [first, *rest]

    def owner(self, league: League) -> str:
        return _link(quotas.owner(league))


@admin.register(Bot)
class BotAdmin(SuspensionAdmin, bots.BotAdmin):
    list_display = ["name", "owner", "house", "retired"]


@admin.register(User)
class UserAdmin(SuspensionAdmin, accounts.UserAdmin):
    readonly_fields = ["owns", "helps_to_organise", "plays_as", "their_bots", "api_tokens"]

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        first, *rest = super().get_fieldsets(request, obj)
        return [first, ("What it has", {"fields": self.readonly_fields}), *rest] if obj else [first, *rest]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return [*self.readonly_fields, *(["is_active"] if obj and obj.suspended else [])]

    def owns(self, user: User) -> str:
        return _links(quotas.owned_by(user))

    def helps_to_organise(self, user: User) -> str:
        return _links(user.organised_leagues.exclude(pk__in=quotas.owned_by(user).values("pk")))

    def plays_as(self, user: User) -> str:
        players = user.players.filter(league__kind=League.Kind.PEOPLE).select_related("league")
        return (
            format_html_join("", "<div>{} in {}</div>", ((_link(one), _link(one.league)) for one in players)) or "None"
        )

    @admin.display(description="Bots")
    def their_bots(self, user: User) -> str:
        return _links(user.bots.all())

    @admin.display(description="API tokens")
    def api_tokens(self, user: User) -> str:
        return _links(user.tokens.all())


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin):
    list_display = fields = ("created_at", "reported_page", "belongs_to", "reason", "reporter", "closed")
    list_filter = ["closed"]
    list_select_related = ["league", "bot", "reporter"]
    search_fields = ["page__plain_contains", "league__name__plain_contains"]
    actions = ["close"]

    def reported_page(self, report: Report) -> str:
        return format_html('<a href="{0}">{0}</a>', report.page)

    def belongs_to(self, report: Report) -> str:
        return _link(report.league or report.bot)

    @admin.action(description="Close", permissions=["change"])
    def close(self, request: HttpRequest, queryset: QuerySet[Report]) -> None:
        self.message_user(request, f"Reports closed: {queryset.filter(closed=False).update(closed=True):,}.")
