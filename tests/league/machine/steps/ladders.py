"""The challenge ladder."""

from functools import partial

from django.db import transaction

from league import events
from league.draw import entries, manual_pairings
from league.standings import tables
from tests.league.machine import recount
from tests.league.machine.club import NotNow
from tests.league.machine.registry import Write, add_format, invariant, step
from tests.league.machine.steps.results import play_to_the_end


def after_a_result(ladder, fixture, won):
    if won is None:
        return ladder
    winner, beaten = recount.seats(fixture)[won], recount.seats(fixture)[1 - won]
    place = ladder.index(winner) if winner in ladder else len(ladder)
    gap = max(place - ladder.index(beaten), 0) if beaten in ladder else 0
    others = [other for other in ladder if other != winner]
    return [*others[: place - (gap + 1) // 2], winner, *others[place - (gap + 1) // 2 :]]


def moment(fixture):
    return fixture.ended_on and (fixture.ended_on.isoformat(), fixture.ended_number)


def table(books, event):
    """Results and drops apply to the starting order. A drop follows the result that has its day and number."""
    own = books.entries_of(event)
    sides = [entry for entry in own if bool(event.partners) == books.players[entry.player_id].is_pair]
    placed = [entry for entry in sides if entry.starting_place]
    ladder = [entry.player_id for entry in sorted(placed, key=lambda entry: entry.starting_place)]
    steps = [(*moment(fixture), False, fixture.pk) for fixture in books.fixtures_of(event) if fixture.result]
    steps += [(day, number, True, entry.player_id) for entry in own for day, number in entry.drops]
    for *_, is_drop, pk in sorted(steps):
        if is_drop:
            ladder = [player for player in ladder if player != pk]
        else:
            ladder = after_a_result(ladder, books.fixtures[pk], books.fixtures[pk].result.winner)
    ranks = {player: rank for rank, player in enumerate(ladder, start=1)}
    return {pk: row._replace(rank=ranks.get(pk)) for pk, row in recount.event_table(books, event).items()}


add_format("challenge_ladder", lambda club: {"rematch_days": club.one_of([0, 0, 7])}, table)


@invariant
def a_ladders_results_join_its_order_at_the_end_and_never_move(now):
    for event in now.changed_events:
        own = now.fixtures_of(event)
        had = {each.pk: old for each in own if (was := now.fixtures_before.get(each.pk)) and (old := moment(was))}
        unplaced = {pk for pk, was in now.fixtures_before.items() if not was.ended_on}  # An import goes by its date.
        new = [moment(fixture) for fixture in own if fixture.ended_on and fixture.pk in unplaced]
        assert all(moment(now.fixtures[pk]) == old for pk, old in had.items())
        assert len(set(new)) == len(new)
        assert all(each > old for each in new for old in had.values())


def shown(event):
    return [row.player.pk for row in tables.event_table(event) if row.rank]


@transaction.atomic
def challenge_and_play(event, challenges, hands):
    """Start the matches together, and end the last first. Each new result applies to the ladder as it then stands."""
    started = [manual_pairings.start_match(event, *two) for two in challenges]
    for fixture in reversed(dict.fromkeys(started)):
        before, reopened = shown(event), fixture.ended_on
        play_to_the_end([fixture], hands)
        assert reopened or shown(event) == after_a_result(before, fixture, fixture.match.winner)


def running_ladder(club):
    club.require_event(format=["challenge_ladder"])
    return club.one_of(club.events().unfinished().filter(format="challenge_ladder", partners=""))


@step(0.2)
def start_ladder(club):
    if club.events().unfinished().filter(format="challenge_ladder", partners="").exists():
        raise NotNow
    return partial(events.create_event, club.league(), f"Ladder {club.events().count() + 1}", format="challenge_ladder")


@step(1, needs=["start_ladder"])
def enter_starting_order(club):
    return Write(
        partial(entries.set_starting_order, running_ladder(club), club.some_of(club.players(), 0)), idempotent=True
    )


@step(4, needs=["start_ladder"])
def challenge(club):
    event = running_ladder(club)
    challenges = [club.some_of(club.players(), 2, 2) for _ in range(club.one_of([1, 3]))]
    return partial(challenge_and_play, event, challenges, club.winning_hands())
