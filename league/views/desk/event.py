"""The desk: one page from which an organiser runs an event."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache

from league import events, signups
from league.draw import entries, manual_pairings, partnerships, rounds, sections
from league.draw.formats import get_format
from league.models import Event, Fixture, Player, Round
from league.results import disputes, scopes, writes
from league.results.previews import Change, Preview
from league.schedule import controls, no_shows
from league.views.confirmation import confirm
from league.views.desk import check_in, kept_hands
from league.views.shortcuts import chosen, errors_as_messages, league_page, number, numbers, organised_event, signed_in


@login_required
@never_cache
def desk(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    if request.method == "POST":
        with errors_as_messages(request):
            if question := check_in.check_in(request, event):
                return question
            if (action := ACTIONS.get(request.POST.get("action", ""))) and (said := action(request, event)):
                messages.success(request, said)
        return redirect("desk:event", pk)

    latest, present = rounds.latest(event), set(rounds.field(event))
    fixtures = event.fixtures.for_display()
    tables = list(fixtures.filter(round=latest).order_by("table")) if latest else []
    seated = {player for table in tables if table.away_id for player in (table.home_id, table.away_id)}
    waiting_online = {each.fixture.pk: each for each in no_shows.attendance(event) if not each.begun}
    players = check_in.roll(event)
    sides = list(event.league.players.pairs().filter(entries__event=event)) if event.partners else players
    context = {
        "event": event,
        "view": "desk",
        "latest": latest,
        "following": latest.number + 1 if latest else 1,
        "version": manual_pairings.version(latest) if latest else 0,
        "tables": tables,
        "waiting_online": waiting_online,
        "playing": [table for table in tables if table.match and not table.match.over],
        "others": fixtures.in_play().exclude(pk__in=[table.pk for table in tables]).order_by("pk")[:100],
        "disputes": fixtures.exclude(disputed_by=None),
        "kept_cases": kept_hands.cases(request, event.league.kept_hands.waiting()),
        "leavers": events.leavers(event),
        "alone": sections.alone(event),
        "ignores_divisions": not event.finished and events.ignores_divisions(event),
        "idle": get_format(event).idle(event),
        "no_more": rounds.why_no_more(event),
        "members": players,
        **check_in.roll_extras(event),
        "sides": sides,
        "present": check_in.checked_in(event),
        "pairs": [side for side in sides if side.is_pair and side.pk in present],
        "single": partnerships.single(event) if event.partners else [],
        "here": [player for player in sides if player.pk in present | seated],
        "waiting": [player for player in sides if latest and player.pk in present - seated],
    }
    return league_page(request, event.league, "desk/night.html", context)


def _player(request: HttpRequest, event: Event, name: str) -> Player:
    return chosen(request, name, event.league.players.all())


def _table(request: HttpRequest, event: Event) -> Fixture:
    return chosen(request, "table", event.fixtures.for_display())


def _round(request: HttpRequest, event: Event) -> Round:
    return chosen(request, "round", event.rounds.all())


def _confirm(request: HttpRequest, title: str, change: Change) -> Preview:
    return confirm(request, title, change, saved=check_in.FIELDS)


def _reseat(request: HttpRequest, event: Event, title: str, write: Callable[[], object]) -> Any:
    return _confirm(request, title, Change(write, scopes.of_event(event))).returned


def _pair_round(request: HttpRequest, event: Event) -> None:
    rounds.open_next_round(event, number=number(request, "number"), early="early" in request.POST)


def _swap(request: HttpRequest, event: Event) -> str:
    first, second = _player(request, event, "first"), _player(request, event, "second")
    swap = partial(manual_pairings.swap, _round(request, event), first, second, seen=number(request, "seen"))
    _reseat(request, event, f"Swap {first} and {second}", swap)
    return f"{first} and {second} have changed places."


def _seat(request: HttpRequest, event: Event) -> None:
    second = None if request.POST.get("second") == "bye" else _player(request, event, "second")
    first = _player(request, event, "first")
    _reseat(request, event, f"Seat {first}", partial(manual_pairings.pair, _round(request, event), first, second))


def _unpair(request: HttpRequest, event: Event) -> None:
    fixture = _table(request, event)
    _confirm(request, f"Unpair {fixture}", Change(partial(manual_pairings.unpair, fixture), scopes.of_fixture(fixture)))


def _unpair_round(request: HttpRequest, event: Event) -> None:
    round = _round(request, event)
    _reseat(request, event, f"Unpair round {round.number}", partial(manual_pairings.unpair_round, round))


def _join_next_section(request: HttpRequest, event: Event) -> str:
    player = _player(request, event, "player")
    if fixture := _reseat(request, event, f"Move {player}", partial(manual_pairings.join_next_section, event, player)):
        return f"{fixture} is at table {fixture.table}."
    return f"{player} will be paired in {event.section_names[sections.by_player(event)[player.pk] - 1]}."


def _add_match(request: HttpRequest, event: Event) -> str:
    first, second = _player(request, event, "first"), _player(request, event, "second")
    return f"{manual_pairings.start_match(event, first, second)} can be scored."


def _draw_partners(request: HttpRequest, event: Event) -> str:
    drawn = partnerships.draw(event)
    return f"{len(drawn)} pair{pluralize(len(drawn))} drawn." if drawn else "It takes two players who have no partner."


def _join(request: HttpRequest, event: Event) -> str:
    return (
        f"{partnerships.join(event, _player(request, event, 'first'), _player(request, event, 'second'))} are partners."
    )


def _forfeit(request: HttpRequest, event: Event) -> str:
    return _end(
        request, event, "Record a forfeit in", partial(writes.forfeit, seat=1 if number(request, "seat") else 0)
    )


def _end(request: HttpRequest, event: Event, verb: str, end: Callable[..., writes.Written]) -> str:
    fixture = _table(request, event)

    def write() -> writes.Written:
        with writes.locked(fixture) as match:
            if match.over:
                raise ValidationError(f"{fixture} has meanwhile ended. Correct it if need be.")
            return end(fixture, by=signed_in(request))

    return " ".join(_confirm(request, f"{verb} {fixture}", Change(write, scopes.of_fixture(fixture))).notes)


def _ending(event: Event, write: Callable[[], object], standing: list[int]) -> Change:
    return Change(write, scopes.of_ending(event.league, [event]), events.foretell_if_long(event, standing))


def _call_time(request: HttpRequest, event: Event) -> None:
    standing = numbers(request, "stands")
    write = partial(events.call_time, event, standing=standing, by=signed_in(request))
    _confirm(request, "End every game as it stands", _ending(event, write, standing))


def _finish(request: HttpRequest, event: Event) -> str:
    stop, standing = "stop" in request.POST, numbers(request, "stands")
    unfinished = events.Unfinished.STOP if stop else events.Unfinished.KEEP
    write = partial(events.finish_event, event, unfinished=unfinished, standing=standing, by=signed_in(request))
    change = _ending(event, write, standing) if stop else Change(write, scopes.of_event(event))
    _confirm(request, f"Finish {event}", change)
    return f"{event} is {events.finished_in_words(event)}."


def _reopen(request: HttpRequest, event: Event) -> None:
    _reseat(request, event, f"Reopen {event}", partial(events.reopen_event, event))


def _cancel(request: HttpRequest, event: Event) -> str:
    _confirm(request, f"Cancel {event}", events.cancellation(event))
    return f"{event} is cancelled."


def _sign_up(request: HttpRequest, event: Event) -> str:
    signup = signups.sign_up(event, _player(request, event, "player"))
    return f"{signup.player} {'is on the waiting list' if signup.waiting else 'has a place'}."


def _remove_signup(request: HttpRequest, event: Event) -> str:
    signups.remove(signup := chosen(request, "signup", event.signups.all()))
    return f"{signup.player} is no longer signed up."


def _drop_idle(request: HttpRequest, event: Event) -> str:
    dropped = entries.drop_idle(event, numbers(request, "idle"))
    return f"Dropped from the ladder: {', '.join(map(str, dropped)) or 'nobody'}."


def _schedule(request: HttpRequest, event: Event) -> str:
    return f"{len(rounds.schedule(event))} rounds are scheduled."


ACTIONS: dict[str, Callable[[HttpRequest, Event], str | None]] = {
    "pair": _pair_round,
    "schedule": _schedule,
    "pause": lambda request, event: controls.pause(event),
    "resume": lambda request, event: controls.pause(event, paused=False),
    "extend": lambda request, event: controls.extend(_round(request, event)),
    "drop_idle": _drop_idle,
    "draw_partners": _draw_partners,
    "join": _join,
    "part": lambda request, event: partnerships.part(event, _player(request, event, "pair")),
    "swap": _swap,
    "seat": _seat,
    "match": _add_match,
    "next_section": _join_next_section,
    "by_division": lambda request, event: events.change_event(event, by_division=True),
    "forfeit": _forfeit,
    "forfeit_both": lambda request, event: _end(request, event, "Give both a loss in", writes.forfeit_both),
    "void": lambda request, event: _end(request, event, "Void", writes.void),
    "stop": lambda request, event: _end(request, event, "End", writes.stop_match),
    "finish": _finish,
    "unpair": _unpair,
    "unpair_round": _unpair_round,
    "call_time": _call_time,
    "settle": lambda request, event: disputes.settle_dispute(
        _table(request, event), by=signed_in(request), seen=number(request, "disputes")
    ),
    "reopen": _reopen,
    "start": lambda request, event: events.move_event(event, Event.State.UNDER_WAY),
    "cancel": _cancel,
    "sign_up": _sign_up,
    "remove_signup": _remove_signup,
}
