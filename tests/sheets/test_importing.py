import io
import json
import re
import zipfile
from collections import Counter
from pathlib import Path
from random import Random

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from games.models import Match
from league.models import League
from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.sheet import read_sheet
from tests.league.confirming import go_on
from upcard_kit.gin.rules import Rules

SAMPLES = Path(__file__).with_name("samples")
DATES = ["2026-03-17"] * 4 + ["2026-03-24"] * 2
EXPECTED = [
    game | {"date": date}
    for game, date in zip(json.loads((SAMPLES / "expected.json").read_text())["games"], DATES, strict=True)
]
LAYOUTS = {"deadwood": EXPECTED, "points": EXPECTED, "finals": EXPECTED, "pad": [EXPECTED[0] | {"date": None}]}


def sample(name):
    return (SAMPLES / f"{name}.csv").read_text()


def comparable(games):
    return [(dict(zip(game["players"], game["totals"], strict=True)), game["winner"], game["date"]) for game in games]


def read(data, **options):
    games = read_sheet(data.encode() if isinstance(data, str) else data, Rules(), Options(**options)).games
    return comparable(
        {
            "players": game.first.players,
            "totals": game.totals,
            "winner": game.winner_name,
            "date": game.first.date and game.first.date.isoformat(),
        }
        for game in games
    )


