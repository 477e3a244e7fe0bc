"""Sheets that list a game once for each of its players. The rows are made up."""

from random import Random

import pytest

from sheets.reader.exceptions import SheetError
from tests.sheets.importing import FINALS
from tests.sheets.test_shapes import games, read

OWN = "Player,Opponent,Score,Opp score"
TWO_GAMES = "Una 112 47 Vic: Una; Wyn 3 100 Una: Una"


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}|Una,Vic,112,47|Vic,Una,47,112|Wyn,Una,3,100|Una,Wyn,100,3",
        f"{FINALS}|Una,Vic,112,47|Wyn,Una,3,100|Una,Wyn,100,3|VIC,Una,47,112",
        f"Game,{OWN}|1,Una,Vic,112,47|1,Wyn,Una,3,100|2,Una,Wyn,100,3|1,Vic,Una,47,112",
        f"Round,{OWN}|1,Una,Vic,112,47|,Vic,Una,47,112|2,Wyn,Una,3,100|,Una,Wyn,100,3",
        "Name,Vs,For,Against|Una,Vic,112,47|Vic,Una,47,112|Wyn,Una,3,100|Una,Wyn,100,3",
        "Player,Opponent,Result|Una,Vic,W 112-47|Vic,Una,L 112-47|Wyn,Una,L 3-100|Una,Wyn,W 100-3",
    ],
)
def test_a_game_listed_from_both_sides_counts_once(text):
    assert games(read(text)) == TWO_GAMES


def test_a_long_list_in_any_order_gives_each_game_once_even_where_a_score_repeats():
    dice = Random(1)
    played = [(*dice.sample(["Una", "Vic", "Wyn"], 2), dice.randint(100, 104), dice.randint(0, 4)) for _ in range(320)]
    rows = [row for a, b, won, lost in played for row in (f"{a},{b},{won},{lost}", f"{b},{a},{lost},{won}")]
    dice.shuffle(rows)
    found = [sorted(zip(game.first.players, game.totals, strict=True)) for game in read("|".join([OWN, *rows])).games]
    assert sorted(found) == sorted(sorted([(a, won), (b, lost)]) for a, b, won, lost in played)


def test_the_rows_that_are_left_out_are_named():
    assert read(f"{OWN}|Una,Vic,112,47|Vic,Una,47,112").notes == [
        "Each game is listed from both sides, and counts once. Left out: row 3."
    ]


def test_wins_and_losses_with_no_scores_count_once():
    assert games(read("Player,Opponent,W/L|Una,Vic,L|Vic,Una,W")) == "Una 0 0 Vic: Vic"


def test_a_bye_listed_from_both_sides_counts_once():
    sheet = read(f"Round,{OWN}|1,Una,Vic,112,47|1,Vic,Una,47,112|1,Wyn,Bye,,|1,Bye,Wyn,,")
    assert [match.first.players for match in sheet.matches] == [("Una", "Vic"), ("Wyn",)]


@pytest.mark.parametrize(
    ("text", "once", "each"),
    [
        (f"{OWN}|Una,Vic,112,47|Vic,Una,47,112|Una,Guest,100,3", 2, 3),
        ("White,Black,Result|Una,Vic,1-0|Vic,Una,0-1", 1, 2),
        (f"{FINALS}|Una,Vic,112,47|Una,Vic,112,47|Una,Wyn,100,3|Una,Wyn,100,3", 2, 4),
    ],
)
def test_rows_that_may_be_one_game_are_asked_about(text, once, each):
    with pytest.raises(SheetError, match="Rows 2 and 3 have the same players and result"):
        read(text)
    assert len(read(text, sides="both").games) == once
    assert len(read(text, sides="one").games) == each


def test_the_same_score_on_another_date_is_another_game():
    assert len(read(f"Date,{OWN}|2026-01-02,Una,Vic,112,47|2026-01-09,Vic,Una,47,112").games) == 2


def test_one_score_that_repeats_in_a_long_list_is_counted_and_named():
    sheet = read("|".join([FINALS, "Vic,Una,0,100", *(f"Una,Vic,100,{lost}" for lost in range(20))]))
    assert len(sheet.games) == 21
    assert "Rows 2 and 3 have the same players and result, and are counted as two games." in sheet.notes


@pytest.mark.parametrize("row", ["Una,Wyn,100,8", "Una,Wyn,100,3,2026-01-09"])
def test_two_sides_that_disagree_are_an_error(row):
    with pytest.raises(SheetError, match="Row 5: this is the other side of row 4, between Wyn and Una"):
        read(f"{OWN},Date|Una,Vic,112,47,2026-01-02|Vic,Una,47,112|Wyn,Una,3,100|{row}", sides="both")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Player,Opp,Score|Una,Vic,112|Wyn,Una,3|Una,Wyn,100|Vic,Una,47", ["player_1", "player_2", "score_1"]),
        ("Game,Player,Score|1,Una,112|,Vic,47|2,Wyn,3|,Una,100", ["game", "player_1", "score_1"]),
    ],
)
def test_rows_with_one_players_score_are_joined(text, columns):
    assert games(read(text, columns=dict(zip("ABC", columns, strict=True)))) == TWO_GAMES


def test_a_score_with_no_other_side_is_an_error():
    with pytest.raises(SheetError, match="Row 4: this gives one player's score"):
        read("Game,Player,Score|1,Una,112|1,Vic,47|1,Wyn,3", columns={"A": "game", "B": "player_1", "C": "score_1"})


def test_each_players_own_score_beside_the_winner_is_not_taken_for_a_hand():
    with pytest.raises(SheetError) as error:
        read("Player,Opponent,Score,Winner|Una,Vic,112,Una|Vic,Una,47,Una")
    assert next(iter(error.value.questions[0].choices)) == "A=player_1 B=player_2 C=score_1 D=winner"
