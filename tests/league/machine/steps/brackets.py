"""Knockouts and double knockouts."""

from collections import Counter
from functools import partial

from django.db import transaction

from league import events
from league.draw import advancement, rounds
from league.draw.formats import get_bracket, get_format
from tests.league.machine import recount
from tests.league.machine.recount import seats
from tests.league.machine.registry import Write, add_format, invariant, step
from tests.league.machine.snapshots import Snapshot
from tests.league.machine.steps.results import play_to_the_end

FORMATS = ["knockout", "double_knockout"]


def went_by_the_book(books, event, bracket):
    """It has been played to its end, with nobody leaving, nothing void and no correction that came too late."""
    upset = any(entry.withdrawn for entry in books.entries_of(event)) or advancement.misplacements(bracket)
    return bracket.champion and not upset and all(each.result or not each.match for each in books.fixtures_of(event))


def places_by_the_book(books, event):
    """Whoever went out later is ahead. It also holds that everyone but the winner has lost all their lives."""
    seeds = {entry.player_id: entry.seed for entry in books.entries_of(event)}
    fixtures = sorted(books.fixtures_of(event), key=lambda fixture: fixture.round.number)
    last, single = fixtures[-1].round.number, event.format == "knockout"
    places, losses = {}, Counter()
    for fixture in filter(lambda fixture: fixture.match, fixtures):
        number, won = fixture.round.number, fixture.result.winner
        winner, loser = sorted(seats(fixture), key=seeds.get) if won is None else seats(fixture)[:: -1 if won else 1]
        for_third = single and number == last and fixture.table == 2
        places |= {winner: (-number, for_third, 0), loser: (-number, for_third, 1)}
        losses[loser] += not for_third
    champion, runner_up, *others = sorted(places, key=places.get)
    lives = 1 if single else 2
    assert losses[champion] < lives
    assert losses[runner_up] == lives or not (single or event.replay_final)
    assert all(losses[player] == lives for player in others)
    return places


def table(books, event):
    bracket = get_bracket(event)
    places = places_by_the_book(books, event) if went_by_the_book(books, event, bracket) else bracket.progress()
    return recount.event_table(books, event, places)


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
    event = club.one_of(club.events().filter(finished=False, format__in=FORMATS))
    return partial(play_to_the_final, event, club.winning_hands())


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
