"""The lobby: start a casual game, join one by link or code, or go back to the last."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.models import User
from bots.competitions import entries
from bots.models import Version
from cardroom import access, clocks, ratings, rematches, seating
from cardroom.models import Table
from cardroom.views import room
from cardroom.views.forms import CLOCKS, CodeForm, NameForm
from core.idempotency import idempotency_exempt, starts_guest_session
from core.ids import parse_id
from league import access as league_access
from league.views.desk.rules_form import PRESET_CHOICES
from league.views.shortcuts import errors_as_messages, errors_on_form, form_page
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.house import HOUSE_BOTS

FRIEND = "friend"
_MOST_LISTED = 20


@starts_guest_session
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            return _to_seat(request, _open(request))
    own = list(access.own_tables(request).prefetch_related("seats__user")[:_MOST_LISTED])
    again = access.own_tables(request).filter(key=request.GET["again"]).first() if "again" in request.GET else None
    chosen = request.POST.dict() or (_choices(request, again) if again else request.GET.dict())
    usual = chosen.get("bot") or next((one.house for one in own if one.house), "simple")
    latest = access.opponents(request).filter(bot__house=False).order_by("-pk")[:200]
    uploads = {version.bot_id: version for version in reversed(latest)}
    if asked := _upload(request, usual):
        uploads[asked.bot_id] = asked
    rules = PRESETS["eaai"] if asked and asked.runtime == "eaai" else own[0].rules if own else None
    context: dict[str, object] = {
        **{"bots": HOUSE_BOTS, "uploads": uploads.values(), "asked": asked, "usual": usual, "clocks": CLOCKS},
        **{"chosen": chosen, "presets": PRESET_CHOICES, "preset": chosen.get("preset") or _preset(rules)},
        "offers": [one for one in own if rematches.offered_by(one) is not None],
        "open": [
            (one, one.turn is not None and one.turn == access.seat_at(request, one)) for one in own if not one.over
        ],
        "ended": [one for one in own if one.over and one.begun],
    }
    if isinstance(request.user, User):
        context["standings"] = list(ratings.standings(request.user, league_access.events(request)))
    return render(request, "cardroom/start.html", context)


def _to_seat(request: HttpRequest, table: Table) -> HttpResponse:
    access.keep_seat(request, table)
    return redirect(table)


def _choices(request: HttpRequest, table: Table) -> dict[str, Any]:
    """The form's values that would open this table again."""
    clock = clocks.live(table.move_seconds, table.reserve_seconds)
    seat = access.seat_at(request, table)
    return {
        "bot": table.house or str(table.version_id or FRIEND),
        "preset": _preset(table.rules),
        "clock": next((name for name, (_, each) in CLOCKS.items() if each == clock), ""),
        "name": "" if seat is None else table.sitters[seat].name,
        "practice": "on" if table.practice else "",
        "from_memory": "" if table.memory_aid else "on",
    }


def _preset(rules: Rules | None) -> str:
    return next((name for name in PRESETS if PRESETS[name] == rules), "")


def _open(request: HttpRequest) -> Table:
    bot, preset = request.POST.get("bot", ""), request.POST.get("preset", "")
    opponent = _house(bot) if bot in HOUSE_BOTS else _upload(request, bot)
    if preset not in PRESETS or not (opponent or bot == FRIEND):
        raise ValidationError("Choose an opponent and the rules. If you did, the page was out of date.")
    if not (form := NameForm(request.POST)).is_valid():
        raise ValidationError([str(error) for error in form.errors["name"]])
    _, clock = CLOCKS.get(request.POST.get("clock", ""), ("", None))
    host = access.sitter(request, form.cleaned_data["name"])
    terms = {"practice": "practice" in request.POST, "memory_aid": "from_memory" not in request.POST}
    return seating.open_table(host, PRESETS[preset], opponent, None if opponent else clock, **terms)


def _house(name: str) -> Version:
    return entries.house_bots().get(name=name).versions.get()


def _upload(request: HttpRequest, given: str) -> Version | None:
    return access.opponents(request).filter(pk=pk).first() if (pk := parse_id(given)) else None


@idempotency_exempt
def latest(request: HttpRequest) -> HttpResponse:
    """The table that the visitor last sat down at."""
    table = access.own_tables(request).first()
    return room.table(request, table.key) if table else redirect("cardroom:start")


def by_code(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request.GET or None)
    if form.is_valid():
        if table := access.by_code(request, form.cleaned_data["code"]):
            return redirect("cardroom:join", table.code)
        form.add_error("code", access.NO_SUCH_CODE)
    return render(request, "cardroom/code.html", {"form": form})


@starts_guest_session
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Opening the link takes no seat, as a messaging app opens it too."""
    if (table := access.by_code(request, code)) is None:
        raise Http404
    if access.seat_at(request, table) is not None:
        return redirect(table)
    if table.over or 1 in table.sitters:
        off = table.over and not table.begun
        messages.info(request, "That game is off." if off else "Both seats are taken, but you can watch.")
        return redirect(table)
    form = NameForm(request.POST if request.method == "POST" else None)
    if request.user.is_authenticated:
        del form.fields["name"]
    if form.is_valid():
        with errors_on_form(form):
            return _to_seat(request, seating.join(table, access.sitter(request, form.cleaned_data.get("name", ""))))
    rules = f"{_preset(table.rules).capitalize() or 'House'} rules"
    lede = f"{rules}, to {table.rules.target}, at {table.clock_in_words}. It begins when you are both at the table."
    return form_page(request, f"Play {table.names[0]}", form, "Sit down", lede=lede)


@never_cache
def by_seat_key(request: HttpRequest, key: str) -> HttpResponse:
    """A seated player's own link, which takes their seat to another phone."""
    return redirect(access.move_seat_here(request, key))
