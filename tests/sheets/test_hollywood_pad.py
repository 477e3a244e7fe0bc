import pytest

from games.models import Match
from sheets.reader.exceptions import SheetError
from tests.sheets.importing import marks, take
from tests.sheets.test_hollywood import hands
from tests.sheets.test_shapes import read

NAMES = "Una,Vic,Una,Vic,Una,Vic"
RUNNING = "30|,20|70,,40|105,,75,,35|,,,45|,,103,,63|,,,,,60|,,,,,102"
POINTS = "30|,20|40,,40|35,,35,,35|,,,45|,,28,,28|,,,,,60|,,,,,42"
FINALS = [(105, 20), (103, 45), (63, 102)]


@pytest.mark.parametrize("rows", [RUNNING, POINTS])
@pytest.mark.parametrize(
    "headings",
    [
        NAMES,
        f"Game 1,,Game 2,,Game 3,|{NAMES}",
        "Una 1,Vic 1,una 2,Vic 2,Una (3),Vic (3)",
        "Game 1 Una,Game 1 Vic,Game 2 Una,Game 2 Vic,Game 3 Una,Game 3 Vic",
    ],
)
def test_six_columns_are_read_as_one_list_of_hands(headings, rows):
    sheet = read(f"{headings}|{rows}|{rows}")
    assert (sheet.players, [game.totals for game in sheet.games]) == (["Una", "Vic"], FINALS * 2)


def test_a_name_keeps_its_last_letter_before_the_games_number():
    assert read("Greg1,Meg1,Greg G2,Meg G2,Greg_game3,Meg_game3|30|,20").players == ["Greg", "Meg"]


def test_it_is_the_same_match_as_its_list_of_hands(league):
    take(league, f"{NAMES}|{RUNNING}")
    assert (Match.objects.get().hand_count, marks(league, hands(), scoring="hollywood")) == (8, "known known known")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("30,20,40,45,35,60|70,,75,,63,102", "Row 2: these numbers are not one hand's"),
        ("30|,20|70", "Row 4: this hand is written in game 1, but Hollywood scores it in games 1 and 2"),
    ],
)
def test_a_pad_that_is_kept_another_way_is_refused_as_hollywood(rows, cause):
    with pytest.raises(SheetError, match=cause) as error:
        read(f"{NAMES}|{rows}")
    assert "final scores" in str(error.value)
