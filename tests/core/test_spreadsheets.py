import csv
import datetime
import io
import json
from decimal import Decimal
from itertools import count, islice

import openpyxl
import pytest
from django.http import Http404

from core import spreadsheets

TRAPS = ["=1+1", "+1", "-1", "@SUM(A1)", "'=1+1"]


def written(extension, headings, rows):
    return b"".join(spreadsheets.download("Table", extension, headings, rows).streaming_content)


def test_csv_disarms_formulas_and_leaves_numbers_and_apostrophes():
    data = written("csv", ["=Name"], [[cell] for cell in [*TRAPS, -3, "'t Hart", "Bjørn", Decimal("2.50")]])
    cells = [row[0] for row in csv.reader(io.StringIO(data.decode("utf-8-sig")))]
    assert cells == ["'=Name", *(f"'{trap}" for trap in TRAPS), "-3", "'t Hart", "Bjørn", "2.5"]


def test_xlsx_stores_text_as_text_and_numbers_as_numbers():
    texts = [*TRAPS, "#N/A"]
    data = written("xlsx", ["=Name"], [[cell] for cell in [*texts, "a\0b", -3]])
    cells = [(cell.value, cell.data_type) for (cell,) in openpyxl.load_workbook(io.BytesIO(data)).active]
    assert cells == [*((text, "s") for text in ["=Name", *texts, "ab"]), (-3, "n")]


def test_xlsx_goes_on_in_another_tab_when_one_is_full(monkeypatch):
    monkeypatch.setattr(spreadsheets, "ROWS_IN_TAB", 2)
    book = openpyxl.load_workbook(io.BytesIO(written("xlsx", ["N"], [[1], [2], [3]])))
    assert [[value for (value,) in tab.values] for tab in book] == [["N", 1, 2], ["N", 3]]


@pytest.mark.parametrize("size", [0, 1, 1200])
def test_json_is_a_list_of_objects(size):
    data = written("json", ["Points for", "Date"], [[Decimal("2.00"), datetime.date(2026, 3, 17)]] * size)
    assert json.loads(data) == [{"points_for": 2, "date": "2026-03-17"}] * size


@pytest.mark.parametrize("extension", ["csv", "json"])
def test_text_formats_begin_before_the_rows_end(extension):
    response = spreadsheets.download("Table", extension, ["N"], ([n] for n in count()))
    assert b"499" in b"".join(islice(response.streaming_content, 3))


def test_a_title_cannot_break_the_header_and_an_unknown_format_is_not_found():
    response = spreadsheets.download('Ann\'s "club"\r\nX: 1', "csv", [], [])
    assert response["Content-Disposition"] == 'attachment; filename="anns-club-x-1.csv"'
    with pytest.raises(Http404):
        spreadsheets.download("Table", "pdf", [], [])
