"""For a hand that the players cannot agree on: they tap in the cards, and Upcard finds melds and lay-offs."""

import secrets
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from league.results import disputes
from league.views.pad import partners
from league.views.pad.demo import NAMES, DemoGame
from league.views.pad.forms import UPCARDS
from league.views.pad.scorers import scored_fixture
from upcard_kit.gin.cards import DECK, CardError, mask_of, parse_cards
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.scoring import HandFacts, ImpossibleHand, score_hand
from upcard_kit.gin.showdown import settle, spread


def of_match(request: HttpRequest, pk: int, table: int | None = None) -> HttpResponse:
    fixture = scored_fixture(request, pk, table)
    assert fixture.match is not None
    if table is None and fixture.match.partnership:
        return partners.choose_table(request, fixture)
    hands = len(disputes.hands_of(fixture.match, table or 0))
    names = fixture.players if table is None else fixture.partners_at(table, hands + 1)
    return _page(request, fixture.match.rules, names, partners.address(pk, table), hands)


def of_demo(request: HttpRequest) -> HttpResponse:
    state = DemoGame.of(request)
    return _page(request, PRESETS[state.preset], NAMES, reverse("pad:demo"), len(state.hands))


def _page(request: HttpRequest, rules: Rules, names: object, pad: str, hands: int) -> HttpResponse:
    context = {"players": names, "pad": pad, "rules": rules, "deck": sorted(DECK), "upcards": UPCARDS}
    context |= {"position": hands + 1, "key": secrets.token_hex(16), "step": "knocker"}
    try:
        _add_showdown(request, rules, context)
    except (CardError, ImpossibleHand) as cause:
        context["error"] = str(cause)
    return render(request, "pad/cards.html", context)


def _add_showdown(request: HttpRequest, rules: Rules, context: dict[str, Any]) -> None:
    """Add the cards tapped so far to the context, with the next step or the hand's score."""
    knocker = context["knocker"] = parse_cards(request.GET.getlist("knocker")[:52])
    defender = context["defender"] = parse_cards(request.GET.getlist("defender")[:52])
    upcard = context["upcard"] = next(iter(parse_cards(request.GET.get("upcard", ""))), None)
    if not knocker or "change" in request.GET:
        return
    big_gin = len(knocker) == 11 and rules.big_gin_bonus is not None
    if len(knocker) != 10 and not big_gin:
        raise CardError(f"The knocker has 10 cards after the discard, and you have tapped {len(knocker)}.")
    shown = spread(mask_of(knocker))
    score_hand(HandFacts(0, shown.deadwood, 0, big_gin, upcard), rules)
    context["step"] = "defender"
    if not defender:
        return
    if len(parse_cards([*knocker, *defender])) != len(knocker) + 10:
        raise CardError(f"The defender has 10 cards, and you have tapped {len(defender)}.")
    showdown = settle(mask_of(knocker), mask_of(defender))
    facts = HandFacts(0, showdown.knocker_deadwood, showdown.defender_deadwood, big_gin, upcard)
    spreads = [("The knocker", shown), ("The defender", spread(mask_of(defender), lay_offs=showdown.lay_offs))]
    context |= {"step": "result", "facts": facts, "score": score_hand(facts, rules), "spreads": spreads}
