from random import Random

import pytest

from games.lengths import Length
from games.plausibility import doubt
from upcard_kit.gin.cards import Card
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.scoring import HandFacts, score_game

LENGTHS = [Length(), Length("hollywood"), Length("hands", 10), Length(partners=True)]


@pytest.mark.parametrize("length", LENGTHS, ids=str)
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("totals", [(45, 2750), (2750, 0), (1450, 1275)])
def test_a_doubled_digit_is_questioned_under_every_preset(preset, length, totals):
    assert doubt(totals, PRESETS[preset], length)


@pytest.mark.parametrize(
    ("preset", "length", "totals", "question"),
    [
        ("classic", Length(), (45, 275), "hardly have more than 222"),
        ("modern", Length(), (450, 460), "a loser would hardly have"),
        ("modern", Length(), (10, 275), "at least 26"),
        ("modern", Length(), (0, 250), "a winner has at least 325"),
        ("straight", Length(), (12, 110), "at least 25"),
        ("classic", Length("hands", 1), (12, 30), "Only one player scores"),
    ],
)
def test_the_question_names_the_rule(preset, length, totals, question):
    assert question in doubt(totals, PRESETS[preset], length)


@pytest.mark.parametrize("preset", PRESETS)
def test_games_of_ordinary_hands_are_not_questioned(preset):
    luck, rules = Random(1), PRESETS[preset]

    def hands():
        while True:
            upcard = Card.parse(luck.choice(["TS", "KH", "9D"]))
            knock = luck.randint(0, rules.limit_for(upcard))
            yield HandFacts(luck.randrange(2), knock, luck.randint(1, 45), upcard=upcard)

    finals = {score_game(hands(), rules).totals for _ in range(500)}
    assert [totals for totals in finals if totals[0] != totals[1] and doubt(totals, rules, Length())] == []
