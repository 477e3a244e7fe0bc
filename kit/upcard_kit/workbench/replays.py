"""A match as one HTML file that needs no site and no network."""

import json
from html import escape
from pathlib import Path

from upcard_kit.arena.match_files import PlayedHand, PlayedMatch
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import Move
from upcard_kit.workbench.positions import FUNCTION, IMPORTS, rules_as_code

PAGE = Path(__file__).with_name("replay.html")


def page(match: PlayedMatch) -> str:
    data = {
        "names": match.names,
        "test": IMPORTS + FUNCTION,
        "rules": rules_as_code(match.rules),
        "target": match.rules.target,
        "hands": [_hand(match, hand) for hand in match.hands],
    }
    script = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    head, _, tail = PAGE.read_text(encoding="utf-8").partition("@MATCH@")
    return head.replace("@TITLE@", escape(" v ".join(match.names))) + script + tail


def _hand(match: PlayedMatch, played: PlayedHand) -> dict[str, object]:
    steps = []
    for hand in match.steps(played):
        got = hand.taken or hand.drawn
        steps.append(
            [hand.to_move, len(hand.stock), str(hand.pile[-1]) if hand.pile else "", str(got or ""), *_seats(hand)]
        )
    score = hand.score
    result = "Cancelled" if score.winner is None else f"{match.names[score.winner]} scores {score.points}"
    return {
        **{"game": played.game, "number": played.number, "scores": played.scores, "upcard": hand.upcard.text},
        "moves": [repr(Move(do, card)) for _, do, card in hand.history],
        "steps": steps,
        "result": result + (f" ({score.outcome}: {score.arithmetic})" if score.terms else ""),
    }


def _seats(hand: Hand) -> list[tuple[str, int]]:
    """Each seat's melds, lay-offs and deadwood as text, with what that deadwood counts."""
    seats = []
    for spread in map(hand.spread, (0, 1)):
        groups = [*spread.melds, [each.card for each in spread.lay_offs], sorted(spread.deadwood_cards)]
        seats.append(("/".join(" ".join(map(str, group)) for group in groups), spread.deadwood))
    return seats
