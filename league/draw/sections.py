"""Assign an event's players to sections, and pair each section by itself. Whoever writes holds the lock."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import F
from simple_history.utils import bulk_update_with_history

from league import tallies
from league.draw import lineup
from league.draw.algorithms.pairing import History, Pairing
from league.models import Entry, Event, Player, Season


def by_player(event: Event) -> dict[int, int]:
    """Map each player's id to their section, from 1. Anyone with none stored gets the one that `assign` would store."""
    if event.sections == 1:
        return {}
    by_strength = F("seed").asc(nulls_last=True), F("player__rating__value").desc(nulls_last=True), "pk"
    rows = list(lineup.sides(event).order_by(*by_strength).values_list("player", "section", "withdrawn"))
    assigned = {player: min(section, event.sections) for player, section, _ in rows if section}
    waiting = [player for player, section, _ in rows if not section]
    if event.by_division:
        # Read afresh, as the event's lock does not reload its season.
        placed = Season.objects.get(pk=event.season_id).placed() if waiting else {}
        return assigned | {player: min(placed.get(player, event.sections), event.sections) for player in waiting}
    sizes = Counter(section for _, section, withdrawn in rows if not withdrawn)
    numbers = range(1, event.sections + 1)
    for nth, player in enumerate(waiting):  # Snake seeding, so that the sections are of similar strength.
        assigned[player] = min(numbers[:: -1 if nth // event.sections % 2 else 1], key=sizes.__getitem__)
        sizes[assigned[player]] += 1
    return assigned


def assign(event: Event) -> None:
    if event.sections > 1:
        store(event, by_player(event))


def store(event: Event, sections: Mapping[int, int | None]) -> None:
    changed = [entry for entry in event.entries.all() if entry.section != sections.get(entry.player_id, entry.section)]
    for entry in changed:
        entry.section = sections[entry.player_id]
    bulk_update_with_history(changed, Entry, ["section"])
    if changed and (resting := list(event.fixtures.released().filter(away=None).values_list("home", flat=True))):
        tallies.refresh(event, resting)  # A bye scores by the matches of its section.


def has_played(event: Event, player: Player) -> bool:
    return event.fixtures.released().involving(player).exists()


def bring_together(event: Event, first: Player, second: Player | None) -> None:
    """Make sure that two players who are to meet are in one section, by moving one who has not been paired yet."""
    assign(event)
    assigned = by_player(event)
    if second is None or assigned.get(first.pk) == assigned.get(second.pk):
        return None
    for mover, other in ((second, first), (first, second)):
        if not has_played(event, mover):
            return store(event, {mover.pk: assigned[other.pk]})
    here, there = (event.section_names[assigned[player.pk] - 1] for player in (first, second))
    raise ValidationError(f"{first} is in {here} and {second} in {there}. Choose two players of one section.")


class Alone(NamedTuple):
    """The only player who is present in a section, and the section that they could join."""

    player: Player
    section_name: str
    nearest: int
    nearest_name: str


def alone(event: Event) -> list[Alone]:
    """List those who have nobody to play in their section. The nearest with players is the lower of two as near."""
    if event.sections == 1 or event.finished or not _field_is_settled(event):
        return []
    assigned, present, names = by_player(event), lineup.field(event), event.section_names
    sizes = Counter(assigned[player] for player in present)
    found = []
    for player in Player.objects.filter(pk__in=[player for player in present if sizes[assigned[player]] == 1]):
        own = assigned[player.pk]
        others = [(abs(other - own), other < own, other) for other in sizes if other != own]
        if others and not event.fixtures.in_play().involving(player).exists():
            *_, nearest = min(others)
            found.append(Alone(player, names[own - 1], nearest, names[nearest - 1]))
    return found


def _field_is_settled(event: Event) -> bool:
    """Whether a short section has to be put up with, as nobody is about to fill it or choose fewer sections."""
    return event.by_division or (event.runs_itself and event.due) or event.rounds.exists()


def even_sizes(players: int, event: Event | None) -> list[int]:
    count = event.sections if event else 1
    return [(players + nth) // count for nth in range(count)]


def too_few(event: Event) -> str:
    if event.sections == 1:
        return ""
    assigned, present = by_player(event), lineup.field(event)
    sizes = Counter(assigned[player] for player in present)
    short = [name for number, name in enumerate(event.section_names, start=1) if sizes[number] < 2]
    if len(short) == event.sections or (short and not _field_is_settled(event)):
        return f"{short[0]} has fewer than two players. Check more in, or change the sections."
    return ""


def side_by_side(
    event: Event, pair: Callable[[list[int], History], Sequence[Sequence[Pairing]]]
) -> list[list[Pairing]]:
    """Pair each section with `pair`, from its own players and history, and join the results into common rounds.

    Someone who is alone in a section is left out: the draw denies them no match, so they have no bye.
    """
    assigned, present, history = by_player(event), lineup.field(event), lineup.history(event)
    if not assigned:
        return list(map(list, pair(present, history)))
    schedules = []
    for section in range(1, event.sections + 1):
        own = {player for player, each in assigned.items() if each == section}
        if len(players := [player for player in present if player in own]) > 1:
            schedules.append(pair(players, [[table for table in tables if table.players & own] for tables in history]))
    return [sorted(chain(*tables), key=lambda table: table.is_bye) for tables in zip_longest(*schedules, fillvalue=())]
