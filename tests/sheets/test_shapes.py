"""Sheets in the shapes that other programs and people give them. The rows are made up."""

import io
import zipfile

import openpyxl
import pytest

from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.sheet import read_sheet
from sheets.reader.workbook import read_workbook
from upcard_kit.gin.rules import Rules

FINALS = "Player 1,Player 2,Score 1,Score 2"


def read(data, **options):
    return read_sheet(data.replace("|", "\n").encode() if isinstance(data, str) else data, Rules(), Options(**options))


def games(sheet):
    return "; ".join(
        "{} {} {} {}: {}".format(game.first.players[0], *game.totals, game.first.players[1], game.winner_name)
        for game in sheet.games
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,una_score,vic_score,winner|1,113,40,Una|2,58,101,Vic", "Una 113 40 Vic: Una; Una 58 101 Vic: Vic"),
        ("#,Points (Una),Points (Vic)|1,113,40|2,58,101", "Una 113 40 Vic: Una; Una 58 101 Vic: Vic"),
        ("Date,UnaScore,VicScore|2026-01-02,113,0", "Una 113 0 Vic: Una"),
        ("Game,Una total,Vic total|1,113,40", "Una 113 40 Vic: Una"),
        ("Cut,Una,Vic,Remark|yes,60,,|,,12,|,45,,late", "Una 105 12 Vic: Una"),
        ("winner,score|Una,28|vic,12|Una,81|Vic,5", "Una 109 12 Vic: Una; Vic 5 0 Una: None"),
        ("Knocker,Knocker deadwood,Defender deadwood|Una,0,60|Vic,8,6", "Una 112 0 Vic: Una"),
        ("Winner,Score|Una,113-40|Vic,101-58", "Una 113 40 Vic: Una; Vic 101 58 Una: Vic"),
        ("2026-04-01,Una,Vic,0|2026-04-02,Wyn,Una,0.5", "Una 0 0 Vic: Vic; Wyn 0 0 Una: None"),
        ("Una;Vic;1-0|Wyn;Una;½-½", "Una 0 0 Vic: Una; Wyn 0 0 Una: None"),
        ("White,Black,Result|Una,Vic,L|Wyn,Una,Wyn", "Una 0 0 Vic: Vic; Wyn 0 0 Una: Wyn"),
        ("Player 1,Player 2,Winner|Una,Vic,Vic|Wyn,Una,draw|Vic,Wyn,", "Una 0 0 Vic: Vic; Wyn 0 0 Una: None"),
        ("Winner,Loser|Una,Vic|Wyn,Bye", "Una 0 0 Vic: Una"),
        (f"{FINALS}|Una,Vic,0,1|Wyn,Una,0.5,0.5", "Una 0 0 Vic: Vic; Wyn 0 0 Una: None"),
        (f"{FINALS},Winner|Una,Vic,104,7,Una|Wyn,Una,,,Una", "Una 104 7 Vic: Una; Wyn 0 0 Una: Una"),
        (
            f"{FINALS}|Una,Vic,104,7|Wyn,Una,100,-1|Vic,Wyn,DQ,",
            "Una 104 7 Vic: Una; Wyn 100 0 Una: Wyn; Vic 0 100 Wyn: Wyn",
        ),
        (f"{FINALS},Winner,Status|Una,Vic,,,Vic,Walkover", "Una 0 100 Vic: Vic"),
    ],
)
def test_a_list_of_games_is_read_whatever_its_shape(text, expected):
    assert games(read(text)) == expected


@pytest.mark.parametrize("row", ["BYE,BYE,,", "bye,Una,0,100", "Una,(Bye),,", "Una,,bye,", "Bye 1,Bye 2,0,0"])
def test_a_bye_is_never_a_member(row):
    sheet = read(f"{FINALS}|Una,Vic,104,7|{row}")
    assert (sheet.players, len(sheet.games)) == (["Una", "Vic"], 1)
    assert "row 3" in " ".join(sheet.notes)


