"""Why another move was better, in one sentence made of facts that the player could see."""

from upcard_kit.gin.cards import Card, cards_in
from upcard_kit.gin.drawing import spoken
from upcard_kit.gin.melds import best_discards, can_meld, least_deadwood, melding_with
from upcard_kit.gin.view import View
from upcard_kit.house.orca.options import Turn
from upcard_kit.house.orca.reading import WANTS
from upcard_kit.house.orca.shapes import loose_cards
from upcard_kit.review.decisions import Decision


def explain(view: View, decision: Decision, opponent: str) -> str:
    played, best = decision.played.card, decision.best.card
    if played is None or best is None:
        assert view.top_discard
        return _about_taking(view, view.top_discard, decision.kind == "taking", opponent)
    if decision.kind == "discard":
        return _about_discarding(view, played, best, opponent)
    kept = view.hand_mask ^ best.bit
    deadwood, theirs = least_deadwood(kept), round(Turn(view).threats[0] * 40)
    if decision.kind == "not knocking":
        if not deadwood:
            return f"Knocking with the {spoken(best)} was gin."
        return (
            f"A knock with the {spoken(best)} leaves {deadwood} deadwood, and {opponent} probably had about {theirs}."
        )
    gins = [card for card in _outs(view, kept) if best_discards(kept | card.bit)[0] == 0]
    if gins and theirs > deadwood + 3:
        return f"Playing on was worth more: {_listed(gins, 'or')} would give gin."
    if theirs <= deadwood + 6:
        return f"The knock risked an undercut, as {opponent} probably had only about {theirs} deadwood."
    return f"Playing on was worth more: {_cards(len(_outs(view, kept)))} could still improve the hand."


def _about_taking(view: View, card: Card, took: bool, opponent: str) -> str:
    name, hand = spoken(card), view.hand_mask
    melds = not loose_cards(hand | card.bit) & card.bit
    after = best_discards(hand | card.bit, card.bit)[0]
    if not took:
        what = "melds, and cuts" if melds else "cuts"
        if after < least_deadwood(hand):
            return f"The {name} {what} the deadwood from {least_deadwood(hand)} to {after}."
        return f"The {name} would have given the hand more ways to meld."
    instead = "passing" if view.phase == "offer" else "a draw"
    if melds:
        return f"The {name} melds, but leaves {after} deadwood and fewer ways to gin than {instead} might."
    return f"The {name} makes no meld and shows {opponent} a card, so {instead} was the better chance."


def _about_discarding(view: View, played: Card, best: Card, opponent: str) -> str:
    hand, name, other = view.hand_mask, spoken(played), spoken(best)
    left, could = least_deadwood(hand ^ played.bit), least_deadwood(hand ^ best.bit)
    if not loose_cards(hand) & played.bit and left > could:
        return f"The {name} was part of a meld. Discarding the {other} leaves {could} deadwood, not {left}."
    wants = Turn(view).belief[WANTS]
    if wants[played.index] > wants[best.index] + 0.15:
        if collected := [card for card in view.opponent_holds if card.rank == played.rank or _in_reach(card, played)]:
            return f"The {name} fits {_listed(collected, 'and')} that {opponent} took. The {other} was safer."
        return f"Few of the {name}'s partners have been seen, so {opponent} may well want it. The {other} was safer."
    lost = [card for card in _outs(view, hand ^ best.bit) if not can_meld(card, hand ^ played.bit)]
    if len(_outs(view, hand ^ best.bit)) > len(_outs(view, hand ^ played.bit)) and lost:
        return f"The {name} could still meld with {_listed(lost, 'or')}. The {other} had less to wait for."
    if could < left:
        return f"Discarding the {other} leaves {could} deadwood, not {left}."
    return f"The {name} had better chances of melding than the {other}."


def _in_reach(card: Card, other: Card) -> bool:
    return card.suit == other.suit and abs(card.rank - other.rank) <= 2


def _outs(view: View, hand: int) -> list[Card]:
    """The unseen cards that would meld, and cut the deadwood."""
    unseen, deadwood = view.unseen, least_deadwood(hand)
    return [
        card for card in cards_in(melding_with(hand)) if card in unseen and best_discards(hand | card.bit)[0] < deadwood
    ]


def _listed(cards: list[Card], last: str) -> str:
    *others, final = map(spoken, cards)
    return f"the {', '.join(others)} {last} {final}" if others else f"the {final}"


def _cards(count: int) -> str:
    return f"{count} unseen card{'s' * (count != 1)}"
