"""Writes of the desk that can take something away, sent as the desk sends them."""

from copy import copy
from functools import partial

from league import events
from league.draw import manual_pairings
from league.models import Event
from league.results import scopes, writes
from league.results.previews import Change
from tests.league.machine.previews import previewed
from tests.league.machine.registry import step
from tests.league.machine.steps.corrections import correction


def in_event(write, event, *args, **more):
    """Prepare a write whose first argument is the event."""
    event = Event.objects.filter(pk=event.pk).first() or copy(event)
    return Change(partial(write, event, *args, **more), scopes.of_event(event))


def swap_in(event, number, first, second):
    for round in event.rounds.filter(number=number):
        manual_pairings.swap(round, first, second)


@step(0.5, needs=["dispute"])
def swap_at_a_disputed_table(club):
    fixture = club.one_of(club.matches().exclude(disputed_by=None).exclude(round=None))
    swapped = fixture.round.number, fixture.home, club.one_of(club.players())
    return previewed(partial(in_event, swap_in, fixture.event, *swapped))


@step(0.5, needs=["finish_event"])
def reopen_after_a_preview(club):
    event = club.usually(club.events(), state="finished")
    return previewed(partial(in_event, events.reopen_event, event), amends=[event])


@step(1.5, needs=["play_bracket"])
def void_in_a_bracket(club):
    in_brackets = club.matches().filter(event__format__endswith="knockout", event__rounds__number=2)
    return correction(club, writes.void, club.one_of(in_brackets))
