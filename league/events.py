"""An event from its creation to its finish."""

from enum import StrEnum
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from games.history import Recorder
from league import signals
from league.checking import check_length, lock_event, save_checked
from league.draw import rounds, seating
from league.models import Event, League, Round, Season
from league.scoring import results
from league.standings.settling import settle

LENGTH = ("length_kind", "length_count")
INHERITED = (*LENGTH, "win_points", "draw_points", "bye_points", "tiebreaks")
EVENT_SETTINGS = ("name", "format", "date", "planned_rounds", "counts_for_season", "hidden", *INHERITED)


class Unfinished(StrEnum):
    """What becomes of the matches still in play when an event finishes."""

    KEEP = "keep"  # They stay open, to be finished another day.
    STOP = "stop"  # The leader wins. A match with no score yet is void.


@transaction.atomic
def create_event(league: League, name: str, *, season: Season | None = None, **settings: Any) -> Event:
    """An event with nobody in it yet, in the current season, with the league's defaults."""
    league.lock()
    league.refresh_from_db()
    if season and season.league_id != league.pk:
        raise ValidationError(f"{season} is not a season of {league}.")
    event = Event(season=season or league.current_season())
    defaults = {setting: getattr(league, setting) for setting in INHERITED}
    save_checked(event, {**defaults, **settings, "name": name}, EVENT_SETTINGS)
    _check(event)
    signals.event_planned.send(Event, event=event)
    return event


@transaction.atomic
def change_event(event: Event, **changes: Any) -> None:
    lock_event(event)
    old_format, old_length, old_rounds = event.format, event.length, event.planned_rounds
    save_checked(event, changes, EVENT_SETTINGS)
    _check(event)
    if event.format != old_format:
        if event.fixtures.released().exists():
            raise ValidationError(f"{event} has been paired, so its format is fixed. Unpair it first.")
        rounds.drop_scheduled(event)
    if event.length != old_length:
        seating.renew_unplayed(event)
    if (event.format, event.length, event.planned_rounds) != (old_format, old_length, old_rounds):
        signals.event_planned.send(Event, event=event)
    if changes.keys() & {"date", "hidden"}:
        settle(event, [])


def _check(event: Event) -> None:
    check_length(event.league, event)
    if not (event.system.for_people or event.league.of_bots):
        raise ValidationError("A ladder pairs bots by itself. For people, choose open play.")
    if event.planned_rounds == 0:
        raise ValidationError("An event has at least one round. Leave the number empty to decide on the night.")


@transaction.atomic
def finish_event(event: Event, *, unfinished: Unfinished = Unfinished.KEEP, by: Recorder = None) -> None:
    """Pair no more rounds, and drop those that were scheduled and never opened."""
    lock_event(event)
    if unfinished == Unfinished.STOP:
        call_time(event, by=by)
    rounds.drop_scheduled(event)
    save_checked(event, {"finished": True}, ["finished"])


@transaction.atomic
def call_time(event: Event, *, by: Recorder = None) -> None:
    """End every match in play as it stands."""
    lock_event(event)
    for fixture in event.fixtures.in_play().for_display():
        end = results.stop_match if seating.has_result(fixture) else results.void
        end(fixture, by=by)


@transaction.atomic
def reopen_event(event: Event) -> None:
    lock_event(event)
    save_checked(event, {"finished": False}, ["finished"])
    signals.event_planned.send(Event, event=event)
    rounds.reschedule(event)


@transaction.atomic
def advance(event: Event) -> Round | None:
    """Once a round is over, open the next or finish the event. Safe to call at any time, and twice."""
    lock_event(event)
    if event.finished or not rounds.latest(event) or event.fixtures.in_play().exists():
        return None
    if rounds.why_no_more(event):
        finish_event(event)
        return None
    return rounds.open_next_round(event)


@transaction.atomic
def delete_event(event: Event) -> None:
    lock_event(event)
    if played := event.fixtures.filter(seating.BEGUN).count():
        raise ValidationError(
            f"{event} has scores in {played} of its matches, so it cannot be deleted. "
            "Void them first, or leave the event out of the season's table."
        )
    seating.clear(event.fixtures.all())
    event.delete()
