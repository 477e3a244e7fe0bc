"""Events that run themselves, among whatever else the organiser and the players do."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cardroom.models import OnlineEvent
from league import events
from league.schedule import controls, no_shows, runner
from tests.league.machine.registry import Write, invariant, step


@step()
def let_it_run(club):
    event = club.running_event(runs_itself=False)
    timing = {"break_minutes": club.one_of([0, 5]), "round_minutes": club.one_of([None, 30])}
    start = event.starts_at or timezone.now()
    return Write(partial(events.change_event, event, runs_itself=True, starts_at=start, **timing), idempotent=True)


def let_time_pass(event):
    event.refresh_from_db()
    event.rounds.update(finished_at=F("finished_at") - timedelta(minutes=5))
    if event.upcoming and event.starts_at:
        event.entries.model.history.filter(event_id=event.pk).update(history_date=event.starts_at)
    runner.run(event)


@step(3, needs=["let_it_run", "play_out"])
def timer_fires(club):
    club.require_event(runs_itself=[True])
    return partial(let_time_pass, club.running_event(runs_itself=True))


@transaction.atomic
def nobody_comes(event):
    """Only for now is it online, so that the pads' steps can go on."""
    event.refresh_from_db()
    terms = OnlineEvent.objects.create(event=event, required=True)
    if no_shows.enforced(event) and (table := event.fixtures.in_play().exclude(round=None).last()):
        event.fixtures.update(called_at=None)
        event.fixtures.filter(pk=table.pk).update(called_at=timezone.now() - timedelta(hours=1))
    runner.run(event)
    terms.delete()


@step(needs=["let_it_run", "timer_fires"])
def no_show(club):
    club.require_event(runs_itself=[True])
    return partial(nobody_comes, club.match_in_play(event__runs_itself=True).event)


@step(needs=["let_it_run"])
def pause_or_resume(club):
    club.require_event(runs_itself=[True])
    event = club.running_event(runs_itself=True)
    return Write(partial(controls.pause, event, paused=not event.paused and club.chance(0.5)), idempotent=True)


@step(0.5, needs=["let_it_run"])
def extend_round(club):
    club.require_event(round_minutes=[30])
    return partial(controls.extend, club.latest_round())


@invariant
def only_an_event_that_runs_itself_is_paused(now):
    assert all(event.runs_itself for event in now.events.values() if event.paused)


@invariant
def a_round_in_play_has_not_ended(now):
    assert not any(round.finished_at for round in now.rounds.values() if round.status == "open")
