"""Create, change and delete events, and move them from state to state."""

from collections.abc import Collection, Mapping
from copy import copy
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.template.defaultfilters import pluralize

from core.db import in_batches
from games.history import Recorder
from games.lengths import LengthKind
from games.models import Match
from league import announcements, deletion, signals, signups, states, tallies
from league.draw import fixtures, partnerships, rounds, sections
from league.draw.formats import get_format
from league.models import Entry, Event, League, Round, Season
from league.models.events import OPEN_STATES, validate_start
from league.models.formats import FORMAT_SPECS, STAGES, TIMING
from league.results import endings, result_notices, scopes
from league.results.previews import Change
from league.validators import check_length, check_open, lock_event, lock_unfinished, read_house_rules, save_checked

State = Event.State
LENGTH = ("length_kind", "length_count")
INHERITED = (*LENGTH, "win_points", "draw_points", "bye_points", "net_points", "tiebreaks")
BRACKET = ("third_place", "replay_final")
LADDER = ("rematch_days", "idle_days")
OWN_RULES = ("preset", "house_rules")
SIGNUP = ("capacity", "open_to_guests")
ANNOUNCED = ("starts_at", "place", "notes", "fee", "prizes", *SIGNUP)
EVENT_SETTINGS = (
    *("name", "format", "date", "planned_rounds", "counts_for_season", "hidden", "partners"),
    *(*ANNOUNCED, *TIMING, *INHERITED, *STAGES, *BRACKET, *LADDER, *OWN_RULES),
)
_FOR_PEOPLE = (*SIGNUP, *TIMING, "place", "fee", "partners", "length_kind")


def applicable_settings(event: Event) -> list[str]:
    """List the settings that have an effect on this event, given its format, its league and its season."""
    spec = event.format_spec
    of_playoff = FORMAT_SPECS[event.playoff_format].main_settings if event.qualifiers and spec.has_sections else ()
    unused = set(_FOR_PEOPLE if event.league.of_bots else ())
    if event.season.divisions == 1 and not event.by_division:
        unused.add("by_division")
    if not spec.in_season_table:
        unused |= {"counts_for_season", "win_points", "draw_points"}
    return [name for name in EVENT_SETTINGS if (spec.takes(name) or name in of_playoff) and name not in unused]


@transaction.atomic
def create_event(
    league: League, name: str, *, season: Season | None = None, quietly: bool = False, **settings: Any
) -> Event:
    """Create an empty event with the league's defaults, in the current season unless another is given.

    If it lies ahead, it is announced to the members, unless it is made `quietly`.
    """
    league.lock()
    league.refresh_from_db()
    if season and season.league_id != league.pk:
        raise ValidationError(f"{season} is not a season of {league}.")
    event = Event(season=season or league.current_season(), date=league.today())
    event.season.league = league
    check_open(event.season)
    defaults = {setting: getattr(league, setting) for setting in INHERITED}
    defaults["bye_points"] = league.bye_points_in(settings.get("format", event.format))
    defaults["by_division"] = settings.get("sections", 1) == 1  # Where the season has divisions.
    if settings.get("partners") and league.length.most_games > 1:
        defaults |= {"length_kind": LengthKind.GAMES, "length_count": 1}
    save_checked(event, with_rules_read({**defaults, **_dated(event, settings), "name": name}), EVENT_SETTINGS)
    _follow_divisions(event)
    _check(event)
    states.catch_up(event)
    signals.event_planned.send(Event, event=event)
    if not quietly:
        announcements.announce(event)
    return event


