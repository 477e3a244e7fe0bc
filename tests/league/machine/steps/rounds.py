"""Who is here, and who sits where."""

from functools import partial
from itertools import permutations

from django.db.models import Q

from league import members
from league.draw import entries, lineup, manual_pairings, rounds
from tests.league.machine.club import NotNow
from tests.league.machine.registry import Write, step


@step(1.5)
def check_in(club):
    event = club.running_event()
    player = club.usually(club.players(), ~Q(pk__in=rounds.field(event)))
    return Write(partial(entries.enter, event, player), idempotent=True)


@step(1.5)
def withdraw(club):
    event = club.running_event()
    player = club.usually(club.players(), pk__in=rounds.field(event))
    return Write(partial(entries.withdraw, event, player), idempotent=True)


@step(0.3)
def seed(club):
    event = club.running_event(rounds=None)
    return Write(partial(entries.seed, event, club.some_of(club.players(), 2)), idempotent=True)


@step(0.7)
def keep_apart(club):
    player, *others = club.some_of(club.players(), 2, 3)
    return Write(partial(members.keep_apart, player, others), idempotent=True)


def open_round(event, number, early):
    """In a new Swiss round, two who are kept apart meet only if no change with another table would part them."""
    is_new = not event.rounds.filter(number=number).exists()
    round = rounds.open_next_round(event, number=number, early=early)
    if is_new and event.format == "swiss" and event.sections == 1:
        kept = lineup.kept_apart(event.league)
        for (a, b), (c, d) in permutations(round.fixtures.exclude(away=None).values_list("home", "away"), 2):
            assert {a, b} not in kept or all({a, x} in kept or {b, y} in kept for x, y in [(c, d), (d, c)])


@step(12)
def pair_round(club):
    event = club.running_event()
    if (rounds.why_no_more(event) or event.fixtures.in_play().exists()) and club.chance(0.9):
        raise NotNow
    number = last.number + 1 if (last := rounds.latest(event)) else 1
    return Write(partial(open_round, event, number=number, early=club.chance(0.7)), idempotent=True)


@step(0.5)
def schedule(club):
    return partial(rounds.schedule, club.running_event(format__endswith="round_robin"))


@step(1.5)
def swap(club):
    round = club.latest_round()
    first, second = club.some_of(club.players(), 2, 2)
    return Write(
        partial(manual_pairings.swap, round, first, second, seen=manual_pairings.version(round)), idempotent=True
    )


@step()
def seat(club):
    round = club.latest_round()
    tables = round.fixtures.exclude(away=None)
    waiting = club.players().exclude(pk__in=tables.values("home")).exclude(pk__in=tables.values("away"))
    first, second = [*club.some_of(waiting, 1, 2), None][:2]
    return partial(manual_pairings.pair, round, first, second)


@step(0.7)
def unpair(club):
    return partial(manual_pairings.unpair, club.usually(club.fixtures().released(), match__played_on=None))


@step(0.5)
def unpair_round(club):
    return partial(manual_pairings.unpair_round, club.latest_round())


@step(1.5)
def add_match(club):
    event = club.one_of(club.events())
    call = partial(manual_pairings.start_match, event, *club.some_of(club.players(), 2, 2))
    # A make-up match seats a player who has not played in their opponent's section.
    return Write(call, amends=[event] if event.sections > 1 else [], idempotent=True)
