"""The replay viewer. Each step is a page, so that it can be linked to; the arrow keys follow the links."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from bots import access
from bots.models import Duel, Fault, Log
from cardroom import signals
from cardroom.positions import in_words, position
from core.signals import answers
from games import scoresheet
from games.models import Hand as StoredHand
from games.models import Match
from league import access as league_access
from league.models import Fixture
from league.views.shortcuts import number as asked
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import LOGGED
from upcard_kit.gin.packing import replay_steps
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import other_leg
from upcard_kit.house import next_move
from upcard_kit.workbench.positions import as_test

VIEWS = {"both": (0, 1), "0": (0,), "1": (1,)}
_DEAL_BYTES = slice(1, 29)


@dataclass(frozen=True)
class Record:
    """A refereed match as this visitor may see it. Only a duel has faults, logs and twin deals."""

    match: Match
    names: Sequence[object]
    source: Duel | Fixture
    faults: QuerySet[Fault]
    logs: QuerySet[Log]
    own_seats: Sequence[int] = ()

    def hands(self, game: int) -> dict[int, bytes]:
        """A game's packed hands by number, with the one that a fault cut short."""
        stored = StoredHand.objects.filter(game__match=self.match, game__number=game).values_list("number", "moves")
        cut = self.faults.filter(game=game).values_list("hand", "moves")
        return {number: bytes(moves) for number, moves in [*stored, *cut] if moves}


def find(request: HttpRequest, pk: int) -> Record:
    if duel := access.duels(request).filter(pk=pk).first():
        access.require_replays(duel)
        own = access.own_seats(request, duel)
        return Record(duel.match, duel.names, duel, duel.faults.all(), duel.logs.filter(seat__in=own), own)
    fixture = get_object_or_404(league_access.fixtures(request).for_display(), match=pk, match__refereed=True)
    assert fixture.match is not None
    if not fixture.match.has_replays:
        raise PermissionDenied("Replays appear when the match is over.")
    return Record(fixture.match, fixture.players, fixture, Fault.objects.none(), Log.objects.none())


def replay(request: HttpRequest, pk: int, game: int, number: int) -> HttpResponse:
    record = find(request, pk)
    match, names = record.match, record.names
    if game > match.game_count + 1:  # A match that was voided in play has hands in a game that is not over.
        raise Http404
    hands = record.hands(game)
    fault = record.faults.filter(game=game, hand=number).first()
    if number not in hands and fault is None:
        raise Http404
    printed = [line[1:] for log in record.logs.filter(game=game) for line in log.lines if line[0] == number]

    def link(other_game: int, other_hand: int | None) -> str:
        return reverse("cardroom:replay", args=[pk, other_game, other_hand]) if other_hand else ""

    twin = other_leg(game)
    twins = {moves[_DEAL_BYTES]: place for place, moves in record.hands(twin).items()}
    [sheet] = scoresheet.sheets(match, game, game)
    totals = [(0, 0), *(line.totals for line in sheet.score.lines)][number - 1]
    context = {
        **stepped(request, hands.get(number), match.rules, names, printed, (game, number), totals),
        "source": record.source,
        "fault": fault and (names[fault.seat], fault.reason if fault.seat in record.own_seats else ""),
        "twin": link(twin, twins.get(hands.get(number, b"")[_DEAL_BYTES])),
        "earlier": link(game, number - 1) or (link(game - 1, 1) if game > 1 else ""),
        "later": link(game, number + 1) if number + 1 in hands else link(game + 1, int(game < match.game_count)),
    }
    return render_replay(request, context)


def render_replay(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    for more in answers(signals.replay_context_wanted, None, context=context):
        context |= more
    return render(request, "cardroom/replay.html", context)


def stepped(
    request: HttpRequest,
    packed: bytes | None,
    rules: Rules,
    names: Sequence[object],
    log: Iterable[Sequence[Any]],
    place: tuple[int, int],
    totals: tuple[int, int],
) -> dict[str, object]:
    """One hand at the step asked for. Each line of `log` is how many moves had been made, and what a bot printed."""
    steps = [hand.copy() for hand in replay_steps(packed, rules)] if packed else []
    (game, number), last = place, max(len(steps) - 1, 0)
    step = min(asked(request, "step") or 0, last)
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "both"
    printed = defaultdict(list)
    for made, text in log:
        printed[min(made + 1, last)].append(text.rstrip("\n"))
    return {
        **(position(steps[step], names, VIEWS[view]) if steps else {}),
        **{"game": game, "number": number, "totals": totals},
        "test": steps and _test(steps, step, totals, f"game_{game}_hand_{number}"),
        **{"step": step, "last": last, "view": view, "printed": printed[step]},
        "moves": [_move(hand, names, VIEWS[view], printed[at]) for at, hand in enumerate(steps)],
    }


def _test(steps: list[Hand], step: int, totals: tuple[int, int], name: str) -> str:
    """The decision at this step, or the last one if the hand is over. It expects the move that was made."""
    at = step - steps[step].over
    hand, seat = steps[at], steps[at].to_move
    # Where a fault cut the hand short, no move was made.
    move = LOGGED[steps[at + 1].log[-1]] if at + 1 < len(steps) else next_move("simple", hand, totals)
    return as_test(hand.view(seat, (totals[seat], totals[1 - seat])), [move], f"{name}_move_{at + 1}")


def _move(hand: Hand, names: Sequence[object], seen: tuple[int, ...], printed: list[str]) -> dict[str, object]:
    play = hand.history[-1] if hand.log else None
    words = in_words(play, names, hand.drawn if play.seat in seen else None) if play else "The deal"
    holding_ten = [seat in seen and (hand.held[seat].bit_count() == 10 or hand.over) for seat in (0, 1)]
    deadwood = [hand.spread(seat).deadwood if holding_ten[seat] else "" for seat in (0, 1)]
    return {"words": words, "deadwood": deadwood, "printed": printed}
