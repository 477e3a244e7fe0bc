"""Pairings that an organiser changes, and matches outside any round. No function here touches a match with a score."""

from collections.abc import Iterator
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q

from league import signals, states
from league.draw import entries, pairs, round_notices, rounds, sections
from league.draw.algorithms.pairing import Pairing
from league.draw.fixtures import check_in_league, check_unplayed, clear, pairing, reseat, seat
from league.draw.formats import get_format
from league.models import Availability, Challenge, Entry, Event, Fixture, Player, Round
from league.models.fixtures import FixtureQuerySet
from league.validators import check_open, check_unfinished, lock_event, lock_unfinished

CAME_FOR_A_MATCH = "Came for a match"
"""In its history, the reason for an entry that only a match outside any round has made."""


def version(round: Round) -> int:
    """A number that changes whenever a table of the round is paired anew."""
    return round.fixtures.aggregate(newest=Max("pk"))["newest"] or 0


@transaction.atomic
def swap(round: Round, first: Player, second: Player, *, seen: int | None = None) -> None:
    """Let two players change places. One may have the bye, or have no seat yet.

    `seen` is the round's `version` as the caller saw it, so that a double click does not swap them back.
    """
    event = _lock_for_seating(round, first, second)
    if seen not in (None, version(round)):
        raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
    fixtures = _seats_of(round, first, second)
    if first == second or not fixtures or any({first.pk, second.pk} == pairing(f).players for f in fixtures):
        raise ValidationError("Choose two players who are at different tables.")
    get_format(event).check_swap(round, len(fixtures))
    sections.bring_together(event, first, second)
    check_unplayed(fixtures)
    for fixture in fixtures:
        reseat(fixture, {first.pk: second.pk, second.pk: first.pk})
    if len(fixtures) == 1 and fixtures[0].away_id:  # One of the two had no seat, and now the other has none.
        round_notices.send_unseated(event, round, {first, second} & set(fixtures[0].players))
    _clear_former_pairs_byes(round, first, second)
    _after_change(event)


@transaction.atomic
def pair(round: Round, first: Player, second: Player | None) -> Fixture:
    """Seat two players who have no opponent in this round, or give one a bye. A bye that they had is gone."""
    players = [first, second] if second else [first]
    event = _lock_for_seating(round, *players)
    _check_free_seating(event)
    _check_two_people(first, second)
    sections.bring_together(event, first, second)
    seats = _seats_of(round, *players)
    for fixture in seats:
        if fixture.away_id:
            raise ValidationError(f"{fixture} is already at table {fixture.table}. Unpair that table first.")
    clear(Fixture.objects.filter(pk__in=[fixture.pk for fixture in seats]))
    _clear_former_pairs_byes(round, *players)
    taken = set(round.fixtures.values_list("table", flat=True))
    table = next(number for number in count(1) if number not in taken)
    [fixture] = seat(event, round, {table: Pairing(*(player.pk for player in players))})
    _after_change(event)
    return fixture


@transaction.atomic
def join_next_section(event: Event, player: Player) -> Fixture | None:
    """Move someone who is alone in their section to the nearest one that has players. Their results go with them.

    If a player there has a bye in the round in play, seat the two at once and return their fixture.
    """
    lock_unfinished(event)
    lone = next((each for each in sections.alone(event) if each.player == player), None)
    if lone is None:
        raise ValidationError(f"{player} is not waiting alone in a section.", code="not_alone")
    entries.move(event, {player: lone.nearest})
    round = rounds.latest(event)
    if round and round.status == Round.Status.OPEN and not (event.league.refereed or _seats_of(round, player)):
        assigned = sections.by_player(event)
        peers = [other for other in rounds.field(event) if assigned[other] == lone.nearest]
        if bye := round.fixtures.filter(away=None, home__in=peers).first():
            return pair(round, bye.home, player)
    return None


@transaction.atomic
def unpair(fixture: Fixture) -> None:
    """Take away one table, bye or make-up match."""
    event = fixture.event
    lock_event(event)
    _check_free_seating(event)
    if fixture.round and fixture.round.status == Round.Status.SCHEDULED:
        raise ValidationError(f"{fixture.round} is not open yet. Open it, then change its tables.")
    current = event.fixtures.filter(pk=fixture.pk)
    if event.finished and fixture.round:
        lock_unfinished(event)
    check_unplayed(current.for_display())
    if fixture.round:
        round_notices.send_unseated(event, fixture.round, _players_of(current))
    clear(current)
    _after_change(event)


