"""The few fixed things that two people can say at a table. There is no free chat, so nothing needs moderating.

A greeting leaves the table's moment alone, or it would make the opponent's move stale.
"""

from datetime import timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from cardroom import play
from cardroom.models import Table
from core.ratelimit import RateLimit

WORDS = {
    "hello": "Hello",
    "good_luck": "Good luck",
    "well_played": "Well played",
    "thanks": "Thank you",
    "one_moment": "One moment",
    "good_game": "Good game",
}
SHOWN_FOR = timedelta(seconds=30)
GREETINGS = RateLimit("greetings", 6, 60)


class Greeting(NamedTuple):
    number: int
    """Its place among all the table's greetings, from 1."""
    seat: int
    greeting: str
    at: float

    @property
    def words(self) -> str:
        return WORDS[self.greeting]


def latest(table: Table) -> list[Greeting]:
    """Each player's last greeting, the earlier first."""
    return [Greeting(**each) for each in table.greetings]


def shown(table: Table) -> list[Greeting]:
    """Those that are still news. On a slow clock, the opponent may not look for as long as a move takes."""
    since = timezone.now() - (timedelta(seconds=table.move_seconds) if table.slow else SHOWN_FOR)
    return [each for each in latest(table) if each.at > since.timestamp()]


def greet(table: Table, seat: int, greeting: str) -> Table:
    """Say one of `WORDS`. Saying it again at once changes nothing, so a request can be repeated."""
    if greeting not in WORDS:
        raise ValidationError(f"Choose one of the greetings: {', '.join(WORDS)}.", code="unknown_greeting")
    if table.version_id:
        raise ValidationError("A bot cannot be greeted.", code="against_a_bot")
    if not table.begun:
        raise ValidationError("You can greet your opponent once the game has begun.", code="not_begun")
    now = timezone.now()
    repeats = (each for each in latest(table) if each.at > (now - SHOWN_FOR).timestamp())
    if any((each.seat, each.greeting) == (seat, greeting) for each in repeats):
        return table
    GREETINGS.spend(f"{table.key} {seat}")
    with transaction.atomic():
        table = Table.objects.select_for_update().get(pk=table.pk)
        table.greeting_count += 1
        said = Greeting(table.greeting_count, seat, greeting, now.timestamp())
        table.greetings = [each._asdict() for each in [*(each for each in latest(table) if each.seat != seat), said]]
        table.save(update_fields=["greetings", "greeting_count"])
    return play.reread(table)
