"""Enter, withdraw and seed an event's players. A late entry or a withdrawal changes only the rounds not yet opened."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from games.deletion import purge
from league import signals
from league.draw import byes, fixtures, lineup, pairs, rounds, sections
from league.draw.formats import get_format
from league.models import Entry, Event, Player
from league.validators import lock_event, lock_unfinished


def enter(event: Event, player: Player) -> Entry:
    """Enter a player, or bring back one who withdrew. Entering twice changes nothing."""
    change_field(event, arriving=[player])
    return event.entries.get(player=player)


def withdraw(event: Event, player: Player) -> None:
    """Stop pairing a player. Their results stay, and so does a match that they are in the middle of."""
    change_field(event, leaving=[player])


@transaction.atomic
def drop_idle(event: Event, among: Collection[int] | None = None) -> list[Player]:
    """Withdraw a ladder's idle players. Given `among`, withdraw only those of these ids who are still idle."""
    lock_unfinished(event)
    idle = [player for player in get_format(event).idle(event) if among is None or player.pk in among]
    if idle:  # Someone who won a match after they had withdrawn has a place to lose as well.
        get_format(event).on_withdrawal(event, [player.pk for player in idle])
    change_field(event, leaving=idle)
    return idle


@transaction.atomic
def change_field(event: Event, *, arriving: Collection[Player] = (), leaving: Collection[Player] = ()) -> None:
    """Check several players in and out at once."""
    lock_unfinished(event)
    fixtures.check_in_league(event, [*arriving, *leaving])
    arriving, leaving = pairs.going_with(event, arriving, leaving)
    before = rounds.field(event)
    _arrive(event, arriving)
    _leave(event, leaving)
    if arriving and (latest := rounds.latest(event)):
        byes.restore(event, latest)
    if rounds.field(event) != before:
        if arriving:
            signals.event_grew.send(Event, event=event)
        if event.sections > 1 and event.rounds.exists():
            sections.assign(event)
        rounds.reschedule(event)
        get_format(event).on_results_changed(event)  # Someone who is back takes their empty seat in a bracket.


def _arrive(event: Event, players: Collection[Player]) -> None:
    entered = set(event.entries.values_list("player", flat=True))
    new = [player for player in dict.fromkeys(players) if player.pk not in entered]
    if new and not event.format_spec.free_seating and event.rounds.exists():
        raise ValidationError(f"The bracket has been drawn. To add {new[0]}, unpair its first round.")
    made = Entry.objects.bulk_create(Entry(event=event, player=player) for player in new)
    if len(made) <= event.format_spec.most_players:  # History for thousands would double the time.
        Entry.history.bulk_history_create(made)
    _mark(event.entries.filter(player__in=players, withdrawn=True), withdrawn=False)


def _leave(event: Event, players: Collection[Player]) -> None:
    present, seats = event.entries.filter(player__in=players, withdrawn=False), event.fixtures.released()
    seated = Exists(seats.filter(home=OuterRef("player"))) | Exists(seats.filter(away=OuterRef("player")))
    if event.partners:
        seated |= Q(Exists(seats.with_partner(OuterRef("player"))))
    if event.fixtures.numbered().exists():  # How far others have climbed depends on who started above them.
        seated |= Q(starting_place__isnull=False)
    if played := list(present.filter(seated).values_list("player", flat=True)):
        get_format(event).on_withdrawal(event, played)
    _mark(present.filter(seated), withdrawn=True)
    purge(present)
    if played:
        byes.lapse(event, played)


def _mark(entries: QuerySet[Entry], *, withdrawn: bool) -> None:
    changed = list(entries)
    for entry in changed:
        entry.withdrawn = withdrawn
    Entry.objects.filter(pk__in=[entry.pk for entry in changed]).update(withdrawn=withdrawn)
    Entry.history.bulk_history_create(changed, update=True)


@transaction.atomic
def seed(event: Event, players: Sequence[Player]) -> None:
    """Enter these players as seeds 1, 2, 3 and so on. Anyone else in the event is left unseeded."""
    lock_unfinished(event)
    if rounds.latest(event):
        raise ValidationError(f"{event} has been paired, so its seeds are fixed. Unpair the first round first.")
    if len(set(players)) < len(players):
        raise ValidationError("A player can have only one seed.")
    change_field(event, arriving=players)
    if lineup.store_seeds(event, [player.pk for player in players]):
        rounds.reschedule(event)


@transaction.atomic
def set_starting_order(event: Event, players: Sequence[Player]) -> None:
    """Enter these players as the top of a challenge ladder, and apply its results and drops to that order."""
    lock_event(event)
    if not event.format_spec.has_starting_order:
        raise ValidationError(f"{event} is not a challenge ladder, so it has no starting order.")
    if twice := [player for player, times in Counter(players).items() if times > 1]:
        raise ValidationError(f"{twice[0]} is in the order more than once. A player has only one place.")
    if len(players) > (most := event.format_spec.most_players):
        raise ValidationError(f"A starting order holds at most {most:,} players.")
    places = {player.pk: place for place, player in enumerate(players, start=1)}
    if list(places) == lineup.starting_order(event):
        return
    pairs.check_sides(event, players)
    if not event.fixtures.numbered().exists():
        event.entries.filter(player__in=places).update(drops=[])
    dropped = set(event.entries.exclude(drops=[]).values_list("player", flat=True))
    change_field(event, arriving=[player for player in players if player.pk not in dropped])
    changed = [entry for entry in event.entries.all() if entry.starting_place != places.get(entry.player_id)]
    for entry in changed:
        entry.starting_place = places.get(entry.player_id)
        entry.placed_on = (entry.placed_on or event.league.today()) if entry.starting_place else None
    Entry.objects.bulk_update(changed, ["starting_place", "placed_on"], batch_size=200)
    rounds.update_standings(event, [])


@transaction.atomic
def move(event: Event, wanted: Mapping[Player, int]) -> None:
    """Put players who have not been paired yet into these sections, counted from 1. The rest stay where they are.

    Someone who is alone in their section can be moved at any time, and their results go with them.
    """
    lock_unfinished(event)
    if event.sections == 1:
        raise ValidationError(f"{event} has no sections. Choose how many in its settings.")
    assigned, alone = sections.by_player(event), {each.player for each in sections.alone(event)}
    for player, section in wanted.items():
        if player.pk not in assigned:
            raise ValidationError(f"{player} is not in {event}. Check them in first.")
        if not 1 <= section <= event.sections:
            raise ValidationError(f"{event} has sections 1 to {event.sections}, and no section {section}.")
        if section != assigned[player.pk] and sections.has_played(event, player):
            if player not in alone:
                raise ValidationError(f"{player} has been paired in their section. Unpair them first.")
            fixtures.clear(event.fixtures.waiting_byes().filter(home=player))  # The new section would make them score.
    sections.store(event, moved := assigned | {player.pk: section for player, section in wanted.items()})
    if moved != assigned:
        rounds.reschedule(event)
