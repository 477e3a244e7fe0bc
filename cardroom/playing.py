"""Play it yourself."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.addresses import client_address
from accounts.limits import Limit
from accounts.request_keys import needs_no_key
from accounts.sessions import keep_pastime
from cardroom.positions import in_words, position
from cardroom.sittings import YOU, Sitting
from league.desk.rules_form import PRESET_CHOICES
from upcard_kit.gin.cards import CardError
from upcard_kit.gin.hand import IllegalMove
from upcard_kit.gin.notation import NotationError, read_move
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import HOUSE_BOTS

NEW_GAMES = Limit("new games from this address", 600, 3600)


def start(request: HttpRequest) -> HttpResponse:
    bot, preset = request.POST.get("bot", ""), request.POST.get("preset", "")
    if bot in HOUSE_BOTS and preset in PRESETS:
        NEW_GAMES.spend(client_address(request))
        keep_pastime(request, "sitting", Sitting.begin(bot, preset).dump())
        return redirect("cardroom:play")
    sitting = Sitting.load(request.session.get("sitting"))
    return render(request, "cardroom/start.html", {"bots": HOUSE_BOTS, "presets": PRESET_CHOICES, "sitting": sitting})


@needs_no_key
@never_cache
def play(request: HttpRequest) -> HttpResponse:
    if (sitting := Sitting.load(request.session.get("sitting"))) is None:
        return redirect("cardroom:start")
    if request.method == "POST":
        if request.POST.get("moment") == sitting.moment:
            _act(request, sitting)
        return redirect("cardroom:play")
    hand, names = sitting.game.hand, ("You", sitting.bot.capitalize())
    history = hand.history
    since = max((at for at, move in enumerate(history) if move.seat == YOU), default=-1) + 1
    context = {
        **position(hand, names, seen=[YOU]),
        "sitting": sitting,
        "game": sitting.game.score,
        "news": [in_words(move, names) for move in history[since:]],
        "knock_cards": hand.knock_cards(),
    }
    return render(request, "cardroom/play.html", context)


def _act(request: HttpRequest, sitting: Sitting) -> None:
    try:
        if request.POST.get("do") == "deal":
            sitting.next_hand()
        else:
            sitting.play(read_move(request.POST.dict()))
    except (NotationError, CardError):
        messages.error(request, "Tap a card in your hand first.")
    except IllegalMove as refusal:
        messages.error(request, str(refusal))
    request.session["sitting"] = sitting.dump()
