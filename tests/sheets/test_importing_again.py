"""A later copy of a sheet: what is shown, what is asked, what is changed, and how that is undone."""

import io
import json
import re

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from league import events, leagues, members
from league.draw import entries, manual_pairings
from league.models import Event, Fixture
from league.results import writes
from sheets.importer import writer
from sheets.importer.index import FixtureValues
from sheets.importer.undo import undo_import
from sheets.reader.exceptions import SheetError
from tests.league.factories import points
from tests.sheets.exporting import download, round_trip
from tests.sheets.histories import contents
from tests.sheets.importing import FINALS, marks, preview, take

NIGHT = f"Date,{FINALS}|2026-03-17,Una,Vic,104,7|2026-03-17,Wyn,Xna,12,110|2026-03-17,Yul,Bye,,"
MENDED = NIGHT.replace("Xna", "Xan")
WEEK = f"Week,Round,{FINALS}|1,1,Una,Vic,104,7|1,1,Wyn,Bye,,|1,2,Una,Wyn,100,9|1,2,Vic,Bye,,"
UNDATED = f"{FINALS}|Una,Vic,104,61|Wyn,Xan,45,112|Una,Wyn,100,6"
UNA_VIC, XAN_WYN, XNA_WYN, BYE = "Una 104–7 Vic", "Wyn 12–110 Xan", "Wyn 12–110 Xna", "Yul’s bye"

PAIRS = {
    "grown": (
        WEEK,
        f"{WEEK}|2,1,Vic,Wyn,101,3|2,1,Una,Bye,,",
        ["Una 100–9 Wyn", UNA_VIC, "Una’s bye", "Vic 101–3 Wyn", "Vic’s bye", "Wyn’s bye"],
    ),
    "weekly": (
        MENDED,
        f"Date,{FINALS}|2026-03-24,Una,Wyn,101,60|2026-03-24,Yul,Bye,,",
        ["Una 101–60 Wyn", UNA_VIC, XAN_WYN, BYE, BYE],
    ),
    "misspelt": (NIGHT, f"{MENDED}|2026-03-24,Una,Wyn,102,7", ["Una 102–7 Wyn", UNA_VIC, XAN_WYN, BYE]),
    "newest first": (
        UNDATED,
        UNDATED.replace("|Una,Vic,104,61", "|Una,Vic,12,130|Una,Vic,104,16"),
        ["Una 100–6 Wyn", "Una 104–16 Vic", "Una 12–130 Vic", "Wyn 45–112 Xan"],
    ),
}


def fixtures(league):
    stored = FixtureValues.read(Fixture.objects.filter(event__season__league=league))
    return sorted(re.split(" of | in round", str(values))[0] for values in stored)


def names(league):
    return sorted(league.players.values_list("name", flat=True))


def undo(league, number):
    undo_import(league.sheet_imports.order_by("pk")[number - 1], by=None)


@pytest.fixture
def command(league, tmp_path):
    def run(text, *flags):
        (tmp_path / "sheet.csv").write_text(text.replace("|", "\n"))
        output = io.StringIO()
        call_command("import_sheet", str(tmp_path / "sheet.csv"), "--league", league.name, *flags, stdout=output)
        return output.getvalue()

    return run


@pytest.fixture
def upload(client, organiser, league):
    client.force_login(organiser)

    def send(text):
        file = SimpleUploadedFile("sheet.csv", text.replace("|", "\n").encode())
        return client.post(f"/leagues/{league.slug}/import/", {"file": file}).url

    return send


def go_ahead(client, address, **answers):
    warned = re.search(r'name="warned" value="(\w*)"', client.post(address, answers).text)[1]
    return client.post(address, answers | {"warned": warned, "go": ""})


@pytest.mark.parametrize("pair", PAIRS)
def test_the_page_brings_the_league_to_the_second_sheet(client, upload, league, pair):
    first, second, expected = PAIRS[pair]
    go_ahead(client, upload(first))
    address = upload(second)
    asked = set(re.findall(r'type="radio" name="(\w+)"', client.get(address).text))
    assert asked == ({"changed"} if pair in ("misspelt", "newest first") else set())
    go_ahead(client, address, **dict.fromkeys(asked, "replace"))
    assert fixtures(league) == expected


