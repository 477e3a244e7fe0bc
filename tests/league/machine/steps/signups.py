"""Events that lie ahead: their states, their copies, and who is coming."""

from datetime import timedelta
from functools import partial

from django.utils import timezone

from league import events, leagues, members, repeats, signups
from league.models import Event, Signup
from tests.league.machine.club import NotNow
from tests.league.machine.recount import is_released
from tests.league.machine.registry import Write, invariant, step, watcher
from tests.league.machine.steps.events import any_format

NEEDS = ["announce_event"]


def upcoming(club):
    club.require_event(state=["upcoming"])
    return club.usually(club.events(), state="upcoming")


def announced(club):
    club.require_event(place=["The hall"])
    return club.usually(club.events(), state="upcoming", place="The hall")


@step(0.3)
def announce_event(club):
    if club.events().filter(state="upcoming", place="The hall").exists():
        raise NotNow
    start = timezone.now() + timedelta(minutes=club.one_of([45, 45, 45, 20_000]))
    settings = {"starts_at": start, "place": "The hall", "capacity": club.one_of([1, 2]), "open_to_guests": True}
    name = f"Night {club.events().count() + 1}"
    return partial(events.create_event, club.league(), name, **settings, **any_format(club))


@step(0.3)
def move_event(club):
    event = club.one_of(club.events())
    return Write(partial(events.move_event, event, club.one_of(Event.State)), amends=[event], idempotent=True)


@step(0.2, needs=NEEDS)
def cancel_event(club):
    return Write(partial(events.move_event, upcoming(club), Event.State.CANCELLED), idempotent=True)


@step(0.1, needs=NEEDS)
def repeat_event(club):
    event = announced(club)
    return Write(partial(repeats.repeat_weekly, event, event.date + timedelta(days=8)), idempotent=True)


@step(0.1)
def change_time_zone(club):
    zone = club.one_of(["Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"])
    return Write(partial(leagues.change_league, club.league(), time_zone=zone), idempotent=True)


@step(3, needs=NEEDS)
def sign_up(club):
    return Write(partial(signups.sign_up, announced(club), club.one_of(club.players())), idempotent=True)


@step(0.5, needs=NEEDS)
def ask_for_a_place(club):
    return partial(members.sign_up_guest, announced(club), club.one_of(["Ivy", "Jo"]))


@step(1, needs=[*NEEDS, "sign_up"])
def give_up_a_place(club):
    signup = club.one_of(announced(club).signups.placed())
    write = club.one_of([partial(signups.decline, signup.event, signup.player), partial(signups.remove, signup)])
    return Write(write, idempotent=True)


@step(0.5, needs=NEEDS)
def change_capacity(club):
    return Write(partial(events.change_event, announced(club), capacity=club.one_of([1, 3, None])), idempotent=True)


@step(1, needs=NEEDS)
def check_self_in(club):
    return Write(partial(signups.check_self_in, announced(club), club.one_of(club.players())), idempotent=True)


@step(0.5, needs=NEEDS)
def tick_paid(club):
    ticks = {club.one_of(["paid", "unpaid"]): club.some_of(club.players(), 1, 2)}
    return Write(partial(signups.mark_paid, announced(club), **ticks), idempotent=True)


@invariant
def an_events_state_fits_its_pairings(now):
    for fixture in now.fixtures.values():
        state = now.events[fixture.event_id].state
        assert state != "cancelled"
        assert state != "upcoming" or not is_released(fixture)


@watcher
class WaitingLists:
    """Nobody waits while there is room, nobody loses a place, and nobody is given one out of turn or past the cap."""

    def __init__(self):
        self.placed = set()

    def __call__(self, before, now, write):
        coming = list(Signup.objects.filter(coming=True, event__in=now.events).order_by("pk"))
        for event in now.events.values():
            placed = [each.pk for each in coming if each.event_id == event.pk and not each.waiting]
            waiting = [each.pk for each in coming if each.event_id == event.pk and each.waiting]
            assert not self.placed.intersection(waiting)
            if waiting:
                assert max(placed, default=0) < waiting[0]
                assert event.finished or len(placed) >= event.capacity
            if event.capacity and not self.placed.issuperset(placed):
                assert len(placed) <= event.capacity
        self.placed = {each.pk for each in coming if not each.waiting}
