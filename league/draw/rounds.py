"""Opening an event's rounds: `algorithms` decides who meets whom, and this stores it."""

import random
from collections import defaultdict
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F

from league.checking import lock_unfinished
from league.draw import brackets, seating
from league.draw.algorithms import knockout, round_robin, swiss
from league.draw.algorithms.pairing import Pairing
from league.models import Event, Fixture, Round
from league.standings import tables
from league.standings.settling import settle

LEGS: dict[str, int] = {Event.Format.ROUND_ROBIN: 1, Event.Format.DOUBLE_ROUND_ROBIN: 2}
MAX_ROUND_ROBIN = 128
MAX_FIELD = 1024
MAX_ROUNDS = 500


def field(event: Event) -> list[int]:
    """The players who are to be paired: seeds first, then in order of entry."""
    present = event.entries.filter(withdrawn=False).order_by(F("seed").asc(nulls_last=True), "pk")
    return list(present.values_list("player", flat=True))


def latest(event: Event) -> Round | None:
    """The round that was opened last."""
    return event.rounds.exclude(status=Round.Status.SCHEDULED).order_by("number").last()


def history(event: Event) -> list[list[Pairing]]:
    """The pairings of the opened rounds. Make-up matches count with the first."""
    by_round = defaultdict(list)
    for number, home, away in event.fixtures.released().values_list("round__number", "home", "away"):
        by_round[number or 1].append(Pairing(home, away))
    return [by_round[number] for number in sorted(by_round)]


def why_no_more(event: Event) -> str:
    """Why the event cannot have another round, or nothing if it can."""
    last, players = latest(event), field(event)
    if not event.has_rounds:
        return f"{event} is {event.get_format_display()}, which has no rounds."
    if last and event.format == Event.Format.KNOCKOUT:
        return "The final has been paired." if last.number >= brackets.depth(event) else ""
    if len(players) < 2:
        return "It takes two players to pair a round. Check them in first."
    if last is None:
        return ""
    if event.format in LEGS and not event.rounds.filter(status=Round.Status.SCHEDULED).exists():
        return "Everyone has been paired with everyone."
    planned = event.planned_rounds
    if planned is None and event.league.of_bots and event.format == Event.Format.SWISS:
        planned = knockout.round_count(len(players))  # Nobody is at a desk to say when it ends.
    if last.number >= min(planned or MAX_ROUNDS, MAX_ROUNDS):
        return f"{last} was the last one planned. To play more, change the event's settings."
    return ""


@transaction.atomic
def open_next_round(event: Event, *, number: int | None = None, early: bool = False) -> Round:
    """Pair the next round and let it take results.

    `number` is the round that the caller means to open. If it is open already, after a double click or by
    another organiser, that round is the answer. `early` goes ahead while the last round is still in play.
    """
    lock_unfinished(event)
    last = latest(event)
    following = last.number + 1 if last else 1
    if number is not None and 0 < number < following:
        return event.rounds.get(number=number)
    if number not in (None, following):
        raise ValidationError(f"Round {following} comes next, not round {number}.", code="wrong_round")
    if reason := why_no_more(event):
        raise ValidationError(reason, code="no_more_rounds")
    if last and (not early or event.format == Event.Format.KNOCKOUT):
        _check_over(last)

    if event.format in LEGS:
        if not event.rounds.filter(number=following).exists():
            schedule(event)
        round = event.rounds.get(number=following)
    else:
        _check_size(event, MAX_FIELD)
        slots = _knockout_slots(event, last) if event.format == Event.Format.KNOCKOUT else _swiss_tables(event)
        round = _store(event, following, slots)
    Round.objects.filter(pk=round.pk).update(status=Round.Status.OPEN)
    settle(event, list(round.fixtures.filter(away=None).values_list("home", flat=True)))
    round.refresh_from_db()
    return round


@transaction.atomic
def schedule(event: Event) -> list[Round]:
    """Lay out all the rounds that a round robin has left, without opening any."""
    lock_unfinished(event)
    if event.format not in LEGS:
        raise ValidationError("Only a round robin can be scheduled ahead. Other rounds depend on results.")
    if len(field(event)) < 2:
        raise ValidationError("It takes two players to schedule a round robin. Enter them first.")
    return _lay_out(event)


def reschedule(event: Event) -> None:
    """Fit a round robin's unopened rounds to who is here and who has met. The caller holds the lock."""
    if event.format in LEGS and not event.finished and event.rounds.exists():
        _lay_out(event)


def drop_scheduled(event: Event) -> None:
    scheduled = event.rounds.filter(status=Round.Status.SCHEDULED)
    seating.clear(Fixture.objects.filter(round__in=scheduled))
    scheduled.delete()


def store_seeds(event: Event, players: Sequence[int]) -> None:
    seeds = {player: number for number, player in enumerate(players, start=1)}
    for entry in event.entries.all():
        if entry.seed != seeds.get(entry.player_id):
            entry.seed = seeds.get(entry.player_id)
            entry.save(update_fields=["seed"])


def _lay_out(event: Event) -> list[Round]:
    _check_size(event, MAX_ROUND_ROBIN)
    drop_scheduled(event)
    remaining = round_robin.schedule(field(event), LEGS[event.format], history(event))
    first = event.rounds.count() + 1
    return [_store(event, number, pairings) for number, pairings in enumerate(remaining, start=first)]


def _store(event: Event, number: int, slots: Sequence[Pairing | None]) -> Round:
    round = Round.objects.create(event=event, number=number)
    seating.seat(event, round, {table: slot for table, slot in enumerate(slots, start=1) if slot})
    return round


def _swiss_tables(event: Event) -> list[Pairing]:
    players = field(event)
    if played := history(event):
        present = set(players)
        rows = tables.event_table(event)
        return swiss.pair({row.player.pk: float(row.points) for row in rows if row.player.pk in present}, played)
    # The first round is a draw, in which seeds are kept apart: the top half meets the bottom half.
    seeded = event.entries.filter(withdrawn=False, seed__isnull=False).count()
    order = players[:seeded] + random.sample(players[seeded:], len(players) - seeded)
    half = len(order) // 2
    return [*map(Pairing, order[:half], order[half:]), *map(Pairing, order[2 * half :])]


def _knockout_slots(event: Event, last: Round | None) -> list[knockout.Slot]:
    if last:
        return knockout.next_round(brackets.advancing(last))
    by_strength = event.entries.filter(withdrawn=False).order_by(
        F("seed").asc(nulls_last=True), F("player__rating__value").desc(nulls_last=True), "?"
    )
    seeds = list(by_strength.values_list("player", flat=True))
    store_seeds(event, seeds)
    return knockout.first_round(seeds)


def _check_over(round: Round) -> None:
    playing = list(round.fixtures.in_play().order_by("table").values_list("table", flat=True)[:11])
    if playing:
        listed = ", ".join(map(str, playing[:10])) + (" and more" if len(playing) > 10 else "")
        tables_are = f"Tables {listed} are" if len(playing) > 1 else f"Table {listed} is"
        raise ValidationError(f"{round} is not over. {tables_are} still playing.", code="round_in_play")


def _check_size(event: Event, most: int) -> None:
    if (size := len(field(event))) > most:
        raise ValidationError(f"A {event.get_format_display()} holds {most:,} players, and {event} has {size:,}.")