@pytest.mark.parametrize("row", ["Una,Wyn,,,", "Una,Wyn,0,0,", "TBD,TBD,-,-,open", "Una,Wyn,40,12,in progress"])
def test_an_unplayed_game_is_left_out_and_named(row):
    sheet = read(f"{FINALS},State|Una,Vic,104,7,complete|{row}")
    assert (sheet.players, sheet.notes) == (["Una", "Vic"], ["Left out as unplayed: row 3."])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Winner,Points|Una,5|Vic,6|Wyn,7", "no column for the loser.*Una, Vic and Wyn"),
        ("Winner,Loser,Margin|Una,Vic,50", "not sure what is under “Margin”"),
        (f"{FINALS},State|Una,Vic,,,complete", "Row 2: the result is missing"),
        (f"{FINALS},Winner|Una,Vic,DQ,0,Una", "Una is the winner, but is also marked as forfeiting"),
        ("Player 1,Player 2,Winner,Result|Una,Vic,Una,0-1", "Row 2: the row contradicts itself"),
        *(
            (f"Game,Winner,Loser,Points|1,Una,Vic,50|{cell},Una,Vic,60", "Row 3: the game is .* an error or a formula")
            for cell in ("#REF!", "NaN", "nan", "#N/A", "#BEZUG!", "=A2")
        ),
        ("Rank,Name,Points,Played,Won|1,Una,4,2,2", "a table of standings"),
        ('{"games": []}', "not a list of rows"),
        ("Name,Email|Sam Lee,a@example.org|Una,|sam lee,b@example.org", r"Sam Lee \(rows 2 and 4\).*--namesakes"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(SheetError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("Timestamp,What's your full name?,Played before?|1/2/2026,Una Lee,Yes", {}, ["Una Lee"]),
        ("Email Address,Name as it should go on the card,Team name|u@example.org,Una Lee,Reds", {}, ["Una Lee"]),
        ("Name|Smith, John|Lee, Una|BYE", {}, ["Smith, John", "Lee, Una"]),
        ("Smith, John", {"header_row": "0"}, ["Smith, John"]),
        ("Name|1. Una|2. Nan", {}, ["Una", "Nan"]),
        ("Name|Sam|Sam (2)|sam", {"namesakes": "several"}, ["Sam", "Sam (2)", "Sam (3)"]),
        ("Name|Sam|sam", {"namesakes": "one"}, ["Sam"]),
    ],
)
def test_a_roster_gives_each_person_once(text, options, names):
    assert read(text, **options).players == names


@pytest.mark.parametrize(
    ("text", "rounds"),
    [
        (f"Round,{FINALS}|1,Una,Vic,104,7|,Wyn,Xan,104,7|2,Una,Wyn,104,7", [1, 1, 2]),
        (f"Round,{FINALS}|Semi,Una,Vic,104,7|Semi,Wyn,Xan,104,7|Final,Una,Wyn,104,7", [1, 1, 2]),
        ("Round,Winner,Loser,Points|1,Una,Vic,60|1,Una,Vic,60|2,Vic,Una,60|2,Vic,Una,60", [1, 2]),
        ("Round,Winner,Loser,Points|1,Una,Vic,60|2,Una,Vic,60", [None]),
        (f"Round,{FINALS}|1,Una,Vic,104,7|1,Una,Wyn,104,7", [None, None]),
    ],
)
def test_a_round_column_needs_no_event_column(text, rounds):
    sheet = read(text)
    assert [game.first.place.round for game in sheet.games] == rounds
    assert ("Not used: “Round”." in sheet.notes) == (None in rounds)


def test_nothing_goes_unused_without_a_note():
    rows = ["Una,Vic,104,7,close,7S"] * 600 + ["Una,Vic,104,7,,,late"]
    assert read("|".join(["Spring scores", f"{FINALS},Notes,Upcard", *rows, "# checked", "Total,,9,9"])).notes == [
        "Not used: “Notes”, “Upcard” and column G.",
        "Left out as totals: row 605.",
        "Left out as titles, remarks or repeated headings: rows 1 and 604.",
    ]


@pytest.mark.parametrize(("encoding", "name"), [("cp1250", "Zdeněk Łoś"), ("mac-roman", "Chloé"), ("cp1251", "Иван")])
def test_a_file_that_is_not_unicode_says_how_it_was_read_and_can_be_read_another_way(encoding, name):
    data = f"Name\nUna\n{name}".encode(encoding)
    assert "read as Western European (Windows), cp1252" in read(data).notes[-1]
    assert read(data, encoding=encoding).players == ["Una", name]


