"""A pad that belongs to no league, for a visitor to try. Its hands live in their session."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.sessions import store_for_guest
from core.idempotency import idempotency_exempt
from games import scoresheet, summaries
from games.actions import MAX_HANDS_IN_GAME, new_match
from games.lengths import Length
from games.models import Game, Hand
from league.views.pad.context import board
from league.views.pad.forms import PadForm, problems
from league.views.shortcuts import number
from upcard_kit.gin.notation import read_facts, write_facts
from upcard_kit.gin.rules import PRESETS

NAMES = ("North", "South")


@dataclass
class DemoGame:
    preset: str
    hands: list[dict[str, object]]

    @classmethod
    def of(cls, request: HttpRequest) -> "DemoGame":
        return cls(**request.session.get("try", {"preset": "classic", "hands": []}))


@idempotency_exempt
@never_cache
def demo_pad(request: HttpRequest) -> HttpResponse:
    state = DemoGame.of(request)
    match, game = new_match(PRESETS[state.preset], Length()), Game(number=1, first_dealer=1)
    facts = list(map(read_facts, state.hands))
    summaries.summarise_game(match, game, facts)
    summaries.summarise_match(match, [game])
    error = ""
    if request.method == "POST":
        form, action = PadForm(request.POST, match.rules, NAMES), request.POST.get("action")
        if action == "restart":
            state = DemoGame(preset if (preset := request.POST.get("preset", "")) in PRESETS else "classic", [])
        elif action == "undo":
            del state.hands[max(len(facts), number(request, "hand") or 1) - 1 : number(request, "hand")]
        elif not form.is_valid():
            error = problems(form)
        elif form.cleaned_data["position"] == len(facts) + 1 <= MAX_HANDS_IN_GAME and not match.over:
            state.hands.append(write_facts(form.facts))
        if not error:
            store_for_guest(request, "try", vars(state))
            return redirect("pad:demo")
    score = summaries.score(match, game, facts)
    hands = [Hand(number=place, **Hand.fields_for(each)) for place, each in enumerate(facts, start=1)]
    sheet = scoresheet.GameSheet(game, score, list(zip(hands, score.lines, strict=False)), [], counts=True)
    context = {"error": error, "undoable": len(facts), "presets": PRESETS, "preset": state.preset}
    return render(request, "pad/demo.html", {**board(match, [sheet], NAMES, len(facts)), **context})
