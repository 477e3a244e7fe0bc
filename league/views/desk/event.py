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
from league.names import listed
from league.results import disputes, endings, scopes, writes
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
            if action := ACTIONS.get(request.POST.get("action", "")):
                messages.success(request, action(request, event))
        return redirect("desk:event", pk)

    latest, present = rounds.latest(event), set(rounds.field(event))
    fixtures = event.fixtures.for_display()
    tables = list(fixtures.filter(round=latest).order_by("table")) if latest else []
    seated = {player for table in tables if table.away_id for player in (table.home_id, table.away_id)}
    waiting_online = {each.fixture.pk: each for each in no_shows.attendance(event) if not each.begun}
    players = check_in.roll(event)
    sides = list(event.league.players.pairs().filter(entries__event=event)) if event.partners else players
    playing = [table for table in tables if table.match and not table.match.over]
    others = list(fixtures.in_play().exclude(pk__in=[table.pk for table in tables]).order_by("pk")[:100])
    no_more = rounds.why_no_more(event)
    context = {
        "event": event,
        "step": _next_step(event, latest, playing, others, no_more),
        "without_cards": check_in.without_cards(event),
        "view": "desk",
        "latest": latest,
        "following": latest.number + 1 if latest else 1,
        "version": manual_pairings.version(latest) if latest else 0,
        "tables": tables,
        "waiting_online": waiting_online,
        "playing": playing,
        "others": others,
        "disputes": fixtures.exclude(disputed_by=None),
        "kept_cases": kept_hands.cases(request, event.league.kept_hands.waiting()),
        "leavers": endings.leavers(event),
        "alone": sections.alone(event),
        "ignores_divisions": not event.finished and events.ignores_divisions(event),
        "idle": get_format(event).idle(event),
        "no_more": no_more,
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


def _next_step(event: Event, latest: Round | None, playing: list[Fixture], others: list[Fixture], no_more: str) -> str:
    """Name the one thing that the desk leads with. desk/next_step.html has the words."""
    if latest and no_more and not playing and event.qualifiers and not event.playoffs.exists():
        return "playoff"
    if event.finished:
        return "results" if playing or others else ""
    if event.upcoming and (event.date > event.league.today() or not event.has_rounds):
        return "wait"
    if not event.has_rounds:
        return "results" if others else ""
    if not latest:
        return "results" if others else "check_in"
    if playing or (others and no_more):
        return "results"
    return "finish" if no_more else "pair"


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


def _pair_round(request: HttpRequest, event: Event) -> str:
    round = rounds.open_next_round(event, number=number(request, "number"), early="early" in request.POST)
    return f"{round} is paired."


def _swap(request: HttpRequest, event: Event) -> str:
    first, second = _player(request, event, "first"), _player(request, event, "second")
    swap = partial(manual_pairings.swap, _round(request, event), first, second, seen=number(request, "seen"))
    _reseat(request, event, f"Swap {first} and {second}", swap)
    return f"{first} and {second} have changed places."


def _seat(request: HttpRequest, event: Event) -> str:
    second = None if request.POST.get("second") == "bye" else _player(request, event, "second")
    first = _player(request, event, "first")
    _reseat(request, event, f"Seat {first}", partial(manual_pairings.pair, _round(request, event), first, second))
    return f"{first} now plays {second}." if second else f"{first} has a bye."


def _unpair(request: HttpRequest, event: Event) -> str:
    fixture = _table(request, event)
    said = f"The pairing {fixture} is removed."
    _confirm(request, f"Unpair {fixture}", Change(partial(manual_pairings.unpair, fixture), scopes.of_fixture(fixture)))
    return said


def _unpair_round(request: HttpRequest, event: Event) -> str:
    round = _round(request, event)
    _reseat(request, event, f"Unpair round {round.number}", partial(manual_pairings.unpair_round, round))
    return f"{round} is unpaired."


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


def _redraw_partners(request: HttpRequest, event: Event) -> str:
    return f"The new partners are {listed(partnerships.redraw(event))}."


def _part(request: HttpRequest, event: Event) -> str:
    partnerships.part(event, pair := _player(request, event, "pair"))
    return f"{pair} are no longer partners."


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

    done = _confirm(request, f"{verb} {fixture}", Change(write, scopes.of_fixture(fixture)))
    return " ".join(done.notes) or f"{fixture} is over."


def _ending(event: Event, write: Callable[[], object], standing: list[int]) -> Change:
    return Change(write, scopes.of_ending(event.league, [event]), endings.foretell_if_long(event, standing))


def _call_time(request: HttpRequest, event: Event) -> str:
    standing = numbers(request, "stands")
    write = partial(endings.call_time, event, standing=standing, by=signed_in(request))
    _confirm(request, "End every game as it stands", _ending(event, write, standing))
    return "Every game in play has ended."


def _finish(request: HttpRequest, event: Event) -> str:
    stop, standing = "stop" in request.POST, numbers(request, "stands")
    unfinished = endings.Unfinished.STOP if stop else endings.Unfinished.KEEP
    write = partial(events.finish_event, event, unfinished=unfinished, standing=standing, by=signed_in(request))
    change = _ending(event, write, standing) if stop else Change(write, scopes.of_event(event))
    _confirm(request, f"Finish {event}", change)
    return f"{event} is {events.finished_in_words(event)}."


def _reopen(request: HttpRequest, event: Event) -> str:
    _reseat(request, event, f"Reopen {event}", partial(events.reopen_event, event))
    return f"{event} is open again."


def _start(request: HttpRequest, event: Event) -> str:
    events.move_event(event, Event.State.UNDER_WAY)
    return f"{event} is open for play."


def _pause(request: HttpRequest, event: Event, paused: bool) -> str:
    controls.pause(event, paused=paused)
    return f"{event} is paused." if paused else f"{event} is running itself again."


def _extend(request: HttpRequest, event: Event) -> str:
    controls.extend(round := _round(request, event))
    return f"{round} has {controls.EXTRA_MINUTES} more minutes."


def _by_division(request: HttpRequest, event: Event) -> str:
    events.change_event(event, by_division=True)
    return "Each division now plays by itself."


def _settle(request: HttpRequest, event: Event) -> str:
    disputes.settle_dispute(fixture := _table(request, event), by=signed_in(request), seen=number(request, "disputes"))
    return f"The dispute over {fixture} is settled."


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


ACTIONS: dict[str, Callable[[HttpRequest, Event], str]] = {
    "pair": _pair_round,
    "schedule": _schedule,
    "pause": partial(_pause, paused=True),
    "resume": partial(_pause, paused=False),
    "extend": _extend,
    "drop_idle": _drop_idle,
    "draw_partners": _draw_partners,
    "join": _join,
    "part": _part,
    "redraw_partners": _redraw_partners,
    "swap": _swap,
    "seat": _seat,
    "match": _add_match,
    "next_section": _join_next_section,
    "by_division": _by_division,
    "forfeit": _forfeit,
    "forfeit_both": lambda request, event: _end(request, event, "Give both a loss in", writes.forfeit_both),
    "void": lambda request, event: _end(request, event, "Void", writes.void),
    "stop": lambda request, event: _end(request, event, "End", writes.stop_match),
    "finish": _finish,
    "unpair": _unpair,
    "unpair_round": _unpair_round,
    "call_time": _call_time,
    "settle": _settle,
    "reopen": _reopen,
    "start": _start,
    "cancel": _cancel,
    "sign_up": _sign_up,
    "remove_signup": _remove_signup,
}
