import pytest

from tests.sheets.test_shapes import read


@pytest.mark.parametrize("question", ["Your full name", "Name to put on your card"])
def test_a_forms_own_empty_name_column_gives_way_to_its_question(question):
    sheet = read(f"ID,Start time,Email,Name,{question}|1,1/2/26 9:00,anonymous,,Una Lee|2,1/2/26 9:05,anonymous,,Vic")
    assert sheet.players == ["Una Lee", "Vic"]


def test_surnames_may_come_first_with_or_without_quotes():
    assert read('Name|"Lee, Una"|Marsh, Vic|Wyn').players == ["Lee, Una", "Marsh, Vic", "Wyn"]
