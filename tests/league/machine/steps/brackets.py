"""Knockouts and double knockouts."""

from functools import partial

from django.db import transaction

from league import events
from league.draw import advancement, bracket_places, entries, rounds
from league.draw.formats import get_bracket, get_format
from tests.league.machine import recount
from tests.league.machine.recount import seats
from tests.league.machine.registry import Write, add_format, invariant, step
from tests.league.machine.snapshots import Snapshot
from tests.league.machine.steps.results import play_to_the_end

FORMATS = ["knockout", "double_knockout"]


def went_by_the_book(books, event, bracket):
    """It has been played to its end, with nothing void and no correction or return that came too late."""
    sound = all(each.result or not each.match for each in books.fixtures_of(event))
    return bracket.champion and sound and not advancement.misplacements(bracket)


def places_by_the_book(books, event, plan):
    """Play the bracket through again, in which whoever is missing from their table has left, and loses there.

    Whoever went out later is ahead. A seat holds a set of players, since two who have left both lose when they meet.
    """
    seeds = {entry.player_id: entry.seed for entry in books.entries_of(event)}
    tables = {(fixture.round.number, fixture.table): fixture for fixture in books.fixtures_of(event)}
    places, sent = {}, {}
    for spot, planned in plan.items():
        if not (fixture := tables.get(spot)) and planned.replay:
            continue
        seated = seats(fixture) if fixture else []
        sides = [sent[feed] for feed in planned.feeds if feed in sent] if planned.feeds else [{pk} for pk in seated]
        players = set().union(*sides)
        assert set(seated) <= players
        if len(sides) == 2:
            won = fixture.result.winner if len(seated) == 2 else 0
            winner = {min(seated, key=seeds.get)} if won is None else set(seated[won : won + 1])
            sent[spot, False], sent[spot, True] = winner, players - winner
            for_third = event.format == "knockout" and spot == (max(plan).round, 2)
            places |= {player: (-spot.round, for_third, player not in winner) for player in players}
        elif sides:
            sent[spot, False] = players
    return places


def table(books, event):
    bracket = get_bracket(event)
    if went_by_the_book(books, event, bracket):
        return recount.event_table(books, event, places_by_the_book(books, event, bracket.plan))
    return recount.event_table(books, event, bracket_places.places(bracket))


add_format("knockout", lambda club: {"third_place": club.chance(0.5)}, table)
add_format("double_knockout", lambda club: {"replay_final": club.chance(0.8)}, table)


@step(0.7)
def edit_bracket(club):
    change = {club.one_of(events.BRACKET): club.chance(0.5)}
    return Write(partial(events.change_event, club.running_event(format__in=FORMATS), **change), idempotent=True)


@transaction.atomic
def play_to_the_final(event, hands):
    while True:
        play_to_the_end(event.fixtures.in_play().for_display(), hands)
        if rounds.why_no_more(event):
            return
        rounds.open_next_round(event)


@step(1.5)
def play_bracket(club):
    club.require_event(format=FORMATS)
    event = club.one_of(club.events().unfinished().filter(format__in=FORMATS))
    return partial(play_to_the_final, event, club.winning_hands())


@transaction.atomic
def leave_and_play_on(event, player, rounds_before, hands):
    for _ in range(rounds_before):
        play_to_the_end(event.fixtures.in_play().for_display(), hands)
        if not rounds.why_no_more(event):
            rounds.open_next_round(event)
    play_to_the_end(event.fixtures.in_play().for_display(), hands)
    entries.withdraw(event, player)
    play_to_the_final(event, hands)


@step(1)
def leave_bracket(club):
    club.require_event(format=FORMATS)
    event = club.one_of(club.events().unfinished().filter(format__in=FORMATS))
    player = club.one_of(club.players().filter(entries__event=event, entries__withdrawn=False))
    leave = partial(leave_and_play_on, event, player, club.one_of([1, 1, 2, 3]), club.winning_hands())
    return Write(leave, leave_after_play=[player.pk])


@invariant
def a_bracket_seats_whom_its_results_call_for(now):
    for event in now.changed_events:
        if not event.format_spec.free_seating:
            before = Snapshot()
            get_format(event).on_results_changed(event)
            before.assert_unchanged(f"Mending the bracket of {event}")


@invariant
def each_way_through_a_bracket_is_unbroken(now):
    for event in now.changed_events:
        if event.format in FORMATS:
            bracket = get_bracket(event)
            assert all(player in bracket.seated(feed.spot) for feed, player in bracket.holders.items())
