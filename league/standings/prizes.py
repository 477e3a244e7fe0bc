"""Read an event's prizes as its organiser wrote them, and split them among players who share a place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

_UNIT = r"[A-Z]{0,2}[$€£¥₹₩₪₺₽฿₱]|[A-Z]{3}|(?i:kr\.?|zł|kč|(?:dollar|euro|pound|point)s?)|%"
_NUMBER = r"(?P<whole>\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,12})(?:(?P<mark>[.,])(?P<cents>\d\d?))?"
_AMOUNT = re.compile(rf"(?P<before>(?:{_UNIT}) ?|){_NUMBER}(?P<after> ?(?:{_UNIT})|)")
_PLACE = re.compile(r"^(?:\d{1,3}(?:st|nd|rd|th)(?: place| prize)?\b[\s:=–-]*|\d{1,3}[.:)]\s+)", re.IGNORECASE)
# The comma of $1,500 or 12,50 € is part of its number, whereas those of 200,100,50 separate prizes.
_IN_A_NUMBER = r"(?<=\d)(?:(?<!\d{3}),\d{3}(?!\d)|,000|,\d\d ?(?:€|kr|zł|EUR))"
_BETWEEN = re.compile(rf"[;/]|(?!{_IN_A_NUMBER}),")


class Amount(NamedTuple):
    value: Decimal
    before: str = ""
    after: str = ""
    mark: str = "."

    @property
    def unit(self) -> str:
        return (self.before + self.after).strip()

    def __str__(self) -> str:
        """Rounded down, so that shares never add up to more than there is."""
        digits = f"{self.value.quantize(Decimal('0.01'), ROUND_DOWN):,}".removesuffix(".00")
        if self.mark == ",":
            digits = digits.replace(",", " ").replace(".", ",")
        return f"{self.before}{digits}{self.after}"


def read_amount(text: str) -> Amount | None:
    if not (found := _AMOUNT.fullmatch(" ".join(text.split()))):
        return None
    value = Decimal(f"{re.sub('[,. ]', '', found['whole'])}.{found['cents'] or 0}")
    return Amount(value, found["before"], found["after"], found["mark"] or ".")


def by_place(text: str, fee: str = "", entrants: int = 0) -> list[str]:
    """List the prizes, from first place down. A percentage is of the entrants' fees, if the fee is an amount."""
    lines = [line for line in text.splitlines() if line.strip()]
    prizes = [_PLACE.sub("", each.strip()) for each in (_BETWEEN.split(lines[0]) if len(lines) == 1 else lines)]
    paid = read_amount(fee)

    def worked_out(prize: str) -> str:
        if paid and entrants and (share := read_amount(prize)) and share.unit == "%":
            return str(paid._replace(value=paid.value * entrants * share.value / 100))
        return prize

    return [worked_out(prize) for prize in prizes if prize]


def share_of(prizes: Sequence[str], place: int, players: int) -> str:
    """What each of the players who share a place wins. They pool the prizes of all the places that they fill."""
    pooled = prizes[place - 1 : place - 1 + players]
    if players == 1:
        return "".join(pooled)
    amounts, things = defaultdict(list), []
    for part in (part for prize in pooled for part in re.split(r" \+ | and ", prize)):
        if amount := read_amount(part):
            amounts[amount.unit].append(amount)
        else:
            things.append(part)
    shares = [
        str(same[0]._replace(value=sum((each.value for each in same), Decimal()) / players))
        for same in amounts.values()
    ]
    return " and ".join([*shares, *([f"a share of {' and '.join(things)}"] if things else [])])