@transaction.atomic
def change_event(event: Event, **changes: Any) -> None:
    lock_event(event)
    old_format, old_terms, old_rounds = event.format, (event.rules, event.length), event.planned_rounds
    old_date, old_bracket = event.date, [getattr(event, name) for name in BRACKET]
    old_sections, old_partners = event.section_names, event.partners
    old_scoring, was_counted = (event.points, event.tiebreaks), event.counts_for_season and not event.hidden
    usual = event.league.bye_points_in
    if changes.get("format", old_format) != old_format:
        changes = _left_behind(event, changes["format"]) | changes
        if event.bye_points == usual(old_format):
            changes.setdefault("bye_points", usual(changes["format"]))
    before, changes = copy(event), _dated(event, changes)
    save_checked(event, with_rules_read(changes), EVENT_SETTINGS)
    if not event.finished and not event.fixtures.released().exists():
        _follow_divisions(event, len(old_sections))
    _check(event)
    if event.finished and (event.points, event.tiebreaks) != old_scoring:
        raise ValidationError(
            f"{event} is finished, so it keeps its points and tiebreaks. Reopen it first.", code="event_finished"
        )
    if (event.counts_for_season and not event.hidden) != was_counted:
        check_open(event.season)
    if event.date != old_date and event.has_rounds:
        Match.objects.filter(fixture__event=event, played_on=old_date, refereed=False).update(played_on=event.date)
    if (event.runs_itself, event.no_show_minutes) != (before.runs_itself, before.no_show_minutes):
        states.set_paused(event, event.paused)
        states.call_again(event)
    if event.partners != old_partners:
        partnerships.reset(event)
    if event.format != old_format:
        if event.fixtures.released().exists():
            raise ValidationError(f"{event} has been paired, so its format is fixed. Unpair it first.")
        rounds.drop_scheduled(event)
        states.catch_up(event)
    if event.section_names != old_sections:
        lock_unfinished(event)
        if event.fixtures.released().exists():
            raise ValidationError(f"{event} has been paired, so its sections are fixed. Unpair it first.")
        sections.store(event, dict.fromkeys(event.entries.values_list("player", flat=True)))
        rounds.reschedule(event)
        signals.event_planned.send(Event, event=event)
    if [getattr(event, name) for name in BRACKET] != old_bracket:
        lock_unfinished(event)
        get_format(event).on_settings_changed(event)
    if (terms := (event.rules, event.length)) != old_terms:
        fixtures.renew_unplayed(event.league, Event.objects.filter(pk=event.pk))
    if (event.format, terms, event.planned_rounds) != (old_format, old_terms, old_rounds):
        signals.event_planned.send(Event, event=event)
    if changes.keys() & {"date", "hidden"}:
        rounds.update_standings(event, [])
    _follow_announcement(event, before)
    if before.hidden and not event.hidden:  # A play-off is hidden because its event was.
        for playoff in event.playoffs.filter(hidden=True):
            change_event(playoff, hidden=False)


def _left_behind(event: Event, format: str) -> dict[str, Any]:
    """The defaults of the settings that the event's format has and this one lacks. Its points are kept."""
    kept, blank = (*INHERITED, *FORMAT_SPECS.get(format, event.format_spec).settings), Event()
    return {name: getattr(blank, name) for name in event.format_spec.settings if name not in kept}


def _follow_announcement(event: Event, before: Event) -> None:
    """Fit an event's state and waiting list to a new time or capacity, and tell the members what is new."""
    if moved := (event.date, event.starts_at) != (before.date, before.starts_at):
        states.postpone(event)
        states.catch_up(event)
    if event.capacity != before.capacity:
        signups.promote(event)
    unheard_of = before.due and not (event.notices.exists() or event.signups.exists())
    if before.hidden or unheard_of:
        announcements.announce(event)
    elif moved or event.place != before.place:
        announcements.tell_of_change(event)


