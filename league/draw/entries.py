"""Who is in an event. Coming late or leaving early changes only the rounds that are not yet open."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from league import signals
from league.checking import lock_unfinished
from league.draw import lineup, rounds, seating
from league.models import Entry, Event, Player


def enter(event: Event, player: Player) -> Entry:
    """Enter a player, or bring back one who withdrew. Entering twice changes nothing."""
    change_field(event, arriving=[player])
    return event.entries.get(player=player)


def withdraw(event: Event, player: Player) -> None:
    """Stop pairing a player. Their results stay, and so does a match that they are in the middle of."""
    change_field(event, leaving=[player])


@transaction.atomic
def change_field(event: Event, *, arriving: Collection[Player] = (), leaving: Collection[Player] = ()) -> None:
    """Check several players in and out at once."""
    lock_unfinished(event)
    seating.check_in_league(event, [*arriving, *leaving])
    before = rounds.field(event)
    for player in arriving:
        _arrive(event, player)
    for entry in event.entries.filter(player__in=leaving, withdrawn=False):
        if event.fixtures.of(entry.player_id).released().exists():
            entry.withdrawn = True
            entry.save(update_fields=["withdrawn"])
        else:
            entry.delete()
    if rounds.field(event) != before:
        if arriving:
            signals.event_grew.send(Event, event=event)
        rounds.reschedule(event)
        event.system.follow_results(event)  # Someone who is back takes their empty seat in a bracket.


def _arrive(event: Event, player: Player) -> None:
    entry = event.entries.filter(player=player).first()
    if entry is None:
        if not event.system.free_seating and event.rounds.exists():
            raise ValidationError(f"The bracket has been drawn. To add {player}, unpair its first round.")
        Entry.objects.create(event=event, player=player)
    elif entry.withdrawn:
        entry.withdrawn = False
        entry.save(update_fields=["withdrawn"])


@transaction.atomic
def seed(event: Event, players: Sequence[Player]) -> None:
    """Enter these players as seeds 1, 2, 3 and so on. Anyone else in the event is left unseeded."""
    lock_unfinished(event)
    if rounds.latest(event):
        raise ValidationError(f"{event} has been paired, so its seeds are fixed. Unpair the first round first.")
    if len(set(players)) < len(players):
        raise ValidationError("A player can have only one seed.")
    change_field(event, arriving=players)
    lineup.store_seeds(event, [player.pk for player in players])
    rounds.reschedule(event)
