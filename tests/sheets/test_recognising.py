"""A sheet held against what the league has: nothing counted twice, and nothing dropped unmarked."""

import datetime

import pytest

from games.models import Match
from league import events, leagues
from league.models import Event, Fixture
from league.results import writes
from league.standings import tables
from sheets.importer.fingerprints import fingerprints
from sheets.importer.undo import undo_import
from sheets.models import ImportedFixture
from sheets.reader.exceptions import SheetError
from tests.sheets.importing import FINALS, marks, preview, take

UNDATED = f"{FINALS}|Una,Vic,104,7|Wyn,Xan,12,110|Una,Wyn,101,99"
DATED = f"Date,{FINALS}|2026-03-17,Una,Vic,104,7|2026-03-17,Wyn,Xan,12,110|2026-03-24,Una,Wyn,101,99"
HANDS = "Winner,Loser,Points|Una,Vic,40|Vic,Una,7|Una,Vic,70"
ROUNDS = f"Round,{FINALS}|1,Una,Vic,104,7|1,Wyn,Bye,,|2,Una,Wyn,101,99"


def as_first_released(league, text, **options):
    """Give the league's only import the fingerprints that the first two releases stored."""
    for link, match in zip(
        ImportedFixture.objects.order_by("pk"), preview(league, text, **options).sheet.matches, strict=True
    ):
        link.fingerprint = fingerprints(match, match.first.date)[1]
        link.save()


def dates():
    return [str(date) for date in Match.objects.order_by("pk").values_list("played_on", flat=True)]


@pytest.mark.parametrize("text", [UNDATED, HANDS, ROUNDS, f"{FINALS}|Una,Vic,104,7", "Winner,Loser|Una,Vic|Vic,Una"])
def test_an_undated_sheet_is_known_though_a_date_was_typed_the_first_time(league, text):
    take(league, text, date="2026-03-17")
    assert [take(league, text).summary, take(league, text, date="2026-03-17").summary] == ["", ""]
    assert set(dates()) == {"2026-03-17"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (UNDATED, f"{UNDATED}|Una,Vic,104,7", "known known known new"),
        (UNDATED, f"{FINALS}|Vic,Xan,100,3|Vic,Una,7,104", "new unsure"),
        (UNDATED, UNDATED.replace("12,110", "21,110"), "known changed known"),
        (UNDATED, DATED, "unsure unsure unsure"),
        (DATED, DATED.replace("03-24", "03-25"), "known known changed"),
        (DATED, f"Date,{FINALS}|2026-03-31,Una,Vic,104,7|2026-03-31,Vic,Xan,100,3", "new new"),
        (DATED, f"{DATED}|2026-03-31,Una,Vic,104,7", "known known known new"),
        (HANDS.rpartition("|")[0], HANDS, "changed"),
        (
            "Date,Winner,Loser|2026-03-17,Una,Vic|,Wyn,Xan",
            "Date,Winner,Loser|2026-03-17,Vic,Una|,Wyn,Xan",
            "changed known",
        ),
        ("Date,Winner,Loser|2026-03-17,Una,Vic|,Wyn,Xan", "Date,Winner,Loser|2026-03-24,Una,Vic|,Xan,Wyn", "new new"),
    ],
)
def test_each_game_is_marked(league, first, second, expected):
    take(league, first)
    assert marks(league, second) == expected


@pytest.mark.parametrize(
    ("answer", "added"), [("known", ["2026-03-24"]), ("redate", ["2026-03-25"]), ("add", ["2026-03-24", "2026-03-25"])]
)
def test_a_corrected_date_is_asked_about_and_the_answer_can_be_undone(league, answer, added):
    take(league, DATED)
    corrected = DATED.replace("03-24", "03-25")
    with pytest.raises(SheetError, match="Since this sheet was last imported, row 4 has changed"):
        take(league, corrected)
    take(league, corrected, repeats=answer)
    assert dates()[2:] == added
    if answer != "known":
        assert not take(league, corrected).summary
        undo_import(league.sheet_imports.first(), by=None)
        assert dates()[2:] == ["2026-03-24"]


