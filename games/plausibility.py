"""Say when the final scores on a paper card are unlikely under a match's rules."""

from games.lengths import Length
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import MAX_DEADWOOD

_SMALL_HAND = 8
"""A player's winning hands seldom average fewer points, which bounds the boxes that they can plausibly have."""


def doubt(totals: tuple[int, int], rules: Rules, length: Length) -> str:
    """Say why these look wrong as the final scores of a completed game, or return an empty string."""
    low, high = sorted(totals)
    if not high:
        return "0–0 would be a draw, with points for both. If it was not played, void it or record a forfeit."
    best_hand = _best_hand(rules) * (2 if length.partners else 1)
    least_hand = rules.gin_bonus if rules.knock_limit == 0 and not length.partners else 1
    if length.hand_limit:
        return _doubt_of_hands(low, high, length.hand_limit, least_hand, best_hand)
    return _doubt_of_winner(low, high, rules, best_hand) or _doubt_of_loser(low, high, rules, least_hand)


def _doubt_of_hands(low: int, high: int, hands: int, least_hand: int, best_hand: int) -> str:
    if hands == 1 and low:
        return "Only one player scores in a hand."
    if low + high > (most := best_hand * (hands + 1) // 2):
        return f"{'One hand' if hands == 1 else f'{hands} hands'} would hardly make more than {most}. Is a digit wrong?"
    return f"Under these rules a hand is worth at least {least_hand}." if (low or high) < least_hand else ""


def _doubt_of_winner(low: int, high: int, rules: Rules, best_hand: int) -> str:
    if high < rules.target:
        return f"Nobody has reached {rules.target}. Was the game stopped on time?"
    if high < (least := _with_bonuses(rules.target, rules.box_bonus, rules, shutout=not low)):
        return f"With the bonuses at the end, a winner has at least {least}. Were they left out?"
    points = rules.target - 1 + best_hand
    if high > (most := _with_bonuses(points, _most_for_boxes(rules), rules, shutout=not low)):
        return f"Under these rules a winner would hardly have more than {most}. Is a digit wrong?"
    return ""


def _doubt_of_loser(low: int, high: int, rules: Rules, least_hand: int) -> str:
    if low >= rules.target and not rules.box_bonus:
        return f"Both have reached {rules.target}, but the game ends when one does."
    if low > (most := rules.target - 1 + _most_for_boxes(rules)):
        return f"Under these rules a loser would hardly have more than {most}. Is a digit wrong?"
    if 0 < low < (least := least_hand + rules.box_bonus):
        return f"With its bonuses, one hand is worth at least {least}. Were they left out?"
    return "A game that is played to its end is not drawn." if low == high else ""


def _best_hand(rules: Rules) -> int:
    bonus = max(rules.gin_bonus, rules.big_gin_bonus or 0, rules.undercut_bonus)
    return (bonus + MAX_DEADWOOD) * (2 if rules.spade_doubles else 1)


def _most_for_boxes(rules: Rules) -> int:
    """Take the best of a game won by small knocks, by gins and by undercuts."""
    kinds = [(0, 0), (rules.gin_bonus, rules.gin_boxes), (rules.undercut_bonus, rules.undercut_boxes)]
    return rules.box_bonus * max((rules.target // max(bonus, _SMALL_HAND) + 1) * (1 + extra) for bonus, extra in kinds)


def _with_bonuses(points: int, for_boxes: int, rules: Rules, *, shutout: bool) -> int:
    total = points + rules.game_bonus + for_boxes
    doubled = {"hand_points": points, "game_bonus": rules.game_bonus, "total": total, None: 0}
    return total + doubled[rules.shutout if shutout else None]
