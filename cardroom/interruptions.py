"""What an organiser does to a league's table: end it, resume it, or free a seat at it.

A hand that is interrupted is cancelled, and all later deals come from a new seed. The old one is public once a table
has ended, and whoever takes a freed seat must not see the cards of the person who had it.
"""

from collections.abc import Iterator
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from accounts.models import User
from cardroom import play
from cardroom.models import Interruption, Table
from games.models import Match
from league.models import Fixture, League
from league.results import corrections, writes

NO_TABLE = "Its table is not on this site, so it cannot be played on. Enter its result instead."
RESUMED = (
    "The table is open again. The hand that was in play is cancelled and dealt afresh, "
    "and each player's clock waits until they are back."
)


def follow_match(match: Match, **details: object) -> list[str]:
    """End or resume the table of a match that an organiser has just changed, and say what was done."""
    while table := Table.objects.filter(match=match, stored_game__isnull=False).first():
        with suppress(play.Stale):
            if play.may_go_on(match):
                if not table.over:
                    return []
                play.resume(table)
                return [RESUMED]
            if table.over:
                play.store(table)  # Its result is the match's, so what it shows has changed.
                return []
            play.end(table, Table.Ending.ORGANISER, match.winner)
            return ["Play at the table ends."]
    return [] if match.over else [NO_TABLE]


def free_seat(fixture: Fixture, seat: int, *, by: User) -> writes.Written:
    """Take a seat from the browser or account that holds it, so that its player can sit down from another."""
    name = fixture.players[seat]
    with writes.locked(fixture) as match:
        while table := Table.objects.unfinished().filter(match=match, seats__number=seat).first():
            freed = Interruption(match=match, seat=seat, by=by)
            with suppress(play.Stale):
                play.interrupt(table, freed, awaited=sorted({seat, *table.awaited}))
                table.seats.filter(number=seat).delete()
                cancelled = ["The hand in play is cancelled and dealt afresh."] if table.begun else []
                told = "Both players are told, and it goes in the match's history."
                return writes.Written([f"{name}'s seat is freed for whoever has their link.", *cancelled, told])
    raise ValidationError(f"{name} has no seat to free: nobody holds it, or the table has ended.", code="no_seat")


def unfinished(league: League) -> QuerySet[Fixture]:
    """The matches in play at the league's tables. Its file cannot carry their tables, which hold hidden cards."""
    own = Fixture.objects.filter(event__season__league=league, match__refereed=True, match__over=False)
    return own.none() if league.refereed else own.for_display().order_by("pk")


def history(fixture: Fixture, **details: object) -> Iterator[corrections.Change]:
    for each in Interruption.objects.filter(match=fixture.match_id).select_related("by"):
        who = str(each.by or "Upcard")
        yield corrections.Change(each.at, who, each.in_words([player.name for player in fixture.players]))
