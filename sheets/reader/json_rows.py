"""Read the JSON that Upcard exports. `files` reads it in a child process, under a cap on time and memory."""

import json
import re
from itertools import chain

from sheets.reader.exceptions import SheetError
from sheets.reader.rows import MAX_COLUMNS, Row, number_rows

_JSON = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def read_json(data: bytes) -> list[Row]:
    """Read a list of objects, whose keys are the headings. Rows are numbered as the lines of an exported file are."""
    try:
        records = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise SheetError(f"The file begins as JSON, but is damaged: {str(error)[:100]}.") from None
    flat = isinstance(records, list) and all(
        isinstance(record, dict) and not any(isinstance(value, list | dict) for value in record.values())
        for record in records
    )
    if not flat:
        raise SheetError("This JSON is not a list of rows. Import the matches or the hands that Upcard exports.")
    keys = list(dict.fromkeys(key for record in records for key in record))[: MAX_COLUMNS + 1]
    lines = (["" if record.get(key) is None else str(record[key]) for key in keys] for record in records)
    return number_rows(enumerate(chain([keys], lines), start=1))