@transaction.atomic
def unpair_round(round: Round) -> None:
    """Take back the round that was opened last."""
    event = round.event
    lock_unfinished(event)
    if round != rounds.latest(event):
        raise ValidationError("Only the round that was opened last can be unpaired.")
    check_unplayed(round.fixtures.for_display())
    rounds.drop_scheduled(event)
    round_notices.send_unseated(event, round, _players_of(round.fixtures.all()))
    clear(round.fixtures.all())
    Round.objects.filter(pk=round.pk).delete()
    states.set_paused(event, True)  # Or it would pair the round again at once.
    if not event.rounds.exists():
        seats, player = event.fixtures.all(), OuterRef("player")
        plays = Exists(seats.filter(Q(home=player) | Q(away=player))) | Exists(seats.with_partner(player))
        event.entries.filter(~plays, withdrawn=True).delete()
    _after_change(event)


@transaction.atomic
def add_match(event: Event, home: Player, away: Player) -> Fixture:
    """Add a match outside any round: open play, a ladder match, or a make-up, which even a finished night allows."""
    lock_event(event)
    if event.cancelled or not event.has_rounds:
        check_unfinished(event)
    if event.finished:
        check_open(event.season)
    _check_free_seating(event)
    check_opponents(event, home, away)
    passing = event.has_rounds or bool(event.partners)  # A pair is checked in only by `entries`.
    for player in (home, away, *home.partners, *away.partners):
        if not event.entries.filter(player=player).exists():
            # Coming for one make-up match is not a request to be paired in later rounds.
            entry = Entry(event=event, player=player, withdrawn=passing)
            entry.set_change_reason(CAME_FOR_A_MATCH)
            entry.save()
    if (
        event.format_spec.players_start_matches
        and event.entries.filter(player__in=[home, away], withdrawn=True).exists()
    ):
        entries.change_field(event, arriving=[player for player in (home, away) if player.active])
    sections.bring_together(event, home, away)
    [fixture] = seat(event, None, {1: Pairing(home.pk, away.pk)})
    if event.format_spec.players_start_matches:  # However they came by it, they have found their opponent.
        event.challenges.pending().between(home, away).update(state=Challenge.State.ACCEPTED, match=fixture.match)
        Availability.objects.filter(player__in=[home, away]).delete()
    states.begin(event)
    signals.event_grew.send(Event, event=event)
    rounds.reschedule(event)
    return fixture


def check_opponents(event: Event, home: Player, away: Player) -> None:
    """Refuse two players who may not meet outside a round. The caller holds the lock."""
    check_in_league(event, [home, away])
    _check_two_people(home, away)
    pairs.check_sides(event, [home, away])
    get_format(event).check_meeting(event, home, away)


@transaction.atomic
def start_match(event: Event, home: Player, away: Player) -> Fixture:
    """Return the unfinished match of these two players, or add one. It is safe for both to ask, and to ask twice."""
    event.league.lock()
    _check_two_people(home, away)
    return event.fixtures.in_play().involving(home).involving(away).first() or add_match(event, home, away)


def _lock_for_seating(round: Round, *players: Player) -> Event:
    event = round.event
    lock_unfinished(event)
    if event.league.refereed:
        raise ValidationError("Bots start playing as soon as a round opens, so their tables cannot be changed.")
    if not event.rounds.filter(pk=round.pk).exclude(status=Round.Status.SCHEDULED).exists():
        raise ValidationError(f"{round} is not open. Open it, then change its tables.")
    check_in_league(event, players)
    pairs.check_sides(event, players)
    entered = set(event.entries.values_list("player", flat=True))
    entries.change_field(event, arriving=[player for player in players if player.pk not in entered])
    return event


def _seats_of(round: Round, *players: Player) -> list[Fixture]:
    return list({fixture for player in players for fixture in round.fixtures.involving(player).for_display()})


def _players_of(fixtures: FixtureQuerySet) -> Iterator[Player]:
    """Those who have a match in play among these fixtures."""
    for fixture in fixtures.in_play().select_related("home", "away"):
        yield from fixture.players


def _clear_former_pairs_byes(round: Round, *sides: Player) -> None:
    """Take away the byes that these pairs' people had with other partners, so that nobody scores twice in a round."""
    if people := [person for side in sides for person in side.partner_ids]:
        former = Player.objects.pairs_of(people).exclude(pk__in=[side.pk for side in sides])
        clear(round.fixtures.filter(away=None, home__in=former))


def _after_change(event: Event) -> None:
    states.postpone(event)
    rounds.reschedule(event)
    rounds.update_standings(event)


def _check_free_seating(event: Event) -> None:
    if not event.format_spec.free_seating:
        raise ValidationError("A knockout's matches come from its bracket. Unpair the whole round instead.")


def _check_two_people(first: Player, second: Player | None) -> None:
    if first == second:
        raise ValidationError(f"{first} cannot play against themself. Choose two players.")
    if second and set(first.people_ids) & set(second.people_ids):
        raise ValidationError(f"{first} and {second} cannot meet: somebody would be on both sides.")
