"""A ladder's results apply in the order in which their matches ended, and stored ladders keep theirs."""

import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.utils import timezone

from backups import league_files
from league import events
from league.draw import entries
from league.draw.formats import get_format
from league.models import Event, Fixture, LadderOrder
from league.results import writes
from sheets import export
from sheets.reader.exceptions import CellError
from sheets.reader.setup import read_setup, write_setup
from tests.league.factories import points
from tests.league.ladders import beats, challenges, names, start_with
from tests.league.nights import named, night, win
from tests.league.stages import as_an_older_file, through_a_league_file, through_a_sheet
from tests.sheets.importing import take


@pytest.fixture
def ladder(league):
    return start_with(night(league, 0, "challenge_ladder"), "Ann", "Bob", "Cy", "Di")


@pytest.fixture
def two_tables(ladder):
    """Cy v Bob is started and scored first, and Di v Bob ends first. In the order of starting, Di would be second."""
    slow, quick = challenges(ladder, "Cy", "Bob"), challenges(ladder, "Di", "Bob")
    writes.record_hand(slow, points(0, 10), by=None)
    hand = writes.record_hand(quick, points(0, 100), by=None).hand
    writes.record_hand(slow, points(0, 100), by=None)
    return quick, hand


AS_THEY_ENDED = ["Ann", "Bob", "Cy", "Di"]


def rebuilt(event):
    LadderOrder.objects.all().delete()
    call_command("rebuild", stdout=io.StringIO())
    return event


def by_hands(event):
    return through_a_sheet(event, export.HANDS, export.hands)


def test_third_beats_second_and_is_second_though_another_table_ended_meanwhile(league):
    event = night(league, 0, "challenge_ladder")
    for name in ("Ann", "Bob", "Cy"):
        beats(event, name, "Di")
    slow = challenges(event, "Bob", "Cy")
    writes.record_hand(slow, points(0, 10), by=None)
    beats(event, "Cy", "Ann")
    assert names(event) == ["Ann", "Cy", "Bob"]
    writes.record_hand(slow, points(0, 100), by=None)
    assert names(event) == ["Ann", "Bob", "Cy"]


@pytest.mark.parametrize("copy", [rebuilt, through_a_sheet, by_hands, through_a_league_file])
def test_the_order_of_ending_travels(ladder, two_tables, copy):
    assert names(copy(ladder)) == AS_THEY_ENDED


def test_a_corrected_result_keeps_its_place(ladder, two_tables):
    quick, hand = two_tables
    writes.correct_hand(quick, hand, points(1, 100), by=None)
    assert names(ladder) == ["Ann", "Cy", "Bob", "Di"]
    writes.correct_hand(quick, hand, points(0, 120), by=None)
    assert names(ladder) == AS_THEY_ENDED


def test_a_result_that_is_reopened_and_ends_again_keeps_its_place(ladder, two_tables, days_pass):
    quick, hand = two_tables
    writes.delete_hand(quick, hand, by=None)
    assert names(ladder) == ["Ann", "Cy", "Bob", "Di"]
    days_pass(2)
    writes.insert_hand(quick, 1, None, points(0, 101), by=None)
    assert names(ladder) == AS_THEY_ENDED


def test_a_result_that_is_voided_and_restored_keeps_its_place(ladder, two_tables):
    writes.void(two_tables[0], by=None)
    writes.resume(two_tables[0], by=None)
    assert names(ladder) == AS_THEY_ENDED


def test_a_match_that_is_voided_in_play_and_resumed_applies_when_it_is_won(ladder):
    writes.record_hand(slow := challenges(ladder, "Cy", "Bob"), points(0, 10), by=None)
    writes.void(slow, by=None)
    beats(ladder, "Di", "Bob")
    writes.resume(slow, by=None)
    writes.record_hand(slow, points(0, 100), by=None)
    assert names(ladder) == AS_THEY_ENDED


