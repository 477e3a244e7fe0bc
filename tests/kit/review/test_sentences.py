"""Every sentence of a review, over the decisions of real hands, is checked against its own numbers and the cards."""

import re
from itertools import combinations, permutations

import pytest

from upcard_kit.gin.cards import DECK, mask_of
from upcard_kit.gin.game import Game
from upcard_kit.gin.html import spoken
from upcard_kit.gin.melds import least_deadwood
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move
from upcard_kit.house.orca.options import Turn
from upcard_kit.review.decisions import MISTAKE, Decision, options
from upcard_kit.review.reasons import ON_BALANCE, explain

pytestmark = pytest.mark.slow

BY_NAME = {spoken(card): card for card in DECK}
CARD = r"(?:10|[2-9AJQK])[♠♥♦♣]"


def deadwood(cards):
    return least_deadwood(mask_of(cards))


def is_meld(*cards):
    return deadwood(cards) == 0


def melds(card, others):
    return any(is_meld(card, *pair) for pair in combinations(set(others) - {card}, 2))


class Facts:
    """What is true of a decision, worked out card by card."""

    def __init__(self, view, decision):
        self.view, self.hand, self.top = view, set(view.hand), view.top_discard
        self.played, self.best = decision.played.card, decision.best.card

    def without(self, card):
        return deadwood(self.hand - {card})

    def after_adding(self, card, hand):
        return min(deadwood(hand - {each} | {card}) for each in hand)

    def outs(self, hand):
        unseen = self.view.unseen
        return [card for card in unseen if melds(card, hand) and self.after_adding(card, hand) < deadwood(hand)]

    def best_takes(self):
        kept = [self.hand - {each} | {self.top} for each in self.hand]
        return [hand for hand in kept if deadwood(hand) == self.after_adding(self.top, self.hand)]

    def cuts(self, before, after):
        return deadwood(self.hand) == before > after == self.after_adding(self.top, self.hand)

    def partners(self):
        pairs = combinations([*self.view.unseen, *self.view.opponent_holds], 2)
        return {card for pair in pairs if is_meld(self.played, *pair) for card in pair}


# C stands for a card, L for a list of cards and N for a number. Each claim is given the facts, and then those values.
CLAIMS = {
    "Knocking with the C was gin.": lambda f, card: f.without(card) == 0,
    "A knock with the C leaves N deadwood, not N.": lambda f, card, could, left: (
        f.without(card) == could < left == f.without(f.played)
    ),
    "A knock with the C leaves N deadwood, and Bob probably had about N.": lambda f, card, could, theirs: (
        f.without(card) == could < theirs
    ),
    "A knock on N risked an undercut, as Bob probably had only about N deadwood.": lambda f, left, theirs: (
        theirs <= left == f.without(f.played) > 0
    ),
    "A knock on N stood to win little, as Bob probably had about N deadwood.": lambda f, left, theirs: (
        f.without(f.played) == left <= theirs <= left + 6
    ),
    "Playing on was worth more: the L would give gin.": lambda f, cards: all(
        card in f.view.unseen and f.after_adding(card, f.hand - {f.best}) == 0 for card in cards
    ),
    "Playing on was worth more: N unseen cards? could still improve the hand.": lambda f, count: (
        0 < count == len(f.outs(f.hand - {f.best}))
    ),
    "The C would have given gin.": lambda f, card: f.after_adding(card, f.hand) == 0,
    "The C cuts the deadwood from N to N.": lambda f, card, before, after: f.cuts(before, after),
    "The C melds, and cuts the deadwood from N to N.": lambda f, card, before, after: (
        f.cuts(before, after) and any(melds(card, hand) for hand in f.best_takes())
    ),
    "The C (?:melds, and )?cuts the deadwood from N to N, which allows a knock.": lambda f, card, before, after: (
        f.cuts(before, after) and after <= f.view.knock_limit < before
    ),
    "With the C, N unseen cards? would improve the hand, against N without it.": lambda f, card, outs, had: (
        max(len(f.outs(hand)) for hand in f.best_takes()) == outs > had == len(f.outs(f.hand))
    ),
    "The C makes no meld and shows Bob a card, so .*": lambda f, card: not melds(card, f.hand),
    "The C can meld, but only cuts the deadwood from N to N, so .*": lambda f, card, before, after: (
        melds(card, f.hand) and f.cuts(before, after) and before - after <= 6
    ),
    "The C can meld, but does not cut the deadwood, so .*": lambda f, card: (
        melds(card, f.hand) and f.after_adding(card, f.hand) >= deadwood(f.hand)
    ),
    "The C was part of a meld. Discarding the C leaves N deadwood, not N.": lambda f, card, other, could, left: (
        melds(card, f.hand) and f.without(other) == could < left == f.without(card)
    ),
    "Discarding the C leaves N deadwood, not N.": lambda f, other, could, left: (
        f.without(other) == could < left == f.without(f.played)
    ),
    "The C fits the L that Bob took. The C was safer.": lambda f, card, took, other: (
        set(took) <= f.partners() & set(f.view.opponent_holds)
    ),
    "The C has N partners unseen, so Bob may well want it. The C was safer.": lambda f, card, count, other: (
        count == len(f.partners() & set(f.view.unseen)) >= 2
    ),
    "The C could still meld with the L. The C had less to wait for.": lambda f, card, wanted, other: (
        all(any(is_meld(card, each, held) for held in f.hand - {card, other}) for each in wanted)
        and len(f.outs(f.hand - {other})) > len(f.outs(f.hand - {card}))
    ),
    "The C was safer, as Bob was less likely to want it.": lambda f, other: other == f.best and f.partners(),
}
PLACES = {
    "C": (CARD, BY_NAME.get),
    "L": (rf"{CARD}(?:(?:,| or| and) {CARD})*", lambda text: [BY_NAME[name] for name in re.findall(CARD, text)]),
    "N": (r"\d+", int),
}


def read(sentence):
    """The claim that a sentence makes, and its values."""
    for claim in CLAIMS:
        if found := re.fullmatch(re.sub(r"\b[CLN]\b", lambda place: f"({PLACES[place[0]][0]})", claim), sentence):
            places = re.findall(r"\b[CLN]\b", claim)
            return claim, [PLACES[place][1](text) for place, text in zip(places, found.groups(), strict=True)]
    raise AssertionError(f"Nothing checks this sentence: {sentence}")


def views(hands):
    """The patient bot holds out for gin, so there are many chances to knock."""
    presets = list(PRESETS.values())
    for number in range(hands):
        hand = Game(presets[number % len(presets)], Seed(number.to_bytes(32))).hand
        while not hand.over:
            if hand.phase != "stock":
                yield hand.view(hand.to_move, (0, 0))
            hand.play(next_move("patient", hand))


@pytest.fixture(scope="module")
def sentences():
    """Both ways round, since the sentence must hold whichever move the evaluator prefers."""
    found = {claim: [] for claim in CLAIMS}
    for view in views(24):
        for played, best in permutations([option.move for option in options(Turn(view))[:4]], 2):
            decision = Decision(played, best, MISTAKE, 0.5)
            if (sentence := explain(view, decision, "Bob")) != ON_BALANCE:
                claim, values = read(sentence)
                found[claim].append((sentence, Facts(view, decision), values))
    return found


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_sentence_agrees_with_its_numbers_and_the_cards(sentences, claim):
    assert sentences[claim]
    for sentence, facts, values in sentences[claim]:
        assert CLAIMS[claim](facts, *values), f"{sentence} The hand was {sorted(facts.hand)}."
