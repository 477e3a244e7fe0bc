from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from games import scoresheet
from games.actions import facts_from
from games.descriptions import hand_in_words
from games.history import Recorder
from games.models import Hand, Match
from league.admin import pickers
from league.admin.base import SAVED, BaseAdmin, for_each
from league.draw import manual_pairings
from league.models import Fixture, Round
from league.results import corrections, scopes, writes
from league.results.scopes import Scope
from league.views.pad.forms import UPCARDS, seat_field
from league.views.shortcuts import number, signed_in


@admin.register(Fixture)
class FixtureAdmin(BaseAdmin[Fixture]):
    list_display = ["__str__", "event", "round", "table", "score", "record"]
    list_filter = ["event__season__league", "match__over", ("disputed_by", admin.EmptyFieldListFilter)]
    list_select_related = ["home", "away", "event__season__league", "round", "match"]
    search_fields = ["home__name__plain_contains", "away__name__plain_contains", "event__name__plain_contains"]
    autocomplete_fields = ["event", "home", "away"]
    actions = ["stop", "void", "resume"]

    def get_fields(self, request: HttpRequest, obj: Fixture | None = None) -> list[Any]:
        return ["event", "home", "away", *(["round", "score", "hands", "record"] if obj else [])]

    def has_change_permission(self, request: HttpRequest, obj: Fixture | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Fixture:
        if values["away"] is None:
            raise ValidationError("Choose two players.")
        return manual_pairings.add_match(**values)

    def remove(self, request: HttpRequest, row: Fixture) -> None:
        manual_pairings.unpair(row)

    def scope_of_removing(self, row: Fixture) -> Scope:
        return scopes.of_fixture(row)

    def score(self, fixture: Fixture) -> str:
        match = fixture.match
        if match is None:
            return "bye"
        if _unopened(fixture):
            return "not opened yet"
        if not (match.played_on or match.over):
            return "not begun"
        ending = "both forfeited" if fixture.double_forfeit else match.get_ending_display()
        return f"{match.score[0]}–{match.score[1]} ({ending or ('over' if match.over else 'in play')})"

    def hands(self, fixture: Fixture) -> str:
        if fixture.match is None or fixture.match.refereed:
            return "–"
        hands = Hand.objects.filter(game__match=fixture.match).select_related("game__match")
        lines = [
            (
                reverse("admin:games_hand_change", args=[hand.pk]),
                capfirst(_where(hand)),
                hand.number,
                _words(hand, fixture),
            )
            for hand in hands.order_by("game__number", "number", "table")
        ]
        return format_html_join("", '<div><a href="{}">{}, hand {}</a>: {}</div>', lines) or "None yet"

    @admin.display(description="Next")
    def record(self, fixture: Fixture) -> str:
        if fixture.match is None or fixture.match.over or fixture.match.refereed or _unopened(fixture):
            return "–"
        return format_html('<a href="{}?fixture={}">Record a hand</a>', reverse("admin:games_hand_add"), fixture.pk)

    @admin.action(description="End as they stand", permissions=["change"])
    def stop(self, request: HttpRequest, queryset: QuerySet[Fixture]) -> None:
        for_each(request, "End", queryset, partial(_stop, by=signed_in(request)), scopes.of_fixture)

    @admin.action(description="Void", permissions=["change"])
    def void(self, request: HttpRequest, queryset: QuerySet[Fixture]) -> None:
        for_each(request, "Void", queryset, partial(_void, by=signed_in(request)), scopes.of_fixture)

    @admin.action(description="Take back an early ending", permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet[Fixture]) -> None:
        for_each(
            request, "Take back the ending of", queryset, partial(_resume, by=signed_in(request)), scopes.of_fixture
        )


def _stop(fixture: Fixture, by: Recorder) -> str:
    writes.stop_match(fixture, by=by)
    return "ended"


def _void(fixture: Fixture, by: Recorder) -> str:
    with writes.locked(fixture) as match:
        if match.void and not fixture.double_forfeit:
            raise ValidationError("It is void already.")
        writes.void(fixture, by=by)
    return "voided"


def _resume(fixture: Fixture, by: Recorder) -> str:
    with writes.locked(fixture) as match:
        before = corrections.state(match)
        writes.resume(fixture, by=by)
        assert fixture.match is not None
        if corrections.state(fixture.match) == before:
            raise ValidationError("It has no early ending to take back.")
    return "its ending is taken back"


def _unopened(fixture: Fixture) -> bool:
    return fixture.round is not None and fixture.round.status == Round.Status.SCHEDULED


def _where(hand: Hand) -> str:
    return f"table {hand.get_table_display()}" if hand.game.match.partnership else f"game {hand.game.number}"


def _words(hand: Hand, fixture: Fixture) -> str:
    match = hand.game.match
    words = hand_in_words(hand.facts, match.rules, fixture.players)
    if match.void:
        return f"Not counted, as the match is void: {words}"
    return words if hand.counts else f"Not counted: {words}"


def _reported() -> QuerySet[Fixture]:
    return Fixture.objects.for_display().filter(match__refereed=False)


class HandForm(forms.ModelForm[Hand]):
    fixture = forms.ModelChoiceField(Fixture.objects.none(), label="Match")
    upcard = forms.ChoiceField(choices=UPCARDS, required=False, help_text="The first upcard, where the rules use it.")
    cancelled = forms.BooleanField(label="The hand was cancelled", required=False, help_text="Nobody scores for it.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["cancelled"] = self.instance.knocker is None and self.instance.winner is None


@admin.register(Hand)
class HandAdmin(BaseAdmin[Hand]):
    """The hands of reported matches."""

    form = HandForm
    list_display = ["__str__", "match", "result"]
    list_filter = ["game__match__fixture__event__season__league"]
    list_select_related = ["game__match__fixture__home", "game__match__fixture__away"]
    search_fields = [
        "game__match__fixture__home__name__plain_contains",
        "game__match__fixture__away__name__plain_contains",
    ]
    ordering = ["-pk"]
    fieldsets = [
        (None, {"fields": ["fixture", "knocker", "knocker_deadwood", "defender_deadwood", "big_gin", "upcard"]}),
        ("Or only the points", {"fields": ["winner", "points"]}),
        ("Or no result", {"fields": ["cancelled"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Hand]:
        return super().get_queryset(request).filter(game__match__refereed=False, game__match__fixture__isnull=False)

    def get_fieldsets(self, request: HttpRequest, obj: Hand | None = None) -> Any:
        offered = _reported().filter(match__partnership=True, match__over=False)
        if chosen := number(request, "fixture"):
            offered = offered.filter(pk=chosen)
        asks_table = obj is None and offered.exists()
        unused = set()
        if obj is None and (match := Match.objects.filter(fixture=chosen or 0).first()):
            used = {"big_gin": match.rules.big_gin_bonus is not None, "upcard": match.rules.needs_upcard}
            # One that is sent all the same stays, so that it is checked rather than dropped.
            unused = {name for name in used if not used[name] and name not in request.POST}
        asked = [
            (title, {"fields": [name for name in group["fields"] if name not in unused]})
            for title, group in self.fieldsets
        ]
        return [*asked, *[("With partners", {"fields": ["table"]})] * asks_table]

    def get_form(self, request: HttpRequest, obj: Hand | None = None, change: bool = False, **kwargs: Any) -> Any:
        base = super().get_form(request, obj, change, **kwargs)
        known = (
            _reported().filter(match=obj.game.match_id)
            if obj
            else _reported().filter(pk=number(request, "fixture") or 0)
        )
        fixture = known.first()
        names = fixture.players if fixture and fixture.away else ("the first player named", "the second player named")
        offered = known if fixture else _reported().in_play()  # type: ignore[attr-defined]
        fields = {
            "fixture": pickers.Picker(offered, label="Match", initial=fixture),
            "knocker": seat_field("Knocker", names),
            "winner": seat_field("Winner", names),
        }
        return type(base.__name__, (base,), fields)

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Hand:
        table = values.get("table", 0)
        return writes.record_hand(values["fixture"], facts_from(values), by=signed_in(request), table=table).hand

    def change(self, request: HttpRequest, row: Hand, values: dict[str, Any]) -> None:
        writes.correct_hand(values["fixture"], row, facts_from(values), by=signed_in(request))

    def scope_of_saving(self, row: Hand | None, values: dict[str, Any]) -> Scope:
        return scopes.of_fixture(values["fixture"])

    def scope_of_removing(self, row: Hand) -> Scope:
        return scopes.of_fixture(row.game.match.fixture)

    def remove(self, request: HttpRequest, row: Hand) -> None:
        writes.delete_hand(row.game.match.fixture, row, by=signed_in(request))

    def response_add(self, request: HttpRequest, obj: Hand, post_url_continue: str | None = None) -> HttpResponse:
        fixture, match = obj.game.match.fixture, obj.game.match
        sheet = scoresheet.sheets(match, obj.game.number, obj.game.number)[0]
        dealer = sheet.score.next_dealer
        after = (
            f"The {'match' if sheet.score.columns else 'game'} is over."
            if sheet.game.over
            else ""
            if dealer is None
            else f"{fixture.players[dealer]} deals next."
        )
        totals = ", ".join(f"{first}–{second}" for (first, second), _ in sheet.finals)
        messages.success(request, f"{self.result(obj)}. It stands {totals}. {after}")
        if "_addanother" in request.POST and not match.over:
            return redirect(f"{reverse('admin:games_hand_add')}?fixture={fixture.pk}")
        if match.over and request.user.has_perm("league.change_event"):
            return redirect("admin:league_event_play", fixture.event_id)
        return redirect("admin:league_fixture_change", fixture.pk)

    def response_change(self, request: HttpRequest, obj: Hand) -> HttpResponse:
        messages.success(request, " ".join([f"{self.result(obj)}.", *request.META[SAVED].notes]))
        return redirect("admin:league_fixture_change", obj.game.match.fixture.pk)

    def match(self, hand: Hand) -> str:
        return f"{hand.game.match.fixture}, {_where(hand)}"

    def result(self, hand: Hand) -> str:
        return _words(hand, hand.game.match.fixture)
