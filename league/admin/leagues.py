from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from league import divisions, leagues, members, seasons
from league.admin.base import BaseAdmin, BatchDeleteAdmin
from league.models import League, Placement, Player, Season
from league.models.players import PlayerQuerySet
from league.results import scopes
from league.results.scopes import Scope
from league.views.desk.forms import BrowserZoneMixin, TiebreaksField, TimeZoneField
from league.views.desk.mail import report
from league.views.desk.names_field import NamesField
from league.views.desk.rules_form import QUESTIONS, RulesForm
from league.views.shortcuts import errors_as_messages, signed_in

# The admin looks for a form's fields on its class, and `RulesForm` makes its own for each instance.
Questions: Any = type("Questions", (forms.Form,), {name: RulesForm().fields[name] for name in QUESTIONS})


class LeagueForm(Questions, forms.ModelForm[League]):  # type: ignore[misc]
    members = NamesField(label="Add members", required=False, help_text="For a league of people: one on each line.")
    length_count = forms.IntegerField(
        label="How many", min_value=1, required=False, help_text="Empty for one game, or for 100 between bots."
    )

    class Meta:
        field_classes = {"tiebreaks": TiebreaksField, "time_zone": TimeZoneField}

    class Media:
        js = ["js/presets.js"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and isinstance(field := self.fields.get("members"), NamesField):
            field.knows(members.known(self.instance))
        self.initial.update(RulesForm(house_rules=self.instance.house_rules).initial)
        for name in self.fields.keys() & leagues.MODERATED:
            self.fields[name].required = False
        if address := self.fields.get("slug"):
            address.label, address.help_text = "Address", "What follows /leagues/. Links to the old one stop working."

    def clean_time_zone(self) -> str:
        return str(self.cleaned_data["time_zone"] or self.instance.time_zone)

    def clean_organisers(self) -> Any:
        chosen = self.cleaned_data["organisers"]
        if self.instance.pk and not chosen and self.instance.organisers.exists():
            raise ValidationError(f"That would leave {self.instance} with no organiser. Appoint another first.")
        return chosen


class NewLeagueForm(BrowserZoneMixin, LeagueForm):
    pass


@admin.register(League)
class LeagueAdmin(BatchDeleteAdmin[League]):
    list_filter = ["kind", "preset", "public", "listing"]
    search_fields = ["name__plain_contains", "slug__plain_contains"]
    autocomplete_fields = ["organisers"]
    fixed = ("kind",)
    fieldsets = [
        (None, {"fields": ["name", "kind", "members", "description", "public", "time_zone", "organisers"]}),
        ("Rules", {"fields": ["preset", "length_kind", "length_count"]}),
        ("House rules", {"fields": list(QUESTIONS), "classes": ["collapse"]}),
        (
            "The table",
            {"fields": ["win_points", "draw_points", "bye_points", "net_points", "tiebreaks"], "classes": ["collapse"]},
        ),
    ]

    def get_form(self, request: HttpRequest, obj: League | None = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **kwargs, form=LeagueForm if obj else NewLeagueForm)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"tiebreaks": League().tiebreaks, "length_count": None}

    def create(self, request: HttpRequest, values: dict[str, Any]) -> League:
        league = leagues.create_league(**self._settings(values))
        self._add_members(league, values)
        return league

    def change(self, request: HttpRequest, row: League, values: dict[str, Any]) -> None:
        leagues.change_league(row, **self._settings(values))
        leagues.moderate(row, **{name: values[name] for name in leagues.MODERATED if values.get(name)})
        self._add_members(row, values)

    def remove(self, request: HttpRequest, row: League) -> None:
        leagues.delete_league(row)

    def scope_of_saving(self, row: League | None, values: dict[str, Any]) -> Scope:
        return scopes.of_league(row) if row else Scope()

    def scope_of_removing(self, row: League) -> Scope:
        """Nothing is left to compare, and the page that asks lists all that goes."""
        return Scope(long=True)

    def save_model(self, request: HttpRequest, obj: League, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "members" in form.changed_data:
            self.message_user(request, form.cleaned_data["members"].summary)

    def _settings(self, values: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in values.items() if value is not None}
        house_rules = {name: given[name] for name in QUESTIONS if given.get(name, "") != ""}
        return {name: given[name] for name in ("kind", *leagues.LEAGUE_SETTINGS) if name in given} | {
            "house_rules": house_rules
        }

    def _add_members(self, league: League, values: dict[str, Any]) -> None:
        if values["members"] or values["members"].reading.repeated:
            _check_not_bots(league)
            members.add_pasted(league, values["members"].reading)


def _check_not_bots(league: League) -> None:
    if league.of_bots:
        raise ValidationError("Bots join by upload, or under Bots › Entrants.")


@admin.register(Season)
class SeasonAdmin(BaseAdmin[Season]):
    list_display = ["name", "league", "method", "closed"]
    list_filter = ["league"]
    search_fields = ["name__plain_contains", "league__name__plain_contains"]
    fixed = ("league",)

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Season:
        league = values.pop("league")
        if running := seasons.closing_effects(current := league.current_season()):
            raise ValidationError(
                [
                    f"A new season closes {current}, which would end what is still running. Finish these first, "
                    "or choose Manage › Start a new season on the league's page.",
                    *running,
                ]
            )
        season = leagues.roll_over(league, values["name"], by=signed_in(request))
        leagues.change_season(season, **values)
        return season

    def change(self, request: HttpRequest, row: Season, values: dict[str, Any]) -> None:
        leagues.change_season(row, **values)

    def scope_of_saving(self, row: Season | None, values: dict[str, Any]) -> Scope:
        return scopes.of_season(row) if row else Scope()

    def has_delete_permission(self, request: HttpRequest, obj: Season | None = None) -> bool:
        return False


class PlayerForm(forms.ModelForm[Player]):
    def clean_kept_apart_from(self) -> Any:
        chosen, league = self.cleaned_data["kept_apart_from"], self.cleaned_data.get("league")
        if league or self.instance.pk:
            members.check_kept_apart(Player(name="A player", league=league) if league else self.instance, chosen)
        return chosen


@admin.register(Placement)
class PlacementAdmin(BaseAdmin[Placement]):
    list_display = ["player", "season", "division"]
    list_filter = ["season__league", "division"]
    list_select_related = ["player", "season"]
    autocomplete_fields = ["season", "player"]
    fixed = ("season", "player")

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Placement:
        divisions.place(values["season"], {values["player"]: values["division"]})
        return Placement.objects.get(season=values["season"], player=values["player"])

    def change(self, request: HttpRequest, row: Placement, values: dict[str, Any]) -> None:
        divisions.place(row.season, {row.player: values["division"]})

    def remove(self, request: HttpRequest, row: Placement) -> None:
        divisions.place(row.season, {row.player: row.season.divisions})
        row.delete()

    def scope_of_saving(self, row: Placement | None, values: dict[str, Any]) -> Scope:
        return scopes.of_season(row.season if row else values["season"])

    def scope_of_removing(self, row: Placement) -> Scope:
        return scopes.of_season(row.season)


@admin.register(Player)
class PlayerAdmin(BaseAdmin[Player]):
    form = PlayerForm
    list_display = ["name", "league", "email", "user", "guest", "active"]
    list_filter = ["league", "guest", "active"]
    list_select_related = ["league", "user"]
    search_fields = ["name__plain_contains", "league__name__plain_contains", "email__plain_contains"]
    actions = ["send_links"]
    autocomplete_fields = ["user", "kept_apart_from"]
    fields = ["league", "name", "email", "user", "guest", "active", "kept_apart_from"]
    fixed = ("league",)

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Player:
        _check_not_bots(values["league"])
        return members.add_player(**values)

    def change(self, request: HttpRequest, row: Player, values: dict[str, Any]) -> None:
        members.change_player(row, **values)

    def remove(self, request: HttpRequest, row: Player) -> None:
        members.remove_player(row)

    def scope_of_saving(self, row: Player | None, values: dict[str, Any]) -> Scope:
        return scopes.of_player(row) if row else Scope()

    def scope_of_removing(self, row: Player) -> Scope:
        return scopes.of_deleted_player(row)

    @admin.action(description="Mail them their links", permissions=["change"])
    def send_links(self, request: HttpRequest, queryset: PlayerQuerySet) -> None:
        chosen = queryset.people().filter(active=True)
        for league in League.objects.filter(players__in=chosen).distinct():
            with errors_as_messages(request):
                players = list(chosen.filter(league=league))
                report(request, members.send_links(league, by=signed_in(request), players=players), f"{league}:")
