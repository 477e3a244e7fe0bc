"""Why another move was better, in one sentence made of facts that the player could see.

A sentence is chosen only once its facts have been checked against the cards.
"""

from itertools import combinations

from upcard_kit.gin.cards import Card, cards_in, mask_of
from upcard_kit.gin.hand import DEAD_STOCK
from upcard_kit.gin.html import spoken
from upcard_kit.gin.melds import best_discards, can_meld, least_deadwood, melding_with
from upcard_kit.gin.view import View
from upcard_kit.house.orca.beliefs import WANTS
from upcard_kit.house.orca.options import Turn
from upcard_kit.house.shapes import loose_cards
from upcard_kit.review.decisions import Decision

ON_BALANCE = "No one fact decides it: that is the orca's judgement of the whole position."
FEW_POINTS = 6
"""The most deadwood that a sentence may make light of, with "only" or "little"."""


def explain(view: View, decision: Decision, opponent: str) -> str:
    played, best = decision.played.card, decision.best.card
    if played is None or best is None:
        assert view.top_discard
        if decision.kind == "taking":
            return _about_taking(view, view.top_discard, opponent)
        return _about_leaving(view, view.top_discard)
    if decision.played.do == decision.best.do == "discard":
        return _about_discarding(view, played, best, opponent)
    if decision.best.do == "knock":
        return _for_knocking(view, played, best, opponent, knocked=decision.played.do == "knock")
    return _against_knocking(view, played, best, opponent)


def _for_knocking(view: View, played: Card, best: Card, opponent: str, *, knocked: bool) -> str:
    left, could = (least_deadwood(view.hand_mask ^ card.bit) for card in (played, best))
    if knocked and could >= left:
        return ON_BALANCE
    if not could:
        return f"Knocking with the {spoken(best)} was gin."
    leaves = f"A knock with the {spoken(best)} leaves {could} deadwood"
    if knocked:
        return f"{leaves}, not {left}."
    theirs = _likely_deadwood(view)
    return f"{leaves}, and {opponent} probably had about {theirs}." if theirs > could else ON_BALANCE


def _against_knocking(view: View, played: Card, best: Card, opponent: str) -> str:
    left, theirs = least_deadwood(view.hand_mask ^ played.bit), _likely_deadwood(view)
    if left and view.rules.undercuts(left, theirs):
        return f"A knock on {left} risked an undercut, as {opponent} probably had only about {theirs} deadwood."
    outs = _outs(view, kept := view.hand_mask ^ best.bit)
    if gins := [card for card in outs if best_discards(kept | card.bit)[0] == 0]:
        return f"Playing on was worth more: {_listed(gins, 'or')} would give gin."
    if left and theirs <= left + FEW_POINTS:
        return f"A knock on {left} stood to win little, as {opponent} probably had about {theirs} deadwood."
    return f"Playing on was worth more: {_cards(len(outs))} could still improve the hand." if outs else ON_BALANCE


def _about_leaving(view: View, card: Card) -> str:
    name, hand = spoken(card), view.hand_mask
    before, (after, discards) = least_deadwood(hand), best_discards(hand | card.bit, card.bit)
    if not after:
        return f"The {name} would have given gin."
    if after < before:
        # Among eleven cards it may be in a meld that the best ten do without.
        melds = any(not loose_cards((hand | card.bit) ^ each.bit) & card.bit for each in cards_in(discards))
        what = "melds, and cuts" if melds else "cuts"
        knock = ", which allows a knock" if after <= view.knock_limit < before else ""
        return f"The {name} {what} the deadwood from {before} to {after}{knock}."
    outs = max(len(_outs(view, (hand | card.bit) ^ each.bit)) for each in cards_in(discards))
    if outs > (had := len(_outs(view, hand))):
        return f"With the {name}, {_cards(outs)} would improve the hand, against {had} without it."
    return ON_BALANCE


def _about_taking(view: View, card: Card, opponent: str) -> str:
    name, hand = spoken(card), view.hand_mask
    so = f"so {'passing' if view.phase == 'offer' else 'a draw'} was the better chance"
    if not can_meld(card, hand):
        return f"The {name} makes no meld and shows {opponent} a card, {so}."
    before, after = least_deadwood(hand), best_discards(hand | card.bit, card.bit)[0]
    if not after or before - after > FEW_POINTS:
        return ON_BALANCE
    gain = f"only cuts the deadwood from {before} to {after}" if after < before else "does not cut the deadwood"
    return f"The {name} can meld, but {gain}, {so}."


def _about_discarding(view: View, played: Card, best: Card, opponent: str) -> str:
    hand, name, other = view.hand_mask, spoken(played), spoken(best)
    left, could = least_deadwood(hand ^ played.bit), least_deadwood(hand ^ best.bit)
    lighter = f"Discarding the {other} leaves {could} deadwood, not {left}."
    if not loose_cards(hand) & played.bit and left > could:
        return f"The {name} was part of a meld. {lighter}"
    wants, partners = Turn(view).belief[WANTS], _partners(view, played)
    risk = wants[played.index] - wants[best.index] if partners else 0
    if risk > 0.15 and (collected := [card for card in view.opponent_holds if card in partners]):
        return f"The {name} fits {_listed(collected, 'and')} that {opponent} took. The {other} was safer."
    if risk > 0.15 and left - could < 5:
        return f"The {name} has {len(partners)} partners unseen, so {opponent} may well want it. The {other} was safer."
    outs = _outs(view, hand ^ best.bit)
    lost = [card for card in outs if not can_meld(card, hand ^ played.bit)]
    if lost and len(outs) > len(_outs(view, hand ^ played.bit)):
        return f"The {name} could still meld with {_listed(lost, 'or')}. The {other} had less to wait for."
    if could < left:
        return lighter
    return f"The {other} was safer, as {opponent} was less likely to want it." if risk > 0.05 else ON_BALANCE


def _likely_deadwood(view: View) -> int:
    """The opponent's, as the orca estimates it."""
    return round(Turn(view).threats[0] * 40)


def _partners(view: View, card: Card) -> set[Card]:
    """The cards that the opponent holds or may hold, of which two make a meld with this one."""
    pairs = combinations([*view.opponent_holds, *view.unseen], 2)
    return {each for pair in pairs if can_meld(card, mask_of(pair)) for each in pair}


def _outs(view: View, hand: int) -> list[Card]:
    """The unseen cards that would meld, and cut the deadwood. None if the opponent's draw would be the last."""
    unseen, deadwood = view.unseen if view.stock_count > DEAD_STOCK + 1 else [], least_deadwood(hand)
    return [
        card for card in cards_in(melding_with(hand)) if card in unseen and best_discards(hand | card.bit)[0] < deadwood
    ]


def _listed(cards: list[Card], last: str) -> str:
    *others, final = map(spoken, cards)
    return f"the {', '.join(others)} {last} {final}" if others else f"the {final}"


def _cards(count: int) -> str:
    return f"{count} unseen card{'s' * (count != 1)}"
