"""Who has sat out, and whose bye lapses because they have left. Whoever writes holds the league's lock.

`FixtureQuerySet.counted_byes` says which byes score.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from league.draw.algorithms.pairing import Attendance
from league.models import Entry, Event, Fixture, Player, Round
from league.models.fixtures import FixtureQuerySet


def absentees(event: Event) -> QuerySet[Player]:
    """The players and pairs who are not there to take a bye. Drawn partners who have only parted are still there."""
    gone = event.entries.filter(withdrawn=True).values("player")
    if event.shares_results:
        return Player.objects.filter(Q(partner_0__in=gone) | Q(partner_1__in=gone)).order_by()
    return Player.objects.filter(pk__in=gone).order_by()


def lapse(event: Event, ids: Collection[int]) -> None:
    """Mark the byes that have not scored yet, of players who have just been withdrawn."""
    theirs = Q(home__in=ids) | Q(home__partner_0__in=ids) | Q(home__partner_1__in=ids)
    _waiting(event).filter(theirs, home__in=absentees(event)).update(absent=True)


def restore(event: Event, round: Round) -> None:
    """Give their byes back to those who have returned before any match of the round in play counts."""
    if round.status == Round.Status.OPEN:
        _waiting(event).filter(round=round, absent=True).exclude(home__in=absentees(event)).update(absent=False)


def _waiting(event: Event) -> FixtureQuerySet:
    return event.fixtures.waiting_byes().exclude(round=None)


def unseated(round: Round) -> list[Player]:
    """List the people who are checked in and have neither a table nor a bye. In a bracket they are out, not resting."""
    event = round.event
    if event.finished or not event.format_spec.free_seating:
        return []
    seated = {person for _, people, _ in _seats(round.fixtures.all()) for person in people}
    present = Player.objects.people().filter(entries__event=event, entries__withdrawn=False)
    return [person for person in present if person.pk not in seated]


def record_unseated(round: Round) -> None:
    """Note who is there as a round with partners opens, and has neither a table nor a bye."""
    seated = {person for _, people, _ in _seats(round.fixtures.all()) for person in people}
    for entry in round.event.entries.filter(player__partner_0=None):
        numbers = [number for number in entry.unseated if number < round.number]  # It may have been paired before.
        if not entry.withdrawn and entry.player_id not in seated:
            numbers.append(round.number)
        if numbers != entry.unseated:
            Entry.objects.filter(pk=entry.pk).update(unseated=numbers)


def attendance(event: Event, sides: Iterable[Player]) -> dict[int, Attendance]:
    """Say, by id, how often the people of each side have sat out, whoever their partners were."""
    opened = set(event.rounds.exclude(status=Round.Status.SCHEDULED).values_list("number", flat=True))
    unseated = event.entries.values_list("player", "unseated") if event.partners else ()
    sat_out = {(person, number): True for person, numbers in unseated for number in numbers if number in opened}
    for number, people, is_bye in _seats(event.fixtures.released().filter(round__isnull=False, absent=False)):
        sat_out |= {(person, number): is_bye for person in people}
    came = Counter(person for person, _ in sat_out)
    byes = Counter(person for (person, _), rested in sat_out.items() if rested)
    return {
        side.pk: Attendance(
            byes=tuple(sorted((byes[person] for person in side.people_ids), reverse=True)),
            missed_a_round=any(came[person] < len(opened) for person in side.people_ids),
        )
        for side in sides
    }


def _seats(fixtures: QuerySet[Fixture]) -> Iterable[tuple[int, list[int], bool]]:
    """Yield each side's round and people, and whether it has a bye."""
    for side in ("home", "away"):
        rows = fixtures.values_list("round__number", "away", side, f"{side}__partner_0", f"{side}__partner_1")
        for number, away, player, *partners in rows:
            if player:
                yield number, partners if all(partners) else [player], away is None