def test_bytes_that_are_not_western_are_asked_about_with_the_names_each_way():
    with pytest.raises(SheetError, match=r"--encoding cp1250 \(Central European \(Windows\): Šťastný\)"):
        read("Name\nŠťastný\n".encode("cp1250"))


def test_one_accent_far_down_a_long_file_decides_its_encoding():
    text = FINALS + "\nUna,Vic,104,7" * 16_000 + "\nZoë,Vic,104,7"
    assert [read(text.encode(encoding)).players[-1] for encoding in ("utf-8", "cp1252")] == ["Zoë", "Zoë"]


def workbook(rows, other_tab=False):
    """A workbook whose first tab has this XML for its rows."""
    book, made, data = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    if other_tab:
        book.create_sheet("Dues").append(["Una has paid"])
    book.save(made)
    with zipfile.ZipFile(made) as source, zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            part = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                part = f"{part.partition('<sheetData')[0]}<sheetData>{rows}</sheetData></worksheet>"
            archive.writestr(name, part)
    return data.getvalue()


def pad_with(cell):
    names = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("Hand", "Una", "Vic"))
    hands = ["<c/><c><v>12</v></c>", f"<c/>{cell}", "<c><v>105</v></c>"]
    return f"<row>{names}</row>" + "".join(f"<row><c><v>{n}</v></c>{hand}</row>" for n, hand in enumerate(hands, 1))


def test_a_formula_gives_its_saved_value_and_other_tabs_are_named():
    sheet = read(workbook(pad_with("<c><f>30+3</f><v>33</v></c>"), other_tab=True), pad="hands")
    assert (games(sheet), sheet.notes) == ("Una 105 45 Vic: Una", ["Only the tab “Sheet” is read, not “Dues”."])


def test_a_formula_with_no_saved_value_is_refused():
    with pytest.raises(SheetError, match="Row 3: Vic's score is a formula with no saved value"):
        read(workbook(pad_with("<c><f>30+3</f><v/></c>")))


@pytest.mark.parametrize(
    ("cell", "cells"),
    [('<c t="str"><f>""</f><v></v></c>', ("2",)), ("<c><f>30+3</f><v>0</v></c>", ("2", "", "#UNSAVED!"))],
)
def test_an_empty_result_is_a_saved_value_and_a_stand_in_zero_is_not(cell, cells):
    assert read_workbook(workbook(pad_with(cell)))[0]["Sheet"][2].cells == cells


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="str"><f>A1</f></c>', "#UNSAVED!"),
        ('<c><f t="array" ref="C3">SUM(A1:A2)</f><v>7</v></c>', "7"),
        ('<c t="inlineStr"><is><t>=1+1</t></is></c>', "=1+1"),
    ],
)
def test_each_kind_of_formula_is_told_from_text(cell, text):
    assert read_workbook(workbook(pad_with(cell)))[0]["Sheet"][2].cells == ("2", "", text)


@pytest.mark.parametrize("content", ["<v>1</v>", "<f>0+1</f><v>1</v>"])
def test_a_value_far_to_the_right_is_refused_with_its_row(content):
    with pytest.raises(SheetError, match="Row 9: a sheet can have at most 100 columns"):
        read_workbook(workbook(pad_with("<c/>") + f'<row r="9"><c r="ZZ9">{content}</c></row>'))


def test_empty_cells_far_to_the_right_are_ignored():
    far = "".join(f'<row r="{n}"><c r="ZZZ{n}"/></row>' for n in range(5, 20_005))
    assert games(read(workbook(pad_with("<c/>") + far))) == "Una 105 12 Vic: Una"


def test_a_small_workbook_with_a_million_cells_in_a_row_is_stopped():
    with pytest.raises(SheetError, match="Reading the file takes more than"):
        read(workbook(f"<row>{'<c><v>1</v></c>' * 1_000_000}</row>"))


def test_a_missing_score_in_a_list_of_games_is_named_and_not_taken_for_another_game():
    with pytest.raises(SheetError, match=r"^Row 2: the winner is Una, who does not have the higher score\.$"):
        read("una_score,vic_score,winner|,40,Una|58,101,Vic|106,72,Una")
