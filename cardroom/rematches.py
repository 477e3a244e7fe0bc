"""A rematch after a casual game: one player offers it, and the other accepts by asking too.

It is stored as a new table with the same players and terms, so the last game keeps its score sheet, seed and review.
"""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from cardroom import clocks, play, presence, seating
from cardroom.models import LINGER, Table


def offered_by(table: Table) -> int | None:
    """The seat whose offer stands. On a live clock an offer soon lapses, as its player will have left."""
    stands_for = timedelta(seconds=table.move_seconds) if table.slow else LINGER
    return table.rematch_offered_by if timezone.now() - table.changed_at < stands_for else None


def ask(table: Table, seat: int) -> Table:
    """Offer a rematch, or accept the opponent's offer. A bot always accepts. Asking again changes nothing."""
    if table.match_id:
        raise ValidationError("A league's match has no rematch. Start a game with a friend.", code="league_match")
    if not (table.begun and table.over):
        raise ValidationError("A rematch can follow only a game that has been played.", code="not_over")
    with transaction.atomic():
        table = Table.objects.select_for_update().get(pk=table.pk)
        if table.rematch_id is None and (offer := offered_by(table)) != seat:
            if table.version_id or offer is not None:
                _store(table, None, _open(table))
            else:
                _store(table, seat)
    return play.reread(table)


def decline(table: Table) -> Table:
    """Turn down the opponent's offer, or withdraw one's own."""
    with transaction.atomic():
        table = Table.objects.select_for_update().get(pk=table.pk)
        if table.rematch_offered_by is not None:
            _store(table, None)
    return play.reread(table)


def _open(table: Table) -> Table:
    host, other = (seating.Sitter(seat.user, seat.key, seat.name) for seat in (table.sitters[0], table.sitters[1]))
    clock = clocks.live(table.move_seconds, table.reserve_seconds)
    rematch = seating.open_table(
        host, table.rules, table.version, clock, practice=table.practice, memory_aid=table.memory_aid
    )
    if not table.version_id:
        # Whoever offered it may have left since. So a live game begins only when both have come to it.
        presence.depart(rematch, 0)
        presence.depart(seating.join(rematch, other), 1)
    return rematch


def _store(table: Table, offer: int | None, rematch: Table | None = None) -> None:
    table.rematch_offered_by, table.rematch = offer, rematch
    table.moment, table.changed_at = table.moment + 1, timezone.now()
    table.save(update_fields=["rematch_offered_by", "rematch", "moment", "changed_at"])
