"""Nights with partners: pairs are made and parted, and each table scores for itself."""

from collections import Counter
from functools import partial

from django.db import transaction

from league import events
from league.draw import entries, manual_pairings, pairs, partnerships, rounds
from league.results import writes
from tests.league.machine.club import NotNow
from tests.league.machine.recount import partners, seats
from tests.league.machine.registry import Write, invariant, step
from tests.league.machine.steps.corrections import correction

KINDS = ["fixed", "drawn"]


@transaction.atomic
def begin_with_partners(league, name, people, **settings):
    entries.change_field(event := events.create_event(league, name, **settings), arriving=people)
    partnerships.draw(event)
    if event.has_rounds:
        rounds.open_next_round(event)


@step(0.7)
def partners_night(club):
    if club.events().unfinished().filter(partners__in=KINDS).exists():
        raise NotNow
    length = dict(zip(events.LENGTH, club.one_of([("games", 1), ("hands", 2)]), strict=True))
    settings = {
        "partners": club.one_of(KINDS),
        "format": club.one_of(["swiss", "round_robin", "knockout", "open"]),
        **length,
    }
    name = f"Night {club.events().count() + 1}"
    return partial(begin_with_partners, club.league(), name, club.some_of(club.players(), 4), **settings)


@step(0.7, needs=["partners_night"])
def draw_partners(club):
    return Write(partial(partnerships.draw, club.running_event(partners__in=KINDS)), idempotent=True)


@step(needs=["partners_night"])
def choose_partners(club):
    event = club.running_event(partners__in=KINDS)
    again = club.league().players.pairs().order_by("pk")
    two = club.one_of(again).partners if club.chance(0.5) else club.some_of(club.players(), 2, 2)
    return Write(partial(partnerships.join, event, *two), idempotent=True)


@step(needs=["partners_night"])
def part_partners(club):
    event = club.running_event(partners__in=KINDS)
    return Write(partial(partnerships.part, event, club.one_of(pairs.present(event))), idempotent=True)


@step(0.7, needs=["partners_night"])
def match_pairs(club):
    event = club.running_event(partners__in=KINDS)
    two = club.some_of(club.league().players.pairs().order_by("pk"), 2, 2)
    return Write(partial(manual_pairings.start_match, event, *two), idempotent=True)


@step(0.7, needs=["partners_night"])
def insert_at_second_table(club):
    fixture = club.one_of(club.matches().released().filter(match__partnership=True))
    return correction(club, writes.insert_hand, fixture, 1, 1, club.hand(), table=1)


@invariant
def whoever_is_here_has_one_partner_at_most_who_is_here_too(now):
    for event in now.events.values():
        here = {entry.player_id for entry in now.entries_of(event) if not entry.withdrawn}
        paired = Counter(person for player in here for person in partners(now, player))
        assert set(paired.values()) <= {1}
        assert set(paired) <= here


@invariant
def pairs_meet_pairs_and_their_partners_are_entered(now):
    entered = {(entry.event_id, entry.player_id) for entry in now.entries}
    for fixture in now.fixtures.values():
        if fixture.match and fixture.match.partnership:
            four = {person for side in seats(fixture) for person in partners(now, side)}
            assert len(four) == 4
            assert {(fixture.event_id, person) for person in four} <= entered
