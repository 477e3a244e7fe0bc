"""Final scores that a game under its rules cannot reach, and how a paper card is to be added up."""

from games.models import Match
from upcard_kit.gin.rules import Rules


def end_bonuses(rules: Rules) -> list[str]:
    bonuses = [
        (rules.game_bonus, f"{rules.game_bonus} for the game"),
        (rules.box_bonus, f"{rules.box_bonus} for each box"),
        (rules.shutout, "a shutout's doubling"),
    ]
    return [words for applies, words in bonuses if applies]


def what_to_write(match: Match) -> str:
    if match.length.hand_limit or not (bonuses := end_bonuses(match.rules)):
        return "A final score is the hands added up, gin and undercut bonuses included. Nothing is added at the end."
    return f"A final score includes all bonuses: those of the hands, then {', '.join(bonuses)}."


def doubt(match: Match, totals: tuple[int, int]) -> str:
    """Why these may not be the final scores of a game that was played to its end, or nothing."""
    rules, (low, high) = match.rules, sorted(totals)
    if not high:
        return "0–0 would be a draw, with points for both. If it was not played, void it or record a forfeit."
    if match.length.hand_limit:
        return ""
    if high < rules.target:
        return f"Nobody has reached {rules.target}. Was the game stopped on time?"
    if high < (least := rules.target + rules.game_bonus + rules.box_bonus):
        return f"With the bonuses at the end, a winner has at least {least}. Were they left out?"
    if low >= rules.target and not rules.box_bonus:
        return f"Both have reached {rules.target}, but the game ends when one does."
    return "A game that is played to its end is not drawn." if low == high else ""