def test_a_result_that_a_later_sheet_corrects_keeps_its_place(league, ladder):
    sheet = (
        "Event,Date,Player 1,Player 2,Score 1,Score 2\nNight,2026-03-01,Di,Bob,100,{}\nNight,2026-03-01,Cy,Bob,100,7\n"
    )
    take(league, sheet.format(20).encode())
    assert names(ladder) == AS_THEY_ENDED
    take(league, sheet.format(25).encode(), changed="replace")
    assert ladder.fixtures.get(home__name="Di").match.points == (100, 25)
    assert names(ladder) == AS_THEY_ENDED


def test_a_ladder_over_several_weeks(league, ladder, days_pass):
    events.change_event(ladder, rematch_days=7, idle_days=14)
    beats(ladder, "Bob", "Ann")
    writes.record_hand(slow := challenges(ladder, "Cy", "Ann"), points(0, 10), by=None)
    days_pass(3)
    beats(ladder, "Di", "Bob")
    assert names(ladder) == ["Bob", "Di", "Ann", "Cy"]
    days_pass(2)
    writes.record_hand(slow, points(0, 100), by=None)
    assert names(ladder) == ["Bob", "Di", "Cy", "Ann"]

    days_pass(6)
    with pytest.raises(ValidationError, match="meet again"):  # The wait runs from the day on which they finished.
        challenges(ladder, "Ann", "Cy")
    days_pass(1)
    beats(ladder, "Ann", "Cy")
    days_pass(4)
    assert get_format(ladder).idle(ladder) == []
    days_pass(1)
    assert [player.name for player in entries.drop_idle(ladder)] == ["Bob", "Di"]
    beats(ladder, "Di", "Ann")
    assert names(ladder) == ["Ann", "Di", "Cy"]
    for copy in (through_a_sheet, through_a_league_file, rebuilt):
        assert names(copy(ladder)) == ["Ann", "Di", "Cy"]


def test_someone_who_wins_after_withdrawing_can_still_be_dropped(league, ladder, days_pass):
    fixture = challenges(ladder, "Ann", "Bob")
    entries.withdraw(ladder, named(league, "Ann"))
    win(fixture, "Ann")
    assert names(ladder) == ["Bob", "Ann", "Cy", "Di"]
    days_pass(30)
    entries.drop_idle(ladder)
    assert names(ladder) == []


@pytest.mark.parametrize(
    "said",
    [{"ended_on": "soon", "ended_number": 1}, {"ended_on": "2026-03-01"}, {"ended_on": None, "ended_number": 1}]
    + [{"ended_on": "2026-03-01", "ended_number": number} for number in (0, "1", 10**20)],
)
def test_a_damaged_place_in_a_sheet_is_refused(said):
    with pytest.raises(CellError):
        read_setup(write_setup({"match": said}))


@pytest.fixture
def stored(league):
    """A ladder with no order of ending. Bob v Ann is in play, and Ed left when five of the day's matches had begun."""
    event = night(league, 0, "challenge_ladder")
    writes.record_hand(challenges(event, "Bob", "Ann"), points(0, 10), by=None)
    for name in ("Ann", "Bob", "Cy", "Ed"):
        beats(event, name, "Di")
    slow = challenges(event, "Cy", "Bob")
    beats(event, "Di", "Bob")
    win(slow, "Cy")
    event.entries.filter(player__name="Ed").update(withdrawn=True, drops=[[timezone.localdate().isoformat(), 5]])
    Fixture.objects.update(ended_on=None, ended_number=None)
    LadderOrder.objects.all().delete()
    return event


def migrated(event):
    import_module("league.migrations.0023_stored_places_stay").number_results(apps, None)
    return event


def from_an_older_file(event):
    copy = league_files.load_league(as_an_older_file(event.league, "ended_on", "ended_number"))
    return Event.objects.get(season__league=copy)


@pytest.mark.parametrize("upgraded", [migrated, from_an_older_file, through_a_sheet])
def test_a_stored_ladder_keeps_its_order_and_goes_on(stored, upgraded):
    event = upgraded(stored)
    assert names(event) == ["Ann", "Cy", "Di", "Bob"]
    win(event.fixtures.in_play().get(), "Bob")
    assert names(event) == ["Ann", "Bob", "Cy", "Di"]
    assert names(rebuilt(event)) == ["Ann", "Bob", "Cy", "Di"]