def workbook(text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([float(cell) if cell.isdigit() else cell or None for cell in line.split(",")])
    book.save(file)
    return file.getvalue()


def each_line(change):
    return lambda text: "\n".join(",".join(change(line.split(","))) for line in text.splitlines())


SAVED = {
    "clean": str,
    "semicolons in cp1252": lambda text: text.replace(",", ";").encode("cp1252"),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "a title and empty rows": lambda text: "Our scores\n\n" + text.replace("\n", "\n\n"),
    "an empty column and spaces": each_line(lambda cells: ["", *(f" {cell} " for cell in cells)]),
    "a terminal's colour codes": each_line(lambda cells: [f"\x1b[1m{cell}\x1b[0m" for cell in cells]),
    "columns in reverse": each_line(reversed),
    "decimals": each_line(lambda cells: [f"{cell}.0" if cell.isdigit() else cell for cell in cells]),
    "one name in capitals": lambda text: text.replace("2026-03-17,Ann,Bj", "2026-03-17,ANN,Bj", 1),
    "dates in words": lambda text: text.replace("2026-03-17", "17 March 2026"),
    "dates with the day first": lambda text: re.sub(r"2026-03-(\d\d)", r"\1/03/26", text),
    "dates with the month first": lambda text: re.sub(r"2026-03-(\d\d)", r"3/\1/2026 7:30 PM", text),
    "dates as serial numbers": lambda text: text.replace("2026-03-17", "46098").replace("2026-03-24", "46105"),
    "a workbook": workbook,
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sheet_as_people_save_it_gives_the_same_games(layout, how):
    assert read(SAVED[how](sample(layout))) == comparable(LAYOUTS[layout])


@pytest.mark.parametrize(
    ("text", "option", "answer", "totals"),
    [
        ("Date,Player 1,Player 2,Score 1,Score 2\n03/04/2026,A,B,100,5", "dates", "dmy", {"A": 100, "B": 5}),
        ("Hand,Ann,Bob\n1,10,\n2,30,\n3,,20", "pad", "running", {"Ann": 30, "Bob": 20}),
        (
            "Knocker,Defender,Knocker deadwood,Defender deadwood,Points\nA,B,2,10,9",
            "trust",
            "deadwood",
            {"A": 8, "B": 0},
        ),
    ],
)
def test_what_is_truly_ambiguous_is_asked(text, option, answer, totals):
    with pytest.raises(SheetError, match=f"--{option} {answer}"):
        read(text)
    assert read(text, **{option: answer})[0][0] == totals


@pytest.mark.parametrize(
    ("written", "options", "dates"),
    [
        ("03/04/2026", {"dates": "dmy"}, "2026-04-03"),
        ("03/04/2026", {"dates": "mdy"}, "2026-03-04"),
        ("03/04/2026;25/04/2026", {}, "2026-04-03 2026-04-25"),
        ("15 Nov;20 Dec;10 Jan", {"year": "2025"}, "2025-11-15 2025-12-20 2026-01-10"),
        ("10 Jan;20 Dec;15 Nov", {"year": "2026"}, "2026-01-10 2025-12-20 2025-11-15"),
        ("10 Jan;20 Sep", {"year": "2026"}, "2026-01-10 2026-09-20"),
        ("20/12;;29/2;1/7;20/12", {"year": "2023"}, "2023-12-20 2023-12-20 2024-02-29 2024-07-01 2024-12-20"),
    ],
)
def test_dates_are_read_down_the_column(written, options, dates):
    text = "Date,Player 1,Player 2,Score 1,Score 2\n" + "".join(f"{date},A,B,100,5\n" for date in written.split(";"))
    assert [date for *_, date in read(text, **options)] == dates.split()


@pytest.mark.parametrize(
    "text",
    [
        "Night,Cut,Una,Vic,Wyn,Mood\n2026-05-01,no,5,-20,60,cross\n2026-05-01,yes,15,5,0,merry",
        "Hand,A,B,C\n1,5,,\n2,,6,\n3,,,7",
        "Hand,Ann,Bob\n1,-5,\n2,,10",
        "Hand,Ann,Bob\n1,15,20\n2,5,3",
    ],
)
def test_another_rummy_game_is_refused_as_that(text):
    with pytest.raises(SheetError, match="another rummy game"):
        read(text)


def test_a_workbook_that_unpacks_to_gigabytes_is_refused_unread():
    data = io.BytesIO(workbook(sample("finals")))
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = 3 * 2**30
    with pytest.raises(SheetError, match="MB"):
        read(data.getvalue())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_sheet_is_read_or_refused_and_both_happen_often(layout):
    dice, outcomes = Random(layout), Counter()
    for _ in range(100):
        text = sample(layout)
        for _ in range(dice.choice([1, 1, 2, 5])):
            place, noise = dice.randrange(len(text)), dice.choices(',;"\n-.e09x/\0é', k=dice.randint(0, 3))
            text = text[:place] + "".join(noise) + text[place + 1 :]
        try:
            games = read(text)
        except SheetError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert games, text
            assert all(min(totals.values()) >= 0 for totals, *_ in games), text
    assert outcomes["read"] >= 5
    assert outcomes["refused"] >= 5


def command(path, *flags):
    output = io.StringIO()
    call_command("import_sheet", str(path), "--league", "Club", "--json", *flags, stdout=output)
    return json.loads(output.getvalue())


def test_the_command_makes_the_league_and_adds_nothing_the_second_time(db):
    assert comparable(command(SAMPLES / "deadwood.csv", "--dry-run")["games"]) == comparable(EXPECTED)
    assert not League.objects.exists()
    assert [command(SAMPLES / f"{name}.csv")["new_games"] for name in ("deadwood", "deadwood", "finals")] == [6, 0, 0]


def test_every_bad_row_is_listed_and_nothing_is_imported(db, tmp_path):
    (tmp_path / "bad.csv").write_text(
        "Knocker,Defender,Knocker deadwood,Defender deadwood\nAnn,Bob,12,20\nAnn,Bob,1,9\nAnn,Ann,1,9"
    )
    with pytest.raises(
        CommandError, match=r"(?s)Row 2: Ann knocked with 12 deadwood.*limit is 10.*Row 4: Ann is on both"
    ):
        command(tmp_path / "bad.csv")
    assert not League.objects.exists()


def test_the_web_previews_maps_asks_merges_imports_and_undoes(client, organiser, league, players):
    client.force_login(organiser)
    text = "When,Player 1,Player 2,Score 1,Theirs\n03/04/2026,Ánn,Zed,100,5"
    preview = client.post(f"/leagues/{league.slug}/import/", {"file": SimpleUploadedFile("s.csv", text.encode())}).url
    assert "not sure what is under “Theirs”" in client.get(preview).text
    held = ["date", "player_1", "player_2", "score_1", "score_2"]
    answers = {f"column-{letter}": field for letter, field in zip("ABCDE", held, strict=True)}
    assert 'name="dates" value="dmy"' in client.post(preview, answers).text
    answers["dates"] = "dmy"
    assert "Ánn is Ann" in client.post(preview, answers).text
    assert not Match.objects.exists()
    client.post(preview, answers | {"same": "Ánn\tAnn", "go": ""})
    assert (str(Match.objects.get().fixture), Match.objects.get().played_on.month) == ("Ann v Zed", 4)
    go_on(client.get(f"/leagues/{league.slug}/imports/{league.sheet_imports.get().pk}/undo/"))
    assert (Match.objects.count(), league.players.count()) == (0, 4)


def test_a_pasted_roster_adds_its_new_names(client, organiser, league, players):
    client.force_login(organiser)
    preview = client.post(f"/leagues/{league.slug}/import/", {"cells": "First name\tSurname\nEve\tLee\nann\t"}).url
    client.post(preview, {"go": ""})
    assert [player.name for player in league.players.all()] == ["Ann", "Bob", "Cy", "Di", "Eve Lee"]
