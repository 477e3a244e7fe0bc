"""The page of one table. It works as plain forms; static/js/room.js asks for the room alone, and keeps it live."""

from functools import partial
from typing import Any

from csp.constants import SELF
from csp.decorators import csp_replace
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from cardroom import (
    access,
    clocks,
    downloads,
    greetings,
    play,
    presence,
    rematches,
    results,
    seating,
    serializers,
    streams,
)
from cardroom.models import Table
from cardroom.places import Place
from cardroom.positions import in_words, position
from cardroom.replay import render_replay, stepped
from core.http import client_address, public_url
from core.idempotency import idempotency_exempt
from core.ratelimit import RateLimitExceeded
from league import access as league_access
from league.views.shortcuts import number, show_error
from upcard_kit.gin.cards import Card, CardError
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.notation import NotationError, read_move
from upcard_kit.gin.packing import replay
from upcard_kit.gin.scoring import score_game

NO_SEAT = "This browser has no seat here, so that was not played. If you signed out, sign in again. If not, reload."
_LATEST_PLAYS = 4
_STREAM_SECONDS = 120


@idempotency_exempt
@never_cache
def table(request: HttpRequest, id: str) -> HttpResponse:
    found, seat = access.find(request, id)
    found = presence.hear(request, found, seat, moving=request.method == "POST")
    error = ""
    if request.method == "POST":
        try:
            found = _act(request, found, seat)
        except ValidationError as invalid:
            (found, seat), error = access.find(request, id), " ".join(invalid.messages)
        except RateLimitExceeded as exceeded:  # The page would take a 429 for an outage, and send it again.
            error = str(exceeded)
    if "Upcard-Part" in request.headers:
        return HttpResponse(_room(request, seat, found, error))
    if request.method == "POST":
        if error:
            show_error(request, error)
        return redirect(found.rematch if found.rematch and request.POST.get("do") == "rematch" else found)
    context = _context(request, found, seat) | _unseated(request, found, seat)
    return render(request, "cardroom/table.html", context | {"shared": access.shares_seat(request, found, seat)})


def _unseated(request: HttpRequest, table: Table, seat: int | None) -> dict[str, Any]:
    """For a member who has come to their own match without its seat: the way to sit down, or why they cannot."""
    if seat is not None or not table.match or table.over:
        return {}
    if (own := league_access.held_seat(request, table.match.fixture)) is None:
        return {}
    if own in table.sitters:
        return {"seat_taken": seating.SEAT_TAKEN.format(name=table.names[own])}
    return {"may_sit_as": table.names[own]}


@idempotency_exempt
@never_cache
def check_in(request: HttpRequest, id: str) -> HttpResponse:
    """An open page asks this every few seconds, to be heard. It posts when it closes."""
    found, seat = access.find(request, id)
    if request.method == "POST":
        if seat is not None and found.is_present(seat):
            presence.depart(found, seat)
        return HttpResponse(status=204)
    found = presence.hear(request, found, seat)
    return JsonResponse(
        {
            "revision": found.revision,
            "clocks": serializers.readings(found, seat or 0),
            "present": serializers.presences(found, seat or 0),
            "again": presence.check_in_seconds(found, seat),
        }
    )


@require_safe
@never_cache
@xframe_options_sameorigin
@csp_replace({"frame-ancestors": [SELF]})  # type: ignore[arg-type]
def check_in_frame(request: HttpRequest, id: str) -> HttpResponse:
    """A page without scripts is heard through this empty frame, which reloads without disturbing a chosen card."""
    found, seat = access.find(request, id)
    again = presence.check_in_seconds(presence.hear(request, found, seat), seat)
    return HttpResponse("<!doctype html>", headers={"Refresh": int(again)} if again else {})


@require_safe
def events(request: HttpRequest, id: str) -> HttpResponseBase:
    found, seat = access.find(request, id)
    found = presence.hear(request, found, seat)
    author = request.user.pk if found.hosted else None
    key = "page", seat, number(request, "seen"), request.get_host(), author

    def render_room(table: Table) -> str:
        """A player's own move was answered with the room. Only its moment is sent, for another tab to notice."""
        own = table is not found and not table.hosted and not table.over and table.was_moved_by(seat)
        return str(table.moment) if own and not greetings.shown(table) else _room(request, seat, table)

    # Until it begins, the room may have this browser's token in it.
    audience = streams.Audience(
        render_room,
        key if found.begun else object(),
        repeat_after=partial(presence.repeat_after, seat=seat),
        lingers=True,
        longest_stream=_STREAM_SECONDS,
    )
    return streams.events(found, audience, Place.claim(request, found, seat))


def _room(request: HttpRequest, seat: int | None, table: Table, error: str = "") -> str:
    """Spectators share it, so it has no `user`, and once it has begun no token. The script adds one to a move."""
    token = "NOTPROVIDED" if table.begun else get_token(request)
    context = {**_context(request, table, seat), "error": error, "csrf_token": token}
    return render_to_string("cardroom/room.html", context)


