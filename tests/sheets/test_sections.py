"""Dates, weeks and rounds, in columns or on rows of their own, and Markdown tables. The rows are made up."""

import pytest

from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.sheet import read_sheet
from tests.sheets.importing import FINALS, take
from tests.sheets.test_shapes import games, read
from upcard_kit.gin.rules import Rules


def dates(sheet):
    return [str(game.first.date) for game in sheet.games]


@pytest.mark.parametrize(
    "written",
    [
        "{} November 2026,,,",
        "Tuesday, November {}, 2026",
        ",Tue {}th Nov 26",
        "Date:,{}/11/2026",
        "--- 2026-11-{} ---",
        "Club night {} Nov 2026",
        "Dienstag {}. November 2026",
        "# Week 1 (11/{}/2026)",
    ],
)
def test_a_date_on_its_own_row_dates_the_games_below(written):
    text = f"{FINALS}|{written.format(17)}|Una,Vic,104,7|Wyn,Xan,100,1|{written.format(24)}|Una,Wyn,101,2"
    assert dates(read(text)) == ["2026-11-17", "2026-11-17", "2026-11-24"]


def test_each_night_may_have_its_date_above_its_own_headings():
    text = "17 Nov 2026|Winner,Loser|Una,Vic||24 Nov 2026|Winner,Loser|Vic,Una"
    assert dates(read(text)) == ["2026-11-17", "2026-11-24"]


def test_a_date_row_may_have_a_remark_in_an_unused_column():
    assert dates(read(f"{FINALS},Notes|17 Nov 2026,,,,at the pub|Una,Vic,104,7,close")) == ["2026-11-17"]


def test_a_date_never_becomes_a_player():
    with pytest.raises(SheetError, match="Row 2: “17 Nov 2026” is a date, not a player"):
        read("Winner,Loser|17 Nov 2026,Club night|Una,Vic")


def test_a_date_row_on_a_pad_is_not_a_hand():
    sheet = read("Una,Vic|17 Nov 2026|104,|24 Nov 2026|,110")
    assert dates(sheet) == ["2026-11-17", "2026-11-24"]
    assert [len(game.hands) for game in sheet.games] == [1, 1]


def test_a_short_date_in_a_players_column_is_not_a_score():
    text = f"{FINALS}|17-11|Una,Vic,104,7|24.11.|Una,Vic,104,8"
    assert dates(read(text, year="2026")) == ["2026-11-17", "2026-11-24"]


def test_a_title_that_mentions_a_date_dates_nothing():
    assert dates(read(f"Printed 2026-12-01|{FINALS}|Una,Vic,104,7")) == ["None"]


def test_players_named_like_months_are_not_a_date():
    assert games(read("Winner,Points|May,60|June,12|May,45")) == "May 105 12 June: May"


def test_a_date_row_that_is_no_date_is_an_error():
    with pytest.raises(SheetError, match="Row 4: “31 November 2026” is not a date"):
        read(f"{FINALS}|17 November 2026|Una,Vic,104,7|31 November 2026|Una,Vic,104,8")


def test_date_rows_that_can_be_read_two_ways_are_asked_about():
    with pytest.raises(SheetError, match="Which day is “03/11/2026”"):
        read(f"{FINALS}|03/11/2026|Una,Vic,104,7")


@pytest.mark.parametrize(
    "text",
    [
        "Week,Winner,Loser|1,Una,Vic|1,Wyn,Xan|2,Una,Wyn",
        "Winner,Loser,Wk #|Una,Vic,W1|Wyn,Xan,|Una,Wyn,W2",
        "Winner,Loser|WEEK 1|Una,Vic|Wyn,Xan|Week two:|Una,Wyn",
        "Winner,Loser|1st week|Una,Vic|Wyn,Xan|Second week|Una,Wyn",
        "Wk. 1|Winner,Loser|Una,Vic|Wyn,Xan|Wk. 2|Winner,Loser|Una,Wyn",
    ],
)
def test_each_week_is_an_event(text):
    assert [game.first.place.event for game in read(text).games] == ["Week 1", "Week 1", "Week 2"]


def test_each_week_has_its_own_rounds(league):
    take(league, f"Week,Round,{FINALS}|1,1,Una,Vic,104,7|1,2,Una,Wyn,104,8|2,1,Vic,Wyn,104,9")
    events = league.current_season().events.order_by("name")
    assert [(event.name, event.rounds.count()) for event in events] == [("Week 1", 2), ("Week 2", 1)]


def test_an_event_that_the_user_names_takes_every_week():
    sheet = read("Week,Winner,Loser|1,Una,Vic|2,Una,Wyn", event="Spring")
    assert {game.first.place.event for game in sheet.games} == {"Spring"}


def test_a_week_with_no_date_does_not_take_the_last_weeks():
    assert dates(read("Winner,Loser|Week 1, 17 Nov 2026|Una,Vic|Week 2|Vic,Una")) == ["2026-11-17", "None"]


@pytest.mark.parametrize(
    "text",
    [
        f"{FINALS}|Round 1|Una,Vic,104,7|Round 2|Una,Wyn,104,8|Round 3|Vic,Wyn,104,9",
        f"Round,{FINALS}|1,Una,Vic,104,7|-1,Vic,Wyn,104,8|2,Una,Vic,104,9",
        f"Event,Round,{FINALS}|Cup,1,Una,Vic,104,7|Cup,-1,Vic,Wyn,104,8|Cup,Final,Una,Vic,104,9",
    ],
)
def test_rounds_are_numbered_however_they_are_labelled(text):
    assert [game.first.place.round for game in read(text).games] == [1, 2, 3]


def markdown(*lines):
    return read_sheet("\n".join(lines).encode(), Rules(), Options())


@pytest.mark.parametrize(
    "lines",
    [
        ["|Winner|Loser|Score|", "|:-:|:--|--:|", "|Una|Vic|104-7|"],
        ["Winner | Loser | Score", "--- | --- | ---", "Una | Vic | 104-7"],
        [
            "# Club",
            "Thanks, all.",
            "",
            "| Winner | Loser | Score |",
            "|-|-|-|",
            "| **Una** | [Vic](v.md) | 104-7 |",
            "Bye!",
        ],
        ["+---+---+", "| Winner | Loser | Score |", "+===+===+", "| Una | Vic | 104-7 |", "+---+---+"],
    ],
)
def test_a_markdown_table_is_read_without_its_rules_and_marks(lines):
    assert games(markdown(*lines)) == "Una 104 7 Vic: Una"


def test_markdown_headings_can_name_the_weeks():
    table = ["|Winner|Loser|", "|-|-|", "|Una|Vic|", ""]
    sheet = markdown("## Week 1", *table, "## Week 2", *table)
    assert [game.first.place.event for game in sheet.games] == ["Week 1", "Week 2"]


def test_a_second_markdown_table_of_something_else_is_an_error():
    with pytest.raises(SheetError, match="Row 5: a table with other headings begins here"):
        markdown("|Winner|Loser|", "|-|-|", "|Una|Vic|", "", "|Who|Town|", "|-|-|", "|Una|Eastmere|")
