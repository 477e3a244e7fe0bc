import pytest

from league import members
from sheets.importer.undo import undo_import
from tests.sheets.importing import take
from tests.sheets.test_shapes import read


@pytest.mark.parametrize("question", ["Your full name", "Name to put on your card"])
def test_a_forms_own_empty_name_column_gives_way_to_its_question(question):
    sheet = read(f"ID,Start time,Email,Name,{question}|1,1/2/26 9:00,anonymous,,Una Lee|2,1/2/26 9:05,anonymous,,Vic")
    assert sheet.players == ["Una Lee", "Vic"]


def test_surnames_may_come_first_with_or_without_quotes():
    assert read('Name|"Lee, Una"|Marsh, Vic|Wyn').players == ["Lee, Una", "Marsh, Vic", "Wyn"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email|Una,una@example.org|Vic,",
        "E-mail address,Name,Phone|una@example.org,Una,555 0100|-,Vic,",
        "Name,Parent's email,Contact|Una,mum@example.org,una@example.org|Vic,dad@example.org,",
        "Name,Email|Una,Una <una@example.org>|Vic,",
        "Name|Una <una@example.org>|Vic",
    ],
)
def test_a_rosters_addresses_are_read(text):
    assert read(text).addresses == {"Una": "una@example.org"}


def test_a_bad_address_is_reported_and_its_member_kept():
    sheet = read("Name,Email|Una,una@example.org|Vic,vic at home")
    assert sheet.players == ["Una", "Vic"]
    assert sheet.notes == ["Not a valid email address, so left out: the one in row 3."]


def test_namesakes_keep_their_own_addresses():
    sheet = read("Name,Email|Sam,a@example.org|Sam,b@example.org", namesakes="several")
    assert sheet.addresses == {"Sam": "a@example.org", "Sam (2)": "b@example.org"}


@pytest.fixture
def imported(league):
    members.add_player(league, "Una")
    members.add_player(league, "Vic", email="old@example.org")
    members.add_player(league, "Wyn")
    take(league, "Name,Email|Una,u@example.org|Vic,v@example.org|Wyn,w@example.org|Xia,x@example.org")
    return league


def addresses(league):
    return dict(league.players.exclude(email="").values_list("name", "email"))


@pytest.mark.django_db
def test_an_import_gives_addresses_to_those_who_have_none(imported):
    new = {"Una": "u@example.org", "Wyn": "w@example.org", "Xia": "x@example.org"}
    assert addresses(imported) == new | {"Vic": "old@example.org"}


@pytest.mark.django_db
def test_undoing_takes_back_the_addresses_that_are_unchanged(imported):
    members.change_player(members.named(imported, "Wyn"), email="since@example.org")
    undo_import(imported.sheet_imports.get(), by=None)
    assert addresses(imported) == {"Vic": "old@example.org", "Wyn": "since@example.org"}