@pytest.mark.parametrize("pair", PAIRS)
def test_the_command_brings_the_league_to_the_second_sheet(command, league, pair):
    first, second, expected = PAIRS[pair]
    command(first)
    command(second, "--changed", "replace")
    assert fixtures(league) == expected


def test_the_command_changes_nothing_until_it_is_told_to(command, league):
    command(NIGHT)
    with pytest.raises(CommandError, match=r"(?s)row 3 has changed.*--changed replace"):
        command(MENDED)
    assert XNA_WYN in fixtures(league)


def test_a_dry_run_names_the_game_and_the_member_that_would_go(command, league):
    command(NIGHT)
    said = command(MENDED, "--changed", "replace", "--dry-run")
    assert "Row 3: Replaces Wyn 12–110 Xna of 17 Mar 2026" in said
    assert "Deleted from the members, as no game of theirs is left: Xna." in said
    assert "Xna" in names(league)


def test_a_dry_run_names_the_new_champion_of_a_closed_season(command, league):
    command(MENDED)
    leagues.roll_over(league, "Next")
    said = command(MENDED.replace("104,7", "0,204"), "--changed", "replace", "--dry-run")
    assert re.search("The champion of season .* to Vic", said)
    assert UNA_VIC in fixtures(league)


def test_the_json_lists_a_removed_row(command):
    command(NIGHT)
    [change] = json.loads(command(NIGHT.rpartition("|")[0], "--changed", "replace", "--json"))["changes"]
    assert change == {"status": "removed", "row": None, "game": change["game"], "was": BYE, "removed": True}


def test_the_page_deletes_nothing_that_its_last_preview_did_not_show(client, upload, league):
    take(league, NIGHT)
    page = client.post(upload(NIGHT.rpartition("|")[0]), {"changed": "replace", "warned": "", "go": ""}).text
    assert "Deletes Yul’s bye" in page
    assert BYE in fixtures(league)


@pytest.mark.parametrize("grouped_by", ["Round", "Match", "Week,Round"])
@pytest.mark.parametrize("date", ["", "2026-03-17"])
def test_a_match_that_gains_a_game_is_still_one_match(league, grouped_by, date):
    before = f"{date},{re.sub('[A-Za-z]+', '1', grouped_by)}"
    first = f"Date,{grouped_by},{FINALS}|{before},Una,Vic,104,7|{before},Wyn,Xan,12,110"
    take(league, first)
    copy_of = str(league.sheet_imports.get().pk)
    take(league, f"{first}|{before},Una,Vic,100,50", changed="replace", copy_of=copy_of)
    assert fixtures(league) == ["Una 204–57 Vic", XAN_WYN]


def test_the_mended_score_is_the_one_called_changed(league):
    first, second, _ = PAIRS["newest first"]
    take(league, first)
    assert marks(league, second) == "new changed known known"


def test_no_game_is_called_changed_when_two_rows_could_be_it(league):
    take(league, UNDATED)
    assert marks(league, UNDATED.replace("104,61", "12,130|Una,Vic,140,16")) == "removed new new known known"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("replace", [UNA_VIC, XAN_WYN]),
        ("correct", [UNA_VIC, XAN_WYN, BYE]),
        ("skip", [UNA_VIC, XNA_WYN, BYE]),
        ("add", [UNA_VIC, XAN_WYN, XNA_WYN, BYE]),
    ],
)
def test_each_answer_about_a_changed_and_a_removed_row(league, answer, expected):
    take(league, NIGHT)
    take(league, MENDED.rpartition("|")[0], changed=answer)
    assert fixtures(league) == expected


def test_one_row_can_be_kept_on_the_page(client, upload, league):
    take(league, NIGHT)
    bye = Fixture.objects.get(away=None)
    go_ahead(client, upload(MENDED.rpartition("|")[0]), changed="replace", keep=bye.pk)
    assert fixtures(league) == [UNA_VIC, XAN_WYN, BYE]


