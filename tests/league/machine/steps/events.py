"""Events from their making to their end."""

from copy import copy
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from league import events, playoffs
from league.draw import entries
from league.results import endings
from league.tiebreaks import Tiebreak
from tests.league.machine.club import NotNow
from tests.league.machine.registry import FORMATS, Write, step

LENGTHS = [("games", 1), ("games", 1), ("games", 2), ("best_of", 3), ("hands", 2), ("hollywood", 1)]


def any_length(club):
    return dict(zip(events.LENGTH, club.one_of(LENGTHS), strict=True))


def any_scoring(club):
    tiebreaks = [tiebreak.value for tiebreak in club.some_of(Tiebreak, 0, 3)]
    worth = {"win_points": club.one_of([2, 3]), "bye_points": club.one_of([0, 1, 2]), "net_points": club.chance(0.2)}
    return worth | {"tiebreaks": tiebreaks}


def any_format(club):
    name = club.one_of(FORMATS)
    return {"format": name, **FORMATS[name].settings(club)}


@transaction.atomic
def open_the_doors(league, name, players, **settings):
    entries.change_field(events.create_event(league, name, **settings), arriving=players)


@step(6)
def new_event(club):
    if club.events().unfinished().exists() and club.chance(0.9):
        raise NotNow
    settings = any_format(club) | any_length(club) | (any_scoring(club) if club.chance(0.5) else {})
    name = f"Night {club.events().count() + 1}"
    return partial(
        open_the_doors, club.league(), name, club.some_of(club.players(), 3, club.one_of([4, 4, 8])), **settings
    )


@step()
def edit_event(club):
    changes = [any_format(club), any_length(club), any_scoring(club), {"planned_rounds": club.one_of([1, 4])}]
    changes += [{"hidden": club.chance(0.5)}, {"counts_for_season": club.chance(0.5)}]
    changes += [{"date": timezone.localdate() - timedelta(club.one_of([1, 7]))}]
    return Write(partial(events.change_event, club.one_of(club.events()), **club.one_of(changes)), idempotent=True)


@step()
def call_time(club):
    return partial(endings.call_time, club.match_in_play().event, by=club.organiser)


@step()
def finish_event(club):
    event = club.running_event(fixtures__match__over=True)
    return partial(events.finish_event, event, unfinished=club.one_of(endings.Unfinished), by=club.organiser)


@step(0.7)
def reopen_event(club):
    return Write(
        partial(events.reopen_event, club.usually(club.events(), state__in=["finished", "cancelled"])), idempotent=True
    )


@step(0.3)
def delete_event(club):
    event = club.one_of(club.events())
    return Write(partial(events.delete_event, event), amends=[copy(event)])  # Deleting it takes its id.


@step(0.7)
def play_off(club):
    event = club.usually(club.events(), fixtures__match__over=True)
    source, seats = club.one_of([event, event.season]), club.one_of([2, 3, 4])
    return partial(playoffs.create_playoff, source, seats, "Play-off", counts_for_season=club.chance(0.5))