def test_a_second_weeks_same_score_is_added_once_when_the_organiser_says_so(league):
    second = f"{FINALS}|Vic,Xan,100,3|Una,Vic,104,7"
    take(league, UNDATED)
    assert take(league, second, repeats="add").summary == "2 games"
    assert [take(league, text, repeats="add").summary for text in (second, UNDATED)] == ["", ""]


def test_a_game_that_was_corrected_here_is_still_known(league):
    take(league, UNDATED, date="2026-03-17")
    writes.record_totals(Fixture.objects.earliest("pk"), (104, 70), by=None, game=1)
    assert marks(league, UNDATED) == "known known known"


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"Round,{FINALS}|1,Zoë,Vic,104,7", "10adb87f3c4c702c4a490629e3f6021b"),
        (f"Event,Round,Date,{FINALS}|Cup,2,2026-03-17,Una,O'Vic,104,7", "693809e537de6a0735c95639402df270"),
        (HANDS, "55adf9a34c3f150e193f59acf45f19de"),
        ("Knocker,Defender,Knocker deadwood,Defender deadwood|Vic,Una,3,20", "88da5621af398d518fd9af5b36b7af2c"),
    ],
)
def test_a_sheet_has_the_fingerprint_that_the_first_release_stored(league, text, stored):
    match = preview(league, text).sheet.matches[0]
    assert fingerprints(match, match.first.date)[1] == stored


def test_rounds_that_the_first_release_stored_as_open_play_are_known(league):
    text = f"Round,{FINALS}|1,Una,Vic,104,7|1,Una,Vic,9,100|1,Wyn,Bye,,|2,Una,Wyn,101,99"
    columns = {"B": "player_1", "C": "player_2", "D": "score_1", "E": "score_2"}
    take(league, text, columns=columns)
    as_first_released(league, text, columns=columns)
    assert (take(league, text).summary, ImportedFixture.objects.count()) == ("", 4)


def test_a_sheet_of_rounds_grows_in_its_event_and_another_gets_its_own(league):
    take(league, ROUNDS)
    take(league, f"{ROUNDS}|3,Vic,Wyn,100,0")
    take(league, f"Round,{FINALS}|1,Una,Vic,100,50")
    take(league, f"Date,Round,{FINALS}|2026-05-05,1,Una,Vic,100,1|2026-05-12,1,Una,Vic,100,2")
    assert [(event.name, event.rounds.count()) for event in Event.objects.order_by("pk")] == [
        ("Imported rounds", 3),
        ("Imported rounds (2)", 1),
        ("Imported rounds, 5 May 2026", 1),
        ("Imported rounds, 12 May 2026", 1),
    ]


def test_results_count_in_the_table_with_no_points(league):
    take(league, "2026-04-01,Una,Vic,1|2026-04-02,Wyn,Una,0|2026-04-03,Vic,Wyn,0.5")
    table = {row.player.name: tuple(row.record) for row in tables.season_table(league.current_season())}
    assert table == {"Una": (2, 0, 0, 0, 0, 0), "Vic": (0, 1, 1, 0, 0, 0), "Wyn": (0, 1, 1, 0, 0, 0)}


def test_an_undated_game_is_of_its_events_night(league):
    events.create_event(league, "Spring night", format="open", date=datetime.date(2026, 3, 17))
    take(league, UNDATED, event="Spring night")
    assert set(dates()) == {"2026-03-17"}


@pytest.mark.parametrize("has_events", [False, True])
def test_an_older_season_does_not_become_the_current_one(league, has_events):
    if has_events:
        take(league, UNDATED)
    current = league.current_season()
    plan = take(league, f"Season,Date,{FINALS}|2024,2024-03-17,Una,Vic,100,1")
    assert plan.warnings == ["Added as a past season: “2024”. The current season takes new games."]
    assert events.create_event(league, "Tonight").season == current


def test_the_preview_says_when_something_closed_would_change(league):
    take(league, UNDATED, event="Cup")
    old = league.current_season().name
    leagues.roll_over(league, "Next")
    assert preview(league, f"{FINALS}|Una,Xan,100,1", season=old, event="Cup").warnings == [
        f"This changes the table of a closed season: “{old}”.",
        "This changes the results of a finished event: “Cup”.",
    ]
