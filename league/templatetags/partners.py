from django import template

from games.models import TABLES, Hand
from league.models import Fixture, Player

register = template.Library()


@register.filter
def who_played(fixture: Fixture, hand: Hand) -> tuple[Player, Player]:
    return fixture.partners_at(hand.table, hand.number)


@register.filter
def both_tables(fixture: Fixture, deal: int) -> list[tuple[Player, Player]]:
    return [fixture.partners_at(table, deal) for table, _ in TABLES]
