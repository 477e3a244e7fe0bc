"""The replay viewer. Each step is a page, so that it can be linked to; the arrow keys follow the links."""

from collections import defaultdict

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from bots import access
from bots.models import Duel
from cardroom.positions import in_words, position
from games import deriving
from games.models import Hand as StoredHand
from league.pages.requests import number as asked
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.packing import replay_steps
from upcard_kit.gin.seeds import twin_of

VIEWS = {"both": (0, 1), "0": (0,), "1": (1,)}
_DEAL_BYTES = slice(1, 29)


def _hands(duel: Duel, game: int) -> dict[int, bytes]:
    """A game's packed hands by number, with the one that a fault cut short."""
    stored = StoredHand.objects.filter(game__match=duel.pk, game__number=game).values_list("number", "moves")
    cut = duel.faults.filter(game=game).values_list("hand", "moves")
    return {number: bytes(moves) for number, moves in [*stored, *cut] if moves}


def replay(request: HttpRequest, pk: int, game: int, number: int) -> HttpResponse:
    duel = get_object_or_404(access.duels(request), pk=pk)
    access.require_replays(duel)
    if not 1 <= game <= duel.match.game_count:
        raise Http404
    hands, own = _hands(duel, game), access.own_seats(request, duel)
    fault = duel.faults.filter(game=game, hand=number).first()
    if number not in hands and fault is None:
        raise Http404
    steps = [hand.copy() for hand in replay_steps(hands[number], duel.match.rules)] if number in hands else []
    step = min(asked(request, "step") or 0, max(len(steps) - 1, 0))
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "both"

    printed = defaultdict(list)
    for log in duel.logs.filter(game=game, seat__in=own):
        for hand_number, made, text in log.lines:
            if hand_number == number:
                printed[min(made + 1, max(len(steps) - 1, 0))].append(text.rstrip("\n"))

    def link(other_game: int, other_hand: int | None) -> str:
        return reverse("cardroom:replay", args=[pk, other_game, other_hand]) if other_hand else ""

    twin = twin_of(game)
    twins = {moves[_DEAL_BYTES]: place for place, moves in _hands(duel, twin).items()}
    [sheet] = deriving.sheets(duel.match, game, game)
    context = {
        **(position(steps[step], duel.versions, VIEWS[view]) if steps else {}),
        **{"duel": duel, "game": game, "number": number, "step": step, "last": len(steps) - 1, "view": view},
        "moves": [_move(hand, duel, VIEWS[view], printed[at]) for at, hand in enumerate(steps)],
        "printed": printed[step],
        "totals": [(0, 0), *(line.totals for line in sheet.score.lines)][number - 1],
        "fault": fault and (duel.versions[fault.seat], fault.reason if fault.seat in own else ""),
        "twin": link(twin, twins.get(hands.get(number, b"")[_DEAL_BYTES])),
        "earlier": link(game, number - 1) or (link(game - 1, 1) if game > 1 else ""),
        "later": link(game, number + 1) if number + 1 in hands else link(game + 1, int(game < duel.match.game_count)),
    }
    return render(request, "cardroom/replay.html", context)


def _move(hand: Hand, duel: Duel, seen: tuple[int, ...], printed: list[str]) -> dict[str, object]:
    play = hand.history[-1] if hand.log else None
    words = in_words(play, duel.versions, hand.drawn if play.seat in seen else None) if play else "The deal"
    holding_ten = [seat in seen and (hand.held[seat].bit_count() == 10 or hand.over) for seat in (0, 1)]
    deadwood = [hand.spread(seat).deadwood if holding_ten[seat] else "" for seat in (0, 1)]
    return {"words": words, "deadwood": deadwood, "printed": printed}
