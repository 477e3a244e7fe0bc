"""Rules and hands in plain words."""

from collections.abc import Iterator, Sequence

from games.lengths import Length
from games.models import Match
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, Outcome, score_hand

_HOLLYWOOD = [
    "Three games are scored at once, from one list of hands.",
    "Your first win scores in game 1, your second in games 1 and 2, and each later one in all three.",
    "A game closes at the target, with its own bonuses, and takes no more points.",
    "A win always scores in the first game that is still open, and your next win reaches one game further.",
    "The match ends when all three have closed, and goes to whoever has won more of them.",
]
_PARTNERS = [
    "Two pairs play one game at two tables, A and B.",
    "The first pair stay in their seats, and the second change tables after each deal.",
    "When both tables have finished a deal, its two results are netted.",
    "The pair who are ahead score the net, and one box.",
    "A cancelled hand counts 0 and is not dealt again. A net of 0 scores nothing.",
]


def rules_in_words(rules: Rules) -> dict[str, list[str]]:
    return {
        "The deal": list(_deal(rules)),
        "Knocking": list(_knocking(rules)),
        "Scoring a hand": list(_scoring(rules)),
        "The game": list(_game(rules)),
    }


def variants_in_words(lengths: Sequence[Length]) -> dict[str, list[str]]:
    """Describe Hollywood and partners, each only if one of these lengths uses it."""
    hollywood = {"Hollywood": _HOLLYWOOD} if any(length.hollywood for length in lengths) else {}
    return hollywood | ({"Partners": _PARTNERS} if any(length.partners for length in lengths) else {})


def _deal(rules: Rules) -> Iterator[str]:
    yield "Each player gets ten cards, and one upcard starts the discard pile. The non-dealer moves first."
    if rules.opening == "offer":
        yield "The upcard is offered to the non-dealer, then to the dealer. If both pass, the non-dealer draws."
    yield "On your turn, take the top discard or draw from the stock, then discard. Not the card that you just took."
    yield "A meld is three or four of a rank, or a run of three or more in a suit. The ace is low."
    yield "Cards in no meld are deadwood: an ace counts 1, a picture card 10, and the rest their number."


def _knocking(rules: Rules) -> Iterator[str]:
    if rules.knock_limit == "upcard":
        yield "You may knock when your deadwood is no more than the value of the first upcard."
    elif rules.knock_limit:
        yield f"You may knock when your deadwood is {rules.knock_limit} or less."
    else:
        yield "You may go out only with gin."
    if rules.ace_gin_only:
        yield "When the first upcard is an ace, you may go out only with gin."
    yield "No deadwood at all is gin. The defender may lay cards off on the knocker's melds, but not after gin."
    yield "If nobody knocks before the stock is down to two cards, the hand is cancelled and is dealt again."


def _scoring(rules: Rules) -> Iterator[str]:
    yield f"Gin scores {rules.gin_bonus} plus all the defender's deadwood."
    if rules.big_gin_bonus is not None:
        yield f"Big gin, with all eleven cards melded, scores {rules.big_gin_bonus} plus the defender's deadwood."
    if rules.knock_limit:
        yield "A knock scores the difference between the two deadwoods."
        same = " or the same" if rules.tie == "undercut" else ""
        yield f"A defender with less deadwood{same} undercuts, and scores {rules.undercut_bonus} plus the difference."
        if not same:
            yield "If the deadwoods are equal, nobody scores."
    if rules.spade_doubles:
        yield "When the first upcard is a spade, the hand scores double."


def _game(rules: Rules) -> Iterator[str]:
    yield {
        "alternate": "The deal alternates.",
        "winner": "Whoever wins a hand deals the next.",
        "loser": "Whoever loses a hand deals the next.",
    }[rules.next_dealer]
    yield f"The first to reach {rules.target} wins the game."
    if rules.game_bonus:
        yield f"The winner adds a game bonus of {rules.game_bonus}."
    if rules.box_bonus:
        yield f"Both players then add {rules.box_bonus} for each box: a hand that they won."
        for boxes, what in ((rules.gin_boxes, "Gin"), (rules.undercut_boxes, "An undercut")):
            if boxes:
                yield f"{what} earns {boxes} extra {'box' if boxes == 1 else 'boxes'}."
    if rules.shutout:
        doubled = {"hand_points": "hand points are", "game_bonus": "game bonus is", "total": "whole total is"}
        yield f"If the loser scored nothing, the winner's {doubled[rules.shutout]} doubled."


def hand_in_words(facts: HandFacts, rules: Rules, names: Sequence[object]) -> str:
    """Describe a hand's score, as in "Ann scores 14 (knock: 18 − 4)"."""
    score = score_hand(facts, rules)
    if score.winner is None:
        return "Cancelled: nobody scores"
    how = "" if score.outcome is Outcome.POINTS else f" ({'big ' * facts.big_gin}{score.outcome}: {score.arithmetic})"
    return f"{names[score.winner]} scores {score.points}{how}"


def end_bonuses(rules: Rules) -> list[str]:
    """List the bonuses that these rules add when a game ends."""
    bonuses = [
        (rules.game_bonus, f"{rules.game_bonus} for the game"),
        (rules.box_bonus, f"{rules.box_bonus} for each box"),
        (rules.shutout, "a shutout's doubling"),
    ]
    return [words for applies, words in bonuses if applies]


def what_to_write(match: Match) -> str:
    """Tell players which bonuses belong in the final score on a paper card."""
    if match.length.hand_limit or not (bonuses := end_bonuses(match.rules)):
        return "A final score is the hands added up, gin and undercut bonuses included. Nothing is added at the end."
    return f"A final score includes all bonuses: those of the hands, then {', '.join(bonuses)}."
