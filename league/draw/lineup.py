"""What a format pairs from: who is in the event, in what order, who has met and who is kept apart."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F, QuerySet
from simple_history.utils import bulk_update_with_history

from league.draw.algorithms.pairing import Pairing
from league.models import Entry, Event, League, Player


def sides(event: Event) -> QuerySet[Entry]:
    """The entries that are drawn against each other. With partners those are the pairs', and not each person's."""
    return event.entries.filter(player__partner_0__isnull=False) if event.partners else event.entries.all()


def present(event: Event) -> QuerySet[Entry]:
    return sides(event).filter(withdrawn=False)


def field(event: Event) -> list[int]:
    """The players who are to be paired: seeds first, then in order of entry."""
    return list(present(event).order_by(F("seed").asc(nulls_last=True), "pk").values_list("player", flat=True))


def starting_order(event: Event) -> list[int]:
    """The players with whom a challenge ladder starts, from the top."""
    placed = sides(event).exclude(starting_place=None)
    return list(placed.order_by("starting_place", "pk").values_list("player", flat=True))


def history(event: Event) -> list[list[Pairing]]:
    """The pairings of the opened rounds. Make-up matches count with the first."""
    by_round = defaultdict(list)
    for number, home, away in event.fixtures.released().values_list("round__number", "home", "away"):
        by_round[number or 1].append(Pairing(home, away))
    return [by_round[number] for number in sorted(by_round)]


def store_seeds(event: Event, players: Sequence[int]) -> bool:
    """Seed the players in this order, and return whether any seed changed."""
    seeds = {player: number for number, player in enumerate(players, start=1)}
    changed = [entry for entry in event.entries.all() if entry.seed != seeds.get(entry.player_id)]
    for entry in changed:
        entry.seed = seeds.get(entry.player_id)
    bulk_update_with_history(changed, Entry, ["seed"])
    return bool(changed)


def kept_apart(league: League) -> set[frozenset[int]]:
    """The pairs of players, by id, whom a Swiss draw keeps from meeting."""
    kept = Player.objects.filter(league=league, kept_apart_from__isnull=False).order_by()
    return set(map(frozenset, kept.values_list("pk", "kept_apart_from")))
