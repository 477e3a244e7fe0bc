"""The admin's front page, and the order of its models."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils import timezone

from accounts.models import User
from cardroom.models import Table
from core import site_settings
from core.models import Mail
from jobs import queue
from jobs.models import Job, Worker
from league.models import Event, Fixture, KeptHands, League, Player
from moderation.models import Report

NEW_FOR = timedelta(days=7)
_SHOWN = 4


class Section(NamedTuple):
    name: str
    main: list[str]
    """The models that it leads with."""
    apps: list[str]
    """Those whose other models it lists after them. An app that no section names is machinery, like any job."""


SECTIONS = {
    "league": Section(
        "Play", ["league.league", "league.player", "league.event", "league.fixture", "games.hand"], ["league", "games"]
    ),
    "bots": Section("Bots", ["bots.bot", "bots.assignment"], ["bots"]),
    "accounts": Section("Accounts", ["accounts.user", "accounts.invitation"], ["accounts"]),
    "site": Section("This site", ["core.sitesettings", "moderation.report"], ["moderation"]),
    "machinery": Section("Machinery", [], []),
}
NAMES = {"accounts.user": "Accounts"}


class Activity(NamedTuple):
    title: str
    total: int
    url: str = ""
    latest: tuple[tuple[str, str], ...] = ()
    """The names and admin addresses of its latest rows."""
    urgent: bool = False


class AdminSite(admin.AdminSite):
    index_title = "What is happening"
    index_template = "admin/front_page.html"

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        name = str(site_settings.current())
        return super().each_context(request) | {"site_header": name, "site_title": name}

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [path("machinery/", self.admin_view(self.machinery), name="machinery"), *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        if app_label:
            return super().get_app_list(request, app_label)
        hidden = {"machinery", *(["bots"] if site_settings.current().hide_bots else [])}
        return [each for key, each in self._sections(request).items() if key not in hidden]

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        return super().index(request, {"activities": list(_activities(request)), **(extra_context or {})})

    def machinery(self, request: HttpRequest) -> TemplateResponse:
        sections = self._sections(request)
        keys = ["machinery", *(["bots"] if site_settings.current().hide_bots else [])]
        shown = [
            sections[key] | {"models": sections[key]["models"] + sections[key]["more"]}
            for key in keys
            if key in sections
        ]
        context = self.each_context(request) | {"title": "Machinery", "app_list": shown}
        return TemplateResponse(request, "admin/machinery.html", context)

    def _sections(self, request: HttpRequest) -> dict[str, dict[str, Any]]:
        """Django's list of the models that the visitor may see, grouped by `SECTIONS` instead of by app."""
        entries = {
            each["model"]._meta.label_lower: each for app in super().get_app_list(request) for each in app["models"]
        }
        for label in NAMES.keys() & entries.keys():
            entries[label]["name"] = NAMES[label]
        sections = {}
        for key, section in SECTIONS.items():
            own = {label: each for label, each in entries.items() if _section_of(each["model"]) == key}
            main = [own.pop(label) for label in section.main if label in own]
            more = sorted(own.values(), key=lambda each: str(each["name"]))
            if main or more:
                described = {"name": section.name, "app_label": key, "app_url": reverse("admin:index")}
                sections[key] = described | {"models": main, "more": more}
        return sections


def _section_of(model: type[Model]) -> str:
    if not issubclass(model, Job | Worker):
        for key, section in SECTIONS.items():
            if model._meta.label_lower in section.main or model._meta.app_label in section.apps:
                return key
    return "machinery"


def _activities(request: HttpRequest) -> Iterator[Activity]:
    since = (timezone.localtime() - NEW_FOR).isoformat()
    lists: list[tuple[str, type[Model], dict[str, Any], bool]] = [
        ("Events in play", Event, {"state__exact": Event.State.UNDER_WAY}, False),
        ("Open reports", Report, {"closed__exact": 0}, True),
        ("Open disputes", Fixture, {"disputed_by__isnull": False}, True),
        ("Claims of a player", Player, {"claimed_by__isnull": False}, True),
        ("Hands to accept", KeptHands, {"status__exact": KeptHands.Status.WAITING}, True),
        ("New accounts this week", User, {"date_joined__gte": since}, False),
        ("New leagues this week", League, {"created_at__gte": since}, False),
        ("Stuck mail", Mail, {"error__gt": "", "sent_at__isnull": True}, True),
    ]
    for title, model, filters, urgent in lists:
        if request.user.has_perm(f"{model._meta.app_label}.view_{model._meta.model_name}"):
            yield _activity(title, model._default_manager.filter(**filters), filters, urgent)
    if request.user.is_superuser:
        workers, present = reverse("admin:bots_worker_changelist"), Worker.objects.present().count()
        yield Activity(
            "Live tables", Table.objects.playing().filter(heard_at__gt=timezone.now() - timedelta(minutes=5)).count()
        )
        yield Activity("Workers", present, workers, urgent=not present)
        yield Activity("Stuck jobs", stuck := queue.stuck(), workers, urgent=stuck > 0)


def _activity(title: str, rows: QuerySet[Any], filters: dict[str, Any], urgent: bool) -> Activity:
    route, total = f"admin:{rows.model._meta.app_label}_{rows.model._meta.model_name}", rows.count()
    latest = tuple((_name(row), _address(row, route)) for row in rows.order_by("-pk")[: min(total, _SHOWN)])
    return Activity(
        title, total, f"{reverse(f'{route}_changelist')}?{urlencode(filters)}", latest, urgent and total > 0
    )


def _name(row: Model) -> str:
    """Every club has a "Club night" and an "Ann"."""
    return f"{row} ({row.league})" if isinstance(row, Event | Fixture | Player) else str(row)


def _address(row: Model, route: str) -> str:
    """Where the row is dealt with. Disputes and claims are settled on a league's own pages."""
    match row:
        case Fixture():
            return reverse("desk:corrections", args=[row.match_id])
        case Player():
            return reverse("desk:league", args=[row.league.slug])
    return reverse(f"{route}_change", args=[row.pk])