def _act(request: HttpRequest, table: Table, seat: int | None) -> Table:
    if seat is None:
        raise ValidationError(NO_SEAT)
    access.take_sole_hold(request, table, seat)
    match request.POST.get("do"):
        case "hold":
            return table
        case "leave":
            return play.leave(table)
        case "resign":
            return play.resign(table, seat)
        case "greet":
            return greetings.greet(table, seat, request.POST.get("greeting", ""))
        case "rematch":
            access.NEW_GAMES.spend(client_address(request))
            return rematches.ask(table, seat)
        case "decline":
            return rematches.decline(table)
    try:
        move = read_move(request.POST.dict())
    except (NotationError, CardError):
        raise ValidationError("Tap a card in your hand first.") from None
    return play.move(table, seat, number(request, "moment") or 0, move)


def _context(request: HttpRequest, table: Table, seat: int | None) -> dict[str, Any]:
    """It has every name that the room's templates ask for, as looking for one that is missing is slow."""
    seat = serializers.still_held(table, seat)
    side = seat or 0
    # Someone who calls themselves "You" must not be taken for the reader.
    names = ["You" if place == seat else "“You”" if name == "You" else name for place, name in enumerate(table.names)]
    casual = seat is not None and not table.match_id
    key = seat is not None and table.sitters[seat].shown_key

    def link(route: str, secret: str) -> str:
        return public_url(request, reverse(route, args=[secret]))

    context: dict[str, Any] = {
        **{"table": table, "seated": seat is not None, "side": side, "names": names, "other": names[1 - side]},
        "address": table.get_absolute_url(),
        "waiting": serializers.waiting_for(table, invites=casual),
        "check_in": presence.check_in_seconds(table, seat),
        "invitation": casual and 1 not in table.sitters and link("cardroom:join", table.code),
        "own_link": key and link("cardroom:seat", key),
        "notices": serializers.notices(table),
        "notice_is_news": _just_interrupted(table),
        "fixture": table.match.fixture if table.match else None,
        "has_sat": seat is not None and not table.begun,
        "my_turn": seat is not None and seat == table.turn,
        "said": [(each.number, names[each.seat], each.words, each.seat == seat) for each in greetings.shown(table)],
        "greetings": greetings.WORDS if seat is not None and not table.version_id else {},
        "offered_by": rematches.offered_by(table),
        "bot_seat": table.bot_seat if access.reads_log(request, table) else None,
    }
    return context | (_cards(request, table, seat, names) if table.begun else {"seen": 0})


def _just_interrupted(table: Table) -> bool:
    """The notice stands above the cards only until play is under way again, as it pushes them down a phone."""
    if not table.interruptions or table.over:
        return False
    return not table.begun or (_dealt_afresh(table) and table.game.hand.turns < 2)


def _dealt_afresh(table: Table) -> bool:
    game = table.game
    return any((each.game, each.hand) == (game.number, len(game.hands) + 1) for each in table.interruptions)


def _cards(request: HttpRequest, table: Table, seat: int | None, names: list[str]) -> dict[str, Any]:
    side, game, seen = seat or 0, table.game, _seen(request, table, seat)
    ended = table.last_hand["place"] if table.last_hand else 0
    dismissed = seen >= ended or _spectator_moves_on(table, seat)
    showdown = table.ending == Table.Ending.PLAYED or not (dismissed or table.over)
    hand = (serializers.last_hand(table) if showdown else None) or game.hand
    shown = position(hand, names, [] if seat is None else [seat])
    seats: Any = shown["seats"]
    result = results.of(table)
    just_ended = serializers.just_ended(table) if showdown and not table.over else []
    totals = result.games[just_ended[-1] - 1][1:] if just_ended else result.scores
    for place in (0, 1):
        seats[place]["total"] = totals[place]
        timed = not (table.over or table.house or (place == play.BOT and table.version_id))
        seats[place]["clock"] = clocks.reading(table, place) if timed else None
        shows_presence = not (table.over or table.version_id or place == seat)
        seats[place]["presence"] = ("here" if table.is_present(place) else "away") if shows_presence else ""
    games_won = result.match.games_won if table.length.most_games > 1 else None
    legal = [] if showdown else serializers.legal_moves(table, seat)
    return {
        **shown,
        **{"near": seats[side], "far": seats[1 - side], "seen": seen, "ended": ended, "game": game},
        "sheet": result.sheet,
        "other_games": _other_games(table, result),
        "may": {move.do for move in legal},
        "knock_cards": [move.card for move in legal if move.do == "knock"],
        "doubled": table.rules.spade_doubles and hand.upcard.suit == "S",
        "game_just_won": ". ".join(_game_in_words(each, result.games[each - 1], names) for each in just_ended),
        "result": _result(result, names) if table.over else "",
        "games_won": None if games_won is None else serializers.own_first(games_won, side),
        "earlier_games": range(1, game.number),
        "first_kept": 1 if table.from_seed else getattr(table.hands.first(), "number", len(game.hands) + 1),
        "shown_cards": _shown_cards(hand, seat, names) if table.memory_aid and not (showdown or table.over) else [],
        **_news(hand, side, names),
    }