def test_only_a_game_that_would_go_can_be_ticked_to_stay(client, upload, league):
    take(league, NIGHT)
    page = client.post(upload(f"{MENDED}|2026-03-24,Una,Wyn,102,7"), {"changed": "replace"}).text
    assert re.findall(r'name="keep" value="(\d*)"', page) == [str(Fixture.objects.get(home__name="Wyn").pk)]


def test_an_undated_game_keeps_its_day_when_it_is_corrected(league):
    take(league, UNDATED, date="2026-03-17")
    take(league, UNDATED.replace("104,61", "104,16"), changed="replace")
    assert str(Fixture.objects.get(match__points_1=16).match.played_on) == "2026-03-17"


def test_a_row_that_was_kept_is_not_asked_about_again(league):
    take(league, NIGHT)
    take(league, MENDED, changed="add")
    assert not take(league, MENDED).summary


@pytest.mark.parametrize("option", ["keep", "copy_of"])
def test_an_unknown_number_is_refused(league, option):
    take(league, NIGHT)
    with pytest.raises(SheetError, match="has the number “0”"):
        take(league, MENDED, changed="replace", **{option: "0"})


def test_a_sheet_with_nothing_left_to_know_it_by_can_be_named(client, upload, league):
    take(league, f"{FINALS}|Una,Vci,140,70")
    go_ahead(client, upload(f"{FINALS}|Una,Vic,104,7"), copy_of=league.sheet_imports.get().pk, changed="replace")
    assert fixtures(league) == [UNA_VIC]


def test_the_very_same_undated_rows_can_be_called_a_new_sheet(league):
    take(league, "Winner,Loser|Una,Vic")
    assert take(league, "Winner,Loser|Una,Vic", copy_of="none").summary == "1 game"


def test_an_undated_second_week_with_the_same_bye_is_not_asked_about(league):
    take(league, f"{FINALS}|Una,Vic,104,7|Yul,Bye,,")
    assert take(league, f"{FINALS}|Una,Vic,20,111|Yul,Bye,,").summary == "1 game and 1 bye or pairing"


def test_a_forfeit_given_to_the_wrong_player_is_a_change(league):
    text = "Date,Player 1,Player 2,Score 1,Score 2,Winner,Ending|2026-03-17,Wyn,Xan,100,1,,|,Una,Vic,,,{},forfeit"
    take(league, text.format("Una"))
    assert marks(league, text.format("Vic")) == "known changed"


def test_a_misspelt_member_goes_with_their_last_game(league):
    take(league, NIGHT)
    take(league, MENDED, changed="replace")
    assert names(league) == ["Una", "Vic", "Wyn", "Xan", "Yul"]


@pytest.mark.parametrize("use", ["a roster", "an account", "another event"])
def test_a_member_with_another_use_stays(league, organiser, use):
    if use == "a roster":
        take(league, "Name|Xna")
    take(league, NIGHT)
    if use == "an account":
        league.players.filter(name="Xna").update(user=organiser)
    elif use == "another event":
        entries.change_field(events.create_event(league, "Cup"), arriving=[league.players.get(name="Xna")])
    assert not take(league, MENDED, changed="replace").warnings
    assert "Xna" in names(league)


def test_a_game_of_a_closed_season_is_corrected_there_with_a_warning(league):
    take(league, NIGHT)
    old = league.current_season()
    leagues.roll_over(league, "Next")
    plan = take(league, NIGHT.replace("104,7", "7,104"), changed="replace")
    assert f"This changes the table of a closed season: “{old.name}”." in plan.warnings
    assert Event.objects.get().season == old


def test_the_preview_says_that_a_changed_game_was_corrected_here(league):
    take(league, NIGHT)
    writes.record_totals(Fixture.objects.get(home__name="Una"), (104, 70), by=None, game=1)
    [note] = filter(None, (each.note for each in preview(league, NIGHT.replace("104,7", "104,17")).rows))
    assert note == "Was Una 104–70 Vic of 17 Mar 2026, scored, corrected or disputed here since"


