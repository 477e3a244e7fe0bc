from upcard_kit.gin.judging import judge
from upcard_kit.gin.rules import PRESETS

CLASSIC = PRESETS["classic"]


def hand(points):
    """Positive for seat 0."""
    return {"winner": int(points < 0), "points": abs(points)} if points else {"cancelled": True}


def partnership(*deals):
    rules = CLASSIC.changed({"target": 125, "game_bonus": 100, "box_bonus": 25})
    answer = judge({"scoring": "partnership", "hands": [[*map(hand, deal)] for deal in deals]}, rules)
    return answer["totals"], answer["winner"]


def test_the_worked_example_of_a_partnership():
    assert partnership((12, -10), (40, 31), (50, -45), (30, 20)) == ([328, 0], 0)


def test_a_cancelled_table_counts_nothing_and_a_level_deal_earns_no_box():
    assert partnership((10, -10), (0, -7), (0, 0), (100, 25)) == ([250, 32], 0)
