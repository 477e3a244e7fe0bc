"""Sheets whose columns are in doubt, on the page and on the command line. The rows are made up."""

import io
import json
import shlex

import pytest
from django.core.management import CommandError, call_command

from games.models import Match
from sheets.reader.exceptions import SheetError
from sheets.reader.fields import FIELD_GROUPS, Field
from tests.sheets.importing import FINALS
from tests.sheets.test_hollywood_pad import NAMES, RUNNING
from tests.sheets.test_shapes import games, read
from tests.support.browser import scrolls_sideways, sign_in

NO_HEADINGS = "1,Una,Vic,,2026-01-13|2,Wyn,Xan,,2026-01-13|3,Vic,Wyn,,2026-01-20"
RATED = "town,display_name,list_name,before,after,change|Ayr,Una Lee,Lee U,1620,1644,24|Ayr,Vic Ash,Ash V,1588,1571,-17"
LIKELIEST = {
    NO_HEADINGS: "B=winner C=loser E=date",
    RATED: "B=name",
    "Who,Old,New,Up|Una Lee,1620,1644,24|Vic Ash,1588,1571,-17": "A=name",
    "Name,Rating,Points|Una,1620,4|Vic,1588,-1": "A=name",
    "Player 1,Player 2,Game|Una,Vic,1-0|Wyn,Una,0-1": "A=player_1 B=player_2 C=result",
    "Player 1,Player 2,Game|Una,Vic,104-7|Wyn,Una,9-100": "A=player_1 B=player_2 C=points",
    "Winner,Loser,Length|Una,Vic,3|Wyn,Una,5": "A=winner B=loser",
    "Date,Day,Winner,Loser|2026-01-02,Fri,Una,Vic": "A=date C=winner D=loser",
    "Player,Foe,Mine,Theirs|Una,Vic,104,3|Vic,Wyn,5,103": "A=player_1 B=player_2 C=score_1 D=score_2",
    "Una,104,Vic,3|Wyn,50,Xan,101": "A=player_1 B=score_1 C=player_2 D=score_2",
    "Una,Vic|Wyn,Una": "A=winner B=loser",
    "1,Una,Vic|1,Wyn,Xan": "A=result B=player_1 C=player_2",
    "Match,Player,Score,Won|1,Una,112,Y|1,Vic,47,N": "A=match B=player_1 C=score_1",
    "Who,Club,Old,New|Una,Ayr,1620,1644|Vic,Ayr,1588,1571": "A=name",
    "Game,Player,Score|1,Una,112|1,Vic,47": "A=game B=player_1 C=score_1",
    "Winner,Loser,Points,Type|Una,Vic,50,cup|Una,Vic,60,cup": "A=winner B=loser C=points",
}


@pytest.mark.parametrize(("text", "reading"), LIKELIEST.items())
def test_unclear_columns_are_asked_about_with_the_likeliest_reading_first(text, reading):
    with pytest.raises(SheetError) as error:
        read(text)
    assert next(iter(error.value.questions[0].choices)) == reading
    assert "another rummy game" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "Player A,Player B,A Score,B Score|Una,Vic,64,118",
        "Player,Opponent,Score|Una,Vic,L 118-64",
        "Player,Opponent,Result|Una,Vic,64–118 (L)",
        "Player,Opponent,Result,Score|Una,Vic,Lost,118-64",
        "Name,Opponent,Points,Opponent points,Won|Una,Vic,64,118,FALSE",
        "Level,Una,Vic,Minutes|-1,64,118,25",
    ],
)
def test_clear_columns_are_read_unasked(text):
    assert games(read(text)) == "Una 64 118 Vic: Vic"


def test_a_result_that_contradicts_the_scores_is_an_error():
    with pytest.raises(SheetError, match="Row 2: the winner is Una, who does not have the higher score"):
        read(f"{FINALS},Result|Una,Vic,64,118,W")


def test_columns_that_are_not_named_are_unused():
    sheet = read("Date,Winner,Loser,Points|2026-01-02,Una,Vic,5", columns={"b": "winner", "Loser": "loser"})
    assert games(sheet) == "Una 0 0 Vic: Una"
    assert "Not used: “Date” and “Points”." in sheet.notes


def test_a_first_row_that_may_be_a_game_is_not_dropped_as_headings():
    with pytest.raises(SheetError, match="Is that a row of headings"):
        read("Una,Vic|Wyn,Xan", columns={"A": "winner", "B": "loser"})


def test_the_page_offers_every_field():
    assert sorted(field for group in FIELD_GROUPS.values() for field in group) == sorted({*Field} - {Field.IGNORE})


def run(line):
    output = io.StringIO()
    call_command(*shlex.split(line)[1:], stdout=output)
    return output.getvalue()


@pytest.fixture
def refusal(db, tmp_path):
    def refuse(text, flags=""):
        (path := tmp_path / "Una's $cores.csv").write_text(text.replace("|", "\n"))
        with pytest.raises(CommandError) as error:
            run(f"upcard import_sheet {shlex.quote(str(path))} --league 'Our Club' {flags}")
        return str(error.value)

    return refuse


def offered(message):
    return [line.strip() for line in message.splitlines() if line.strip().startswith("upcard import_sheet")]