def test_an_unfinished_game_that_was_scored_here_is_not_carried_on_unasked(league):
    begun = "Winner,Loser,Points|Una,Vic,40"
    take(league, begun)
    writes.record_hand(Fixture.objects.get(), points(1, 5), by=None)
    with pytest.raises(SheetError, match="row 2 has changed"):
        take(league, f"{begun}|Vic,Una,5|Una,Vic,70")


def test_a_match_scored_here_is_never_removed(league):
    una, vic = (members.add_player(league, name) for name in ("Una", "Vic"))
    event = events.create_event(league, "Tonight", format="open")
    entries.change_field(event, arriving=[una, vic])
    writes.record_totals(fixture := manual_pairings.add_match(event, una, vic), (104, 7), by=None)
    text = MENDED.replace("2026-03-17", str(fixture.match.played_on))
    assert take(league, text).new_games == 1
    take(league, re.sub(r"\|[^|]*Una[^|]*", "", text), changed="replace")
    assert fixtures(league) == [UNA_VIC, XAN_WYN, BYE]


def test_the_export_of_one_event_removes_nothing_from_another(client, league):
    take(league, f"Event,{FINALS}|A,Una,Vic,104,7|B,Una,Vic,100,9")
    data = download(client, league, f"matches.csv?event={Event.objects.get(name='A').pk}")
    assert b",100,9," not in data
    assert not take(league, data).summary


def test_a_league_loaded_from_its_file_does_not_double_its_byes(league):
    text = f"Date,Round,{FINALS}|2026-03-17,1,Una,Vic,104,7|2026-03-17,1,Yul,Bye,,"
    take(league, text)
    assert not take(round_trip(league)[0], text).summary


def test_undoing_puts_back_the_hands_of_a_replaced_game(league):
    text = "Date,Knocker,Defender,Knocker deadwood,Defender deadwood|2026-03-17,Una,Vic,3,20|,Vic,Una,0,{}"
    take(league, text.format(90))
    before = contents(league, events=True)
    take(league, text.format(80), copy_of=str(league.sheet_imports.get().pk), changed="replace")
    undo(league, 2)
    assert contents(league, events=True) == before
    assert not take(league, text.format(90)).summary


def test_undoing_puts_a_game_back_under_a_members_new_name(league):
    take(league, NIGHT)
    take(league, MENDED, changed="replace")
    members.change_player(league.players.get(name="Wyn"), name="Wynn")
    undo(league, 2)
    assert "Wynn 12–110 Xna" in fixtures(league)


def test_undoing_does_not_double_a_game_whose_correction_was_corrected_here(league):
    take(league, NIGHT)
    take(league, MENDED, changed="replace")
    writes.record_totals(Fixture.objects.get(home__name="Wyn"), (21, 110), by=None, game=1)
    undo(league, 2)
    assert fixtures(league) == [UNA_VIC, "Wyn 21–110 Xan", BYE]


def test_a_game_corrected_twice_is_undone_from_the_last_correction(league):
    for text in (NIGHT, MENDED, MENDED.replace("12,110", "21,110")):
        take(league, text, changed="replace")
    with pytest.raises(ValidationError, match="Undo that one first"):
        undo(league, 2)
    undo(league, 3)
    undo(league, 2)
    assert fixtures(league) == [UNA_VIC, XNA_WYN, BYE]


def test_a_game_scored_between_the_plan_and_the_import_is_not_replaced(league, monkeypatch):
    take(league, NIGHT)
    under_lease = writer.under_lease

    def overtaken(*arguments):
        writes.record_totals(Fixture.objects.get(home__name="Wyn"), (21, 110), by=None, game=1)
        under_lease(*arguments)

    monkeypatch.setattr(writer, "under_lease", overtaken)
    with pytest.raises(SheetError, match="The league changed"):
        take(league, MENDED, changed="replace")
    assert fixtures(league) == [UNA_VIC, "Wyn 21–110 Xna", BYE]
