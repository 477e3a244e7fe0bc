"""Dates as people spell them. A column is read as a whole, since one row can settle the others."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

from sheets.reading.refusals import BadCell, Question, quoted
from sheets.reading.values import as_number, folded, is_blank, keyword

_MONTHS = (  # English, German, French, Spanish, Italian, Dutch and the Nordic languages.
    "january januar janvier enero gennaio januari",
    "february februar fevrier febrero febbraio februari",
    "march marz mars marzo maart marts mrt mrz",
    "april avril abril aprile",
    "may mai mayo maggio mei maj",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember decembre diciembre dicembre desember",
)
_TIME = re.compile(r"t?(?<!\d)\d{1,2}(:\d\d){1,2}(\.\d+)? ?([ap]\.?m\.?)? ?(z|utc|gmt)?([-+]\d\d:?\d\d)?")
_SERIAL_ZERO = datetime.date(1899, 12, 30)
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class NoYear(Exception):
    pass


class Calendar:
    """Reads the dates of one column, and holds a `question` if they could be read in two ways."""

    def __init__(self, texts: Iterable[str], order: str = "", year: str = "") -> None:
        self.question: Question | None = None
        self._readings: dict[str, dict[str, datetime.date]] = {}
        self._unyeared: set[str] = set()
        for text in dict.fromkeys(texts):
            try:
                self._readings[text] = _readings(text, int(year) if re.fullmatch(r"\d{4}", year) else None)
            except NoYear:
                self._unyeared.add(text)
                self.question = Question("year", f"The date {quoted(text)} has no year. Which is it?", {})
        self._order = order or self._likeliest_order()

    def read(self, text: str) -> datetime.date | None:
        if is_blank(text) or text in self._unyeared:
            return None
        readings = self._readings[text]
        if not readings:
            raise BadCell(f"{quoted(text)} is not a date. Write it like 2026-03-17.")
        if self._order not in readings:
            raise BadCell(f"{quoted(text)} is not a date with the {_ORDERS[self._order]}, as the others are.")
        return readings[self._order]

    def _likeliest_order(self) -> str:
        fits = {order: sum(order in found for found in self._readings.values()) for order in _ORDERS}
        best = [order for order in _ORDERS if fits[order] == max(fits.values())]
        if len(best) > 1 and "ymd" in best:
            best.remove("ymd")  # Nobody who writes 17/03/26 means 2017.
        for text, found in self._readings.items():
            if len({found.get(order) for order in best} - {None}) > 1:
                choices = {order: f"{found[order].day} {found[order]:%B %Y}" for order in best}
                self.question = Question("dates", f"Which day is {quoted(text)}?", choices)
                break
        return best[0]


def _readings(text: str, year: int | None) -> dict[str, datetime.date]:
    """The day that the text means under each order of day, month and year in which it is a date."""
    serial = as_number(text)
    if serial is not None and 10_000 <= serial < 80_000:
        return dict.fromkeys(_ORDERS, _SERIAL_ZERO + datetime.timedelta(days=int(serial)))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _TIME.sub(" ", folded(text)).strip())
    numbers = re.findall(r"[0-9]+", text)
    month = _month(text)
    if len(numbers) + bool(month) == 2 and all(len(number) <= 2 for number in numbers):
        if year is None:
            raise NoYear
        numbers.append(str(year))
    if month and len(numbers) == 2:
        day, years = reversed(numbers) if len(numbers[0]) == 4 else numbers
        numbers = [years.zfill(2), str(month), day]
    elif month or len(numbers) != 3:
        return {}
    found = {}
    for order in _ORDERS:
        part = dict(zip("ymd" if month or len(numbers[0]) == 4 else order, numbers, strict=True))
        with suppress(ValueError, OverflowError):
            found[order] = datetime.date(_full_year(part["y"]), int(part["m"]), int(part["d"]))
    return found


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (1900 if year >= 69 else 2000)  # The rule of POSIX.
    if not 1900 <= year <= 2200:
        raise ValueError(digits)
    return year


def _month(text: str) -> int | None:
    """The last month named, since a weekday comes first and Spanish `mar.` is also Tuesday."""
    for word in map(keyword, reversed(re.findall(r"[^\W\d_]{3,}", text))):
        months = [n for n, names in enumerate(_MONTHS, 1) if any(m.startswith(word) for m in names.split())]
        if len(months) == 1:
            return months[0]
    return None