def _seen(request: HttpRequest, table: Table, seat: int | None) -> int:
    """How many showdowns the visitor has dismissed. Unless the page says, a player's next move dismisses one."""
    if (said := number(request, "seen")) is not None:
        return said
    ended = table.last_hand["place"] if table.last_hand else 0
    played_on = seat is None or any(play.seat == seat for play in table.game.hand.history)
    return ended if played_on or _dealt_afresh(table) else max(ended - 1, 0)


def _spectator_moves_on(table: Table, seat: int | None) -> bool:
    """A spectator leaves a showdown by themselves, at the latest when both players have moved in the next hand."""
    return seat is None and len({play.seat for play in table.game.hand.history}) == 2


def _shown_cards(hand: Hand, seat: int | None, names: list[str]) -> list[tuple[str, list[Card]]]:
    """What the opponent has taken and discarded, in order. A spectator gets both players'."""
    return [
        (f"{names[place]} {words}", [card for who, do, card in hand.history if card and (who, do) == (place, move)])
        for place in (0, 1)
        if place != seat
        for move, words in (("take", "took"), ("discard", "discarded"))
    ]


def _news(hand: Hand, side: int, names: list[str]) -> dict[str, Any]:
    history = hand.history
    since = max((at for at, play in enumerate(history) if play.seat == side), default=-1) + 1
    return {
        "news": [in_words(play, names) for play in history[since:]],
        "flights": [  # For static/js/flights.js to show in motion.
            (made, do, "near" if who == side else "far", card)
            for made, (who, do, card) in list(enumerate(history, start=1))[-_LATEST_PLAYS:]
            if do not in ("pass", "big_gin")
        ],
    }


def _wins(names: list[str], seat: int) -> str:
    return "You win" if names[seat] == "You" else f"{names[seat]} wins"


def _game_in_words(game: int, result: list[Any], names: list[str]) -> str:
    winner, *totals = result
    if winner is None:
        return f"Game {game} is drawn"
    return f"{_wins(names, winner)} game {game}, {totals[winner]}–{totals[1 - winner]}"


def _other_games(table: Table, result: results.Result) -> list[tuple[int, int, int]]:
    """The number and totals of each finished game that the sheet of the last does not give."""
    assert result.sheet is not None
    listed = [(number, first, second) for number, (_, first, second) in enumerate(result.games, start=1)]
    if table.length.hollywood:
        return listed if result.stated else []
    return [game for game in listed if game[0] != table.game.number or not result.sheet.over]


def _result(result: results.Result, names: list[str]) -> str:
    """The winner's figure comes first."""
    match, first = result.match, result.winner
    if match.void:
        return "Both players forfeited" if match.fixture.double_forfeit else "The match is void: it counts for neither"
    if result.ending == Table.Ending.CALLED_OFF:
        return "The game was called off"
    if result.stated and not match.over:
        return "The organiser is entering the result"
    ruled = "By the organiser's ruling, " if result.ending == Table.Ending.ORGANISER else ""
    games, points = match.games_won, match.points
    if first is None:
        verdict = "it is a draw" if ruled else "It is a draw"
    else:
        verdict = "you win" if ruled and names[first] == "You" else _wins(names, first)
        if len(result.games) > 1 and games[0] != games[1]:
            verdict += f" by games, {games[first]}–{games[1 - first]}"
        elif result.forfeited_by is None or len(result.games) > 1:
            verdict += f", {points[first]}–{points[1 - first]}"
    if result.forfeited_by is not None:
        how = {"resigned": "resigned", "time": "ran out of time", "fault": "forfeited by a fault"}
        loser = names[result.forfeited_by]
        verdict += f": {'you' if loser == 'You' else loser} {how.get(result.ending, 'forfeited')}"
    return ruled + verdict


@never_cache
def download(request: HttpRequest, id: str) -> HttpResponse:
    return downloads.match_file(access.find(request, id)[0])


def hand(request: HttpRequest, id: str, game: int, number: int) -> HttpResponse:
    """A hand that has ended, move by move."""
    if max(game, number) > 10**6:
        raise Http404
    found, _ = access.find(request, id)
    played = get_object_or_404(found.hands, game=game, number=number)
    log = found.bot_seat.log if access.reads_log(request, found) else []
    printed = [line[1:] for line in log if line[0] == number]
    before = [replay(bytes(each.moves), found.rules).facts for each in found.hands.filter(game=game, number__lt=number)]
    totals = score_game(before, found.rules, hand_limit=number).hand_points

    def link(other: Any) -> str:
        return reverse("cardroom:hand", args=[id, other.game, other.number]) if other else ""

    context = {
        **stepped(request, bytes(played.moves), found.rules, found.names, printed, (game, number), totals),
        "source": found,
        "earlier": link(found.hands.filter(pk__lt=played.pk).last()),
        "later": link(found.hands.filter(pk__gt=played.pk).first()),
    }
    return render_replay(request, context)
