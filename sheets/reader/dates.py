"""Parse dates as people spell them. A column is read as a whole, since one row can settle the others."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from sheets.reader.exceptions import CellError, Question, quoted
from sheets.reader.values import as_number, checked, folded, is_blank, keyword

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
_LEAP_YEAR = 2000


class Calendar:
    """Reads the dates of one column, and holds a `question` if they could be read in two ways."""

    def __init__(self, texts: Mapping[int, str], order: str = "", year: str = "") -> None:
        """`texts` has each row's date by its number. `year` is that of the first date that has none."""
        self.question: Question | None = None
        self.note = ""
        self._texts = texts
        read = {text: _readings(text) for text in dict.fromkeys(texts.values())}
        self._readings = {text: readings for text, (readings, _) in read.items()}
        self._order = order or self._likeliest_order()
        self._yearless = {text for text, (readings, yearless) in read.items() if yearless and readings}
        self._years: dict[int, int] = {}
        if re.fullmatch(r"(19|2[01])\d\d", year):
            self._count_years(int(year))
        elif first := next((text for text in read if text in self._yearless), None):
            this_year = datetime.date.today().year
            examples = {str(each): f"it is in {each}" for each in (this_year, this_year - 1)}
            self.question = Question("year", f"The date {quoted(first)} has no year. Which is it?", {}, examples)

    def read(self, row: int) -> datetime.date | None:
        text = self._texts.get(row, "")
        if is_blank(checked(text, "the date")):
            return None
        readings = self._readings[text]
        if not readings:
            raise CellError(f"{quoted(text)} is not a date. Write it like 2026-03-17.")
        if self._order not in readings:
            raise CellError(f"{quoted(text)} is not a date with the {_ORDERS[self._order]}, as the others are.")
        if text not in self._yearless:
            return readings[self._order]
        try:
            return readings[self._order].replace(year=self._years[row]) if row in self._years else None
        except ValueError:
            raise CellError(f"{quoted(text)} is not a day of {self._years[row]}.") from None

    def _count_years(self, year: int) -> None:
        """A date with no year is the nearest such day to the one above, unless all run forwards through one year."""
        days = {row: day for row, text in self._texts.items() if (day := self._readings[text].get(self._order))}
        yearless = [day for row, day in days.items() if self._texts[row] in self._yearless]
        forwards = yearless == sorted(yearless)
        above: datetime.date | None = None
        for row, day in days.items():
            if self._texts[row] not in self._yearless:
                year = day.year if self._years else year
            else:
                if above and self._years and abs(months := day.month - above.month) > 6:
                    year += 1 if months < 0 else 0 if forwards else -1
                self._years[row] = year
            above = day
        if len(set(self._years.values())) > 1:
            first, *_, last = (f"{quoted(self._texts[row])} in {year}" for row, year in self._years.items())
            self.note = f"The dates have no year, and are read as running from {first} to {last}."

    def _likeliest_order(self) -> str:
        fits = {order: sum(order in found for found in self._readings.values()) for order in _ORDERS}
        best = [order for order in _ORDERS if fits[order] == max(fits.values())]
        if len(best) > 1 and "ymd" in best:
            best.remove("ymd")  # Nobody who writes 17/03/26 means 2017.
        for text, found in self._readings.items():
            if len({found.get(order) for order in best} - {None}) > 1:
                shown = "%B" if _readings(text)[1] else "%B %Y"
                choices = {order: f"{found[order].day} {found[order]:{shown}}" for order in best}
                self.question = Question("dates", f"Which day is {quoted(text)}?", choices)
                break
        return best[0]


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    return bool(_readings(text)[0])


@lru_cache(maxsize=4096)
def is_full_date(text: str) -> bool:
    """Whether text is a date with its year, which no name is."""
    readings, yearless = _readings(text)
    return bool(readings) and not yearless and as_number(text) is None


def _readings(text: str) -> tuple[dict[str, datetime.date], bool]:
    """Return the day that the text means under each order in which it is a date, and whether it lacks its year."""
    serial = as_number(text)
    if serial is not None and 10_000 <= serial < 80_000:
        return dict.fromkeys(_ORDERS, _SERIAL_ZERO + datetime.timedelta(days=int(serial))), False
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _TIME.sub(" ", folded(text)).strip())
    numbers = re.findall(r"[0-9]+", text)
    month = month_in(text)
    yearless = len(numbers) + bool(month) == 2 and all(len(number) <= 2 for number in numbers)
    if yearless:
        numbers.append(str(_LEAP_YEAR))
    if month and len(numbers) == 2:
        day, years = reversed(numbers) if len(numbers[0]) == 4 else numbers
        numbers = [years.zfill(2), str(month), day]
    elif month or len(numbers) != 3:
        return {}, False
    found = {}
    for order in _ORDERS:
        part = dict(zip("ymd" if month or len(numbers[0]) == 4 else order, numbers, strict=True))
        with suppress(ValueError, OverflowError):
            found[order] = datetime.date(_full_year(part["y"]), int(part["m"]), int(part["d"]))
    return found, yearless


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (1900 if year >= 69 else 2000)  # The rule of POSIX.
    if not 1900 <= year <= 2200:
        raise ValueError(digits)
    return year


def month_in(text: str) -> int | None:
    """Return the last month named, since a weekday comes first and Spanish `mar.` is also Tuesday."""
    for word in map(keyword, reversed(re.findall(r"[^\W\d_]{3,}", text))):
        months = [n for n, names in enumerate(_MONTHS, 1) if any(m.startswith(word) for m in names.split())]
        if len(months) == 1:
            return months[0]
    return None