@pytest.mark.parametrize(
    "text",
    [
        *LIKELIEST,
        "Name|Sam|Sam",
        "Una|Vic",
        "Hand,Una,Vic|1,10,|2,30,",
        "White,Black,Result|Una,Vic,1-0|Vic,Una,0-1",
        "Knocker,Defender,Knocker deadwood,Defender deadwood,Points|Una,Vic,2,10,9",
    ],
)
def test_every_line_that_a_refusal_offers_works(refusal, text):
    lines = offered(refusal(text, "--dry-run"))
    assert lines
    for line in lines:
        assert "Would add" in run(line)


def test_an_offered_line_keeps_the_other_options(refusal):
    line, *_ = offered(refusal(NO_HEADINGS, "--event=-Cup --set target=150 --same 'Xan=Xan Ash' --json"))
    assert json.loads(run(line))["new_players"] == ["Una", "Vic", "Wyn", "Xan Ash"]
    match = Match.objects.first()
    assert match.fixture.event.name == "-Cup"
    assert match.fixture.event.league.name == "Our Club"
    assert match.rules.target == 150


def test_an_offered_line_answers_the_questions_that_would_follow(refusal):
    lines = offered(refusal("Date,Player 1,Player 2,Game|3/4,Una,Vic,1-0", "--dry-run --json"))
    assert len({json.loads(run(line))["games"][0]["date"] for line in lines}) == 4


def test_a_changed_sheet_is_offered_lines_that_work(refusal, tmp_path):
    text = f"Date,{FINALS}|2026-01-02,Una,Vic,104,7|2026-01-02,Wyn,Xan,100,1|2026-01-09,Una,Wyn,100,"
    (first := tmp_path / "first.csv").write_text(f"{text}2".replace("|", "\n"))
    run(f"upcard import_sheet {first} --league 'Our Club'")
    lines = offered(refusal(f"{text}20", "--dry-run --json"))
    assert len(lines) > 1
    for line in lines:
        assert len(json.loads(run(line))["games"]) == 3


def test_the_first_line_offered_is_the_likeliest_though_it_answers_more_questions(refusal, tmp_path):
    (first := tmp_path / "first.csv").write_text(f"{FINALS}\nUna,Vci,104,7")
    run(f"upcard import_sheet {first} --league 'Our Club'")
    run(offered(refusal(f"{FINALS}|Una,Vic,104,7|Una,Wyn,100,2"))[0])
    assert Match.objects.count() == 2


def test_a_wrong_answer_is_replaced_in_the_offered_lines(refusal):
    line, *_ = offered(refusal("Date,Winner,Loser|17 Nov,Una,Vic", "--year soon"))
    assert "Added 1 game" in run(line)


def test_naming_too_few_columns_offers_the_rest_by_their_headings(refusal):
    line, *_ = offered(refusal("Date,Winner,Loser,Much|2026-01-02,Una,Vic,5", "--column Much=points"))
    assert line.endswith("--column A=date --column B=winner --column C=loser --column D=points")


def test_a_reading_that_meets_a_bad_row_is_explained_and_not_offered(refusal):
    message = refusal("Player 1,Player 2,Game|Una,Vic,1-0|Una,Wyn,0-1|Vic,Vic,1-0")
    assert offered(message) == []
    assert "Row 4: Vic is on both sides" in message


def test_another_rummy_game_is_offered_no_reading(refusal):
    message = refusal("Una,Vic,Wyn,Winner|70,35,-45,Una|10,-15,60,Wyn")
    assert "another rummy game" in message
    assert offered(message) == []


@pytest.fixture
def paste(new_page, live_server, organiser, league):
    """Preview some cells on a phone with no JavaScript."""

    def send(text):
        page = new_page(java_script_enabled=False)
        sign_in(page, live_server.url, organiser)
        page.goto(f"{live_server.url}/leagues/{league.slug}/import/")
        page.fill("[name=cells]", text.replace("|", "\n"))
        press(page, "Preview it")
        return page

    return send


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def winners():
    return [str(match.fixture) for match in Match.objects.order_by("pk") if match.winner == 0]


@pytest.mark.slow
def test_a_meaning_is_chosen_over_each_column_of_the_first_rows(paste):
    page = paste(NO_HEADINGS)
    assert page.locator(".sheet-columns > div").nth(1).locator("> span").all_inner_texts() == ["Una", "Wyn", "Vic"]
    assert not scrolls_sideways(page)
    page.get_by_label("What column A holds").select_option("round")
    press(page, "Read it this way")
    press(page, "Import it")
    assert winners() == ["Una v Vic", "Wyn v Xan", "Vic v Wyn"]
    assert Match.objects.last().fixture.round.number == 3


@pytest.mark.slow
def test_another_reading_is_one_button(paste):
    page = paste(NO_HEADINGS)
    press(page, "column B as loser")
    press(page, "Import it")
    assert winners() == ["Vic v Una", "Xan v Wyn", "Wyn v Vic"]


@pytest.mark.slow
def test_a_recognised_sheet_is_still_read_when_one_column_is_changed(paste):
    page = paste(f"{NAMES},Cut|{RUNNING.replace('30|', '30,,,,,,2026-01-13|', 1)}")
    page.get_by_text("What each column holds").click()
    page.get_by_label("What column G").select_option("date")
    press(page, "Preview again")
    press(page, "Import it")
    assert Match.objects.get().hand_count == 8
    assert str(Match.objects.get().played_on) == "2026-01-13"
