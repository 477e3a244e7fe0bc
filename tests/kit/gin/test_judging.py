"""The reference cases are generated data, each checked against a brute-force search and against OpenSpiel."""

import json
from pathlib import Path

import pytest

from upcard_kit.gin.judging import INPUT_ERRORS, judge
from upcard_kit.gin.rules import PRESETS

CASES = Path(__file__).with_name("cases")
ANSWERS = ("deadwood", "knocker_deadwood", "defender_deadwood", "outcome", "winner", "points")
CLASSIC = PRESETS["classic"]


def cases(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("name", "rules", "count"), [("deadwood", "classic", 2000), ("showdowns", "classic", 1000), ("hands", "eaai", 150)]
)
def test_every_reference_case_gets_its_answer(name, rules, count):
    assert len(cases(name)) == count
    for case in cases(name):
        expected = {key: case.pop(key) for key in ANSWERS if key in case}
        assert expected.items() <= judge(case, PRESETS[rules]).items(), case


def test_a_game_has_its_bonuses_only_once_it_is_over():
    hands = [{"knocker": 0, "knocker_deadwood": 8, "defender_deadwood": 20}, {"cancelled": True}]
    assert judge({"hands": hands}, PRESETS["modern"])["totals"] == [12, 0]
    hands.append({"knocker": 0, "big_gin": True, "defender_deadwood": 60})
    answer = judge({"hands": hands}, PRESETS["modern"])
    assert (answer["totals"], answer["winner"]) == ([103 * 2 + 100 + 50, 0], 0)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ([], "Expected an object"),
        ({"cards": ["AS", "as"]}, "AS is there twice"),
        ({"cards": ["1S"]}, "is not a card"),
        ({"cards": 7}, "must be a list of cards"),
        ({"hands": [{}]}, "Hand 1: Say who knocked"),
        ({"hands": [{"knocker": 0, "knocker_deadwood": 11, "defender_deadwood": 20}]}, "the limit is 10"),
        ({"hands": [{"knocker": 0, "knocker_deadwood": 0, "defender_deadwood": 80}] * 2}, "Hand 2: the game had ended"),
        ({**cases("showdowns")[0], "defender": cases("showdowns")[1]["defender"][:9]}, "must hold 10 cards"),
        ({**cases("hands")[0], "moves": cases("hands")[0]["moves"][:4]}, "before the hand is over"),
        ({**cases("hands")[0], "moves": [{"seat": 1, "do": "take"}]}, "Move 1: It is seat 0's turn"),
        ({**cases("hands")[0], "moves": [{"do": "draw", "card": "KD"}]}, "was 2C, not KD"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_with_its_cause(question, cause):
    with pytest.raises(INPUT_ERRORS, match=cause):
        judge(question, CLASSIC)
