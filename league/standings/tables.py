"""The tables of events and seasons."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from heapq import nlargest

from django.db.models import Q, QuerySet, Sum

from league.draw.formats import get_format
from league.models import Entry, Event, Fixture, Player, Season
from league.models.events import TALLY_FIELDS
from league.ranking import Night, RankedTable, rank_entries, rank_sides
from league.tiebreaks import Arrangement, Points, Record


def event_table(event: Event, after_round: int | None = None) -> RankedTable:
    """The event's table as it stands, or as it stood after a round."""
    return rank_entries(event, get_format(event).arrangement(event), after_round)


def sides_table(event: Event, also: Collection[int] = ()) -> RankedTable:
    """The table from which a play-off is seeded.

    Drawn partners may have changed every round. So the pairs of the moment, and `also` those, are ranked by their two
    people's results together.
    """
    arrangement = get_format(event).arrangement(event)
    if not event.shares_results or arrangement.places is not None:
        return rank_sides(event, arrangement)
    own = {player: Record(*tally) for player, *tally in event.entries.values_list("player", *TALLY_FIELDS)}
    entered = event.entries.filter(Q(withdrawn=False) | Q(player__in=also), player__partner_0__isnull=False)
    records = {
        pair: own.get(first, Record()).plus(own.get(second, Record()))
        for pair, first, second in entered.values_list("player", "player__partner_0", "player__partner_1")
    }
    worth, fixtures = event.points, Fixture.objects.filter(event=event)
    return RankedTable(
        worth.earned_by(records), records, event.tiebreak_order, fixtures, arrangement=arrangement, net=worth.net
    )


def counted_events(season: Season) -> QuerySet[Event]:
    counted = season.events.whose_format(lambda format: format.in_season_table)
    return counted.filter(counts_for_season=True, hidden=False).exclude(state=Event.State.CANCELLED)


def worth_in(season: Season, event: Event) -> Points:
    """Return what an event's results are worth in the season, which adds up net points or match points but not both."""
    return event.points._replace(net=season.net_points)


def season_table(season: Season, only: Q | None = None) -> RankedTable:
    """The season's events, or `only` some, added up by its method. Records and tiebreaks take in every counted one."""
    events = list(counted_events(season).filter(only or Q()))
    entries = Entry.objects.exclude(won=0, drawn=0, lost=0, byes=0)
    if season.method == Season.Method.BEST:
        points, records, nights = _best_events(season, events, entries)
    else:
        (points, records), nights = _all_events(season, events, entries), None
    unranked = {}
    if season.method == Season.Method.AVERAGE:
        for player, record in records.items():
            if record.played < season.minimum_matches:
                unranked[player] = f"{record.played} of {season.minimum_matches} matches needed"
    unranked |= {guest: "guest" for guest in _guests(season) if guest in records}
    fixtures, divided = Fixture.objects.filter(event__in=events), Arrangement(season.division_names, season.placed())
    return RankedTable(
        points, records, season.tiebreak_order, fixtures, unranked, nights, arrangement=divided, net=season.net_points
    )


def _all_events(
    season: Season, events: list[Event], entries: QuerySet[Entry]
) -> tuple[dict[int, Decimal], dict[int, Record]]:
    average, by_worth = season.method == Season.Method.AVERAGE, defaultdict(list)
    for event in events:
        by_worth[worth_in(season, event)].append(event)
    records: defaultdict[int, Record] = defaultdict(Record)
    points: defaultdict[int, Decimal] = defaultdict(Decimal)
    for worth, alike in by_worth.items():
        for player, *tally in (
            entries.filter(event__in=alike).values_list("player").annotate(*(Sum(name) for name in TALLY_FIELDS))
        ):
            record = Record(*tally)
            records[player] = records[player].plus(record)
            # An average is over the matches played, and a bye is not one.
            points[player] += worth.earned(record._replace(byes=0) if average else record)
    for player, record in records.items():
        if average and record.played:
            points[player] = round(points[player] / record.played, 3)
    return points, records


def _best_events(
    season: Season, events: list[Event], entries: QuerySet[Entry]
) -> tuple[dict[int, Decimal], dict[int, Record], Callable[[int], Sequence[Night]]]:
    count, worth = season.best_events, {event.pk: worth_in(season, event) for event in events}
    in_order = sorted(events, key=lambda event: (event.date, event.pk))
    records: defaultdict[int, Record] = defaultdict(Record)
    scores: defaultdict[int, dict[int, Decimal]] = defaultdict(dict)
    for player, event_id, *tally in entries.filter(event__in=events).values_list("player", "event", *TALLY_FIELDS):
        record = Record(*tally)
        records[player] = records[player].plus(record)
        scores[player][event_id] = worth[event_id].earned(record)

    def nights(player: int) -> list[Night]:
        own = scores[player]
        played = [event for event in in_order if event.pk in own]
        kept = nlargest(count, played, key=lambda event: own[event.pk])
        return [Night(event, own[event.pk], dropped=event not in kept) for event in played]

    return {player: sum(nlargest(count, own.values()), Decimal()) for player, own in scores.items()}, records, nights


def _guests(season: Season) -> set[int]:
    if not season.closed:
        return set(Player.objects.filter(league=season.league_id, guest=True).values_list("pk", flat=True))
    entries = Entry.objects.filter(event__season=season)
    guests = entries.filter(Q(guest=True) | Q(guest=None, player__guest=True))
    # Two records that have been merged may disagree.
    members = entries.filter(guest=False, player__in=guests.values("player"))
    return set(guests.values_list("player", flat=True)) - set(members.values_list("player", flat=True))
