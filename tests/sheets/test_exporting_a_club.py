import io
import json

import openpyxl
import pytest
from django.db import transaction

from backups import league_files
from backups.archives import BadArchive
from games.models import Hand
from league import events, leagues, members, sample
from league.draw import entries, manual_pairings, rounds
from league.models import Fixture, League
from league.results import corrections, writes
from sheets.importer.writer import import_sheet
from sheets.reader.options import Options
from sheets.reader.sheet import read_sheet
from tests.league.factories import CANCELLED, knock, points
from tests.sheets.exporting import download, round_trip, standings


def awkward_club():
    """The sample, with one of each awkward thing."""
    league = sample.create()
    leagues.change_league(league, preset="modern")
    odd = [members.add_player(league, name) for name in ("=1+1", "-Bob, Jr.", "@Zoë", "'Tim", "Idle")]
    event = events.create_event(
        league, "Odd night", format="round_robin", length_kind="best_of", length_count=3, win_points=3
    )
    entries.change_field(event, arriving=odd)
    first, second = rounds.open_next_round(event).fixtures.in_play().for_display()
    for facts in (knock(0, 0, 70, big_gin=True), CANCELLED, points(1, 30)):
        writes.record_hand(first, facts, by=None)
    writes.stop_match(first, by=None)
    writes.record_totals(second, (210, 230), by=None, winner=0)
    writes.forfeit(second, 1, by=None)
    make_up = manual_pairings.add_match(event, odd[0], league.players.get(name="Ann"))
    writes.record_hand(make_up, points(0, 5), by=None)
    writes.void(make_up, by=None)
    writes.forfeit_both(manual_pairings.add_match(event, odd[1], league.players.get(name="Ann")), by=None)
    return league


@pytest.fixture(scope="module")
def club_id(django_db_setup, django_db_blocker):
    """It takes seconds to make, so these tests share it, and each is rolled back to it."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield awkward_club().pk
        transaction.set_rollback(True)


@pytest.fixture
def club(club_id, db):
    return League.objects.get(pk=club_id)


@pytest.mark.parametrize("name", ["hands.csv", "hands.xlsx", "matches.csv", "matches.xlsx"])
def test_an_exported_sheet_imports_back_to_the_same_standings(client, club, name):
    data, copy = download(client, club, name), leagues.create_league("Copy")
    for league, adds in ((copy, True), (copy, False), (club, False)):
        plan = import_sheet(league, read_sheet(data, league.rules, Options()), Options(), name=name, by=None)
        assert bool(plan.summary) == adds
    assert standings(copy) == standings(club)


def test_a_name_like_a_formula_stays_text(client, club):
    assert b",'=1+1," in download(client, club, "standings.csv")
    assert "=1+1" in [row["name"] for row in json.loads(download(client, club, "standings.json"))]
    cells = openpyxl.load_workbook(io.BytesIO(download(client, club, "standings.xlsx"))).active["B"]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


def test_a_leagues_file_loads_whole_with_its_history(club):
    hands = Hand.objects.count()
    copy, _ = round_trip(club)
    assert (standings(copy), copy.rules, copy.slug, Hand.objects.count()) == (
        standings(club),
        club.rules,
        f"{club.slug}-2",
        2 * hands,
    )
    old, new = (
        [
            corrections.history(fixture)
            for fixture in Fixture.objects.filter(event__season__league=league).exclude(match=None).order_by("pk")
        ]
        for league in (club, copy)
    )
    assert new == old
    assert any("It was" in change.what for changes in new for change in changes)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-200], lambda data: b"Name\nAnn", lambda data: data[:2000] + bytes(50) + data[2050:]]
)
def test_a_damaged_file_loads_nothing(club, damage):
    file, hands = io.BytesIO(), Hand.objects.count()
    league_files.export_league(club, file)
    with pytest.raises(BadArchive, match="not a whole Upcard league file"):
        league_files.load_league(io.BytesIO(damage(file.getvalue())))
    assert Hand.objects.count() == hands