def _dated(event: Event, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Add to these changes what keeps an event's date and start on the same day. A new date keeps the local hour.

    A form gives `start_time`, on the league's clock, in place of `starts_at`.
    """
    if "start_time" in (changes := dict(changes)):
        changes["starts_at"] = _moment(event, changes.get("date", event.date), changes.pop("start_time"))
    start, day, zone = changes.get("starts_at", event.starts_at), changes.get("date"), event.league.zone
    new_day = day if day != event.date or not event.pk else None
    if start and start != event.starts_at:
        validate_start(start)
        falls_on = start.astimezone(zone).date()
        if new_day not in (None, falls_on):
            raise ValidationError(f"The date is {day}, but in {zone} the start falls on {falls_on}. Give only one.")
        return {**changes, "date": falls_on, "starts_at": start.astimezone(UTC)}  # Its hour may be a skipped one.
    if start and new_day:
        return {**changes, "starts_at": event.same_hour_on(new_day)}
    return dict(changes)


def _moment(event: Event, day: date, hour: time | None) -> datetime | None:
    if hour is None:
        return None
    if (start := event.local_start) and (day, hour) == (event.date, time(start.hour, start.minute)):
        return event.starts_at  # It was not touched, so it keeps its seconds.
    validate_start(moment := datetime.combine(day, hour, zone := event.league.zone))
    if moment.astimezone(UTC).astimezone(zone).time() != hour:
        raise ValidationError(f"In {zone} the clocks go forward on {day}, and there is no {hour:%H:%M}.")
    return moment.astimezone(UTC)


def with_rules_read(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Check the house rules among these settings. All are kept, so that they hold if the league's own change."""
    return {name: read_house_rules(value) if name == "house_rules" else value for name, value in settings.items()}


def follow_season(season: Season, had: int) -> None:
    """Fit the events that are not paired yet to a season that `had` another number of divisions.

    An event with qualifiers is left alone, as its sections decide the size of its play-off. The caller holds the lock.
    """
    undivided = Q(sections=1) if had == 1 else Q()  # With one division, nobody was asked.
    divisible = season.events.whose_format(lambda format: format.has_sections).unpaired()
    for event in divisible.filter(Q(by_division=True) | undivided, qualifiers=None):
        change_event(event, by_division=True)


def ignores_divisions(event: Event) -> bool:
    """Whether the event could have a section for each of its season's divisions, and does not."""
    if event.season.divisions == 1 or event.shares_results or not event.format_spec.has_sections:
        return False
    return event.sections != event.season.divisions if event.by_division else event.sections == 1


def _follow_divisions(event: Event, had: int = 1) -> None:
    """Give an event that goes by division a section for each division, if its season and format allow."""
    if not event.by_division:
        return
    count = Season.objects.get(pk=event.season_id).divisions if event.format_spec.has_sections else 1
    if event.shares_results:  # Drawn partners may come from two divisions.
        count = 1
    if event.sections not in (1, had, count):
        raise ValidationError("An event that goes by division has a section for each. Untick that to choose how many.")
    save_checked(event, {"by_division": count > 1, "sections": count}, STAGES)


def _check(event: Event) -> None:
    if (event.sections > 1 or event.qualifiers) and not event.format_spec.has_sections:
        raise ValidationError("Only a Swiss or a round robin has sections and qualifiers.")
    if event.qualifiers == event.sections == 1:
        raise ValidationError("A play-off has at least two seats.")
    check_length(event.league, event)
    partnerships.check_terms(event)
    if not (event.format_spec.for_people or event.league.of_bots):
        raise ValidationError("A ladder pairs bots by itself. For people, choose a challenge ladder.")
    if (event.runs_itself or event.round_minutes) and event.league.of_bots:
        raise ValidationError("An event of bots always runs itself, and its rounds are not timed.")
    if (event.runs_itself or event.round_minutes) and not event.has_rounds:
        raise ValidationError(f"{event} has no rounds to pair or to time. It opens for play at its start.")
    if event.planned_rounds == 0:
        raise ValidationError("An event has at least one round. Leave the number empty to decide on the night.")


@transaction.atomic
def move_event(event: Event, state: str) -> None:
    """Start, finish, cancel or reopen an event, for a person or for a timer. Asking twice changes nothing.

    Matches in play stay open when it finishes. `finish_event` can end them.
    """
    lock_event(event)
    if state == State.FINISHED:
        rounds.drop_scheduled(event)
        sections.assign(event)
    elif state == State.CANCELLED and not event.finished:
        _unpair_all(event)
        announcements.tell_of_cancellation(event)
    elif state == State.UPCOMING and states.while_open(event) != state:
        why = "has been paired" if event.has_rounds or not event.due else "is open for play from its start"
        raise ValidationError(f"{event} {why}, so it cannot be upcoming.", code="event_begun")
    if event.finished and state in OPEN_STATES:
        _reopen(event, State(state))
    elif state != event.state:
        states.move(event, State(state))
        result_notices.send(event)


def cancellation(event: Event) -> Change:
    """Prepare a cancellation for its preview."""
    told = ", and its members are told" if announcements.is_awaited(event) else ""
    warning = f"{event} is cancelled{told}. Any pairings are taken back, and you can reopen it."
    return Change(partial(move_event, event, State.CANCELLED), scopes.of_event(event), [warning])


def _unpair_all(event: Event) -> None:
    if played := _played(event):
        raise ValidationError(
            f"{event} has scores in {played} of its matches, or has dealt them online, so it cannot be cancelled. "
            "Finish it, or void them first.",
            code="already_played",
        )
    fixtures.clear(event.fixtures.all())
    event.rounds.all().delete()
    event.entries.filter(withdrawn=True).delete()
    rounds.update_standings(event)


def finish_event(
    event: Event,
    *,
    unfinished: endings.Unfinished = endings.Unfinished.KEEP,
    standing: Collection[int] = (),
    by: Recorder = None,
) -> None:
    """Pair no more rounds, and drop those that were scheduled and never opened. `standing` is as in `call_time`."""
    with transaction.atomic():
        lock_event(event)
        if not event.cancelled:
            move_event(event, State.FINISHED)
    if unfinished != endings.Unfinished.KEEP:
        endings.end_each(event, unfinished, standing, by)


def finished_in_words(event: Event) -> str:
    playing = event.fixtures.in_play().count()
    return f"finished, with {playing} match{pluralize(playing, 'es')} still in play" if playing else "finished"


@transaction.atomic
def reopen_event(event: Event) -> None:
    """Take back a finish or a cancellation."""
    lock_event(event)
    check_open(event.season)
    if event.finished:
        move_event(event, states.while_open(event))


def _reopen(event: Event, state: State) -> None:
    check_open(event.season)
    cleared = dict.fromkeys(["ranked_by_points", "ranked_by_last_seat", "lenient_byes"], False)
    save_checked(event, cleared, cleared)
    if event.cancelled:
        announcements.tell_of_reinstatement(event)
    states.set_paused(event, not event.cancelled)  # Or it would finish again at once.
    states.move(event, state)
    signups.promote(event)
    tallies.refresh(event)
    signals.event_planned.send(Event, event=event)
    rounds.reschedule(event)
    get_format(event).on_results_changed(event)


def advance(event: Event) -> Round | None:
    """Once a round is over, open the next or finish the event. Safe to call at any time, and twice."""
    with transaction.atomic():
        lock_event(event)
        if event.finished or not (last := rounds.latest(event)) or event.fixtures.in_play().exists():
            return None
        if rounds.why_no_more(event):
            finish_event(event)
            return None
    try:
        return rounds.open_next_round(event, number=last.number + 1)
    except ValidationError as error:
        if error.code is None:
            raise
        return None  # The event has changed since the lock was let go. The next call sees how.


def _played(event: Event) -> int:
    return event.fixtures.filter(fixtures.BEGUN | Q(double_forfeit=True)).count()


def check_deletable(event: Event) -> None:
    """Refuse to delete an event in which any score counts."""
    if played := _played(event):
        raise ValidationError(
            f"{event} has scores in {played} of its matches, or has dealt them online, so it cannot be deleted. "
            "Void them first, or leave the event out of the season's table."
        )


def delete_event(event: Event) -> None:
    def step() -> bool:
        lock_event(event)
        check_deletable(event)
        Event.objects.filter(pk=event.pk).update(state=State.FINISHED)  # So that nothing is paired between batches.
        if deletion.purge_some_fixtures(event.fixtures.all()) or deletion.purge_some(Entry.objects.filter(event=event)):
            return True
        Entry.history.filter(event_id=event.pk).delete()
        event.delete()
        return False

    in_batches(event.league.lock, step)
