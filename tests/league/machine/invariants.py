"""What holds after every change, whichever it was."""

from collections import Counter
from io import StringIO

from django.apps import apps
from django.core.management import call_command
from django.db import connection

from league.models import Event, Forecast
from league.standings import ratings, tables
from tests.league.machine import recount
from tests.league.machine.recount import Books, Row, in_play, is_released, is_void, seats
from tests.league.machine.registry import FORMATS, holds

# A forecast is made again for each revision, and even a refused write can move that on.
_MODELS = {model for app in ("league", "games", "sheets") for model in apps.get_app_config(app).get_models()} - {
    Forecast
}
_NOT_THE_RECORD = ("revision", "ratings_stale")


def stored():
    """Every row of the record, with its history."""
    rows = set()
    with connection.cursor() as cursor:
        for model in _MODELS:
            cursor.execute(f"SELECT * FROM {model._meta.db_table}")
            names = [column[0] for column in cursor.description]
            for values in cursor.fetchall():
                row = {name: value for name, value in zip(names, values, strict=True) if name not in _NOT_THE_RECORD}
                rows.add(f"{model.__name__} {row}")
    return rows


def assert_unchanged(before, cause, history=True):
    after = stored()
    changes = [*(f"- {row}" for row in sorted(before - after)), *(f"+ {row}" for row in sorted(after - before))]
    changes = [row for row in changes if history or not row.startswith("+ Historical")]
    assert not changes, "\n".join([f"{cause} changed the record:", *changes])


def rebuild_changes_nothing():
    ratings.refresh_stale()  # As a worker would have by now.
    before = stored()
    call_command("rebuild", stdout=StringIO())
    assert_unchanged(before, "Rebuilding")


class Moment(Books):
    """The books, with the tables that the product shows for them."""

    def __init__(self, pk):
        super().__init__(pk)
        self.shown = {event: _rows(tables.event_table(event)) for event in self.events.values()}
        self.shown |= {season: _rows(tables.season_table(season)) for season in self.seasons.values()}


def _rows(table):
    return {row.player.pk: Row(row.rank, row.points, tuple(row.record)) for row in table}


@holds
def results_equal_a_recount(now):
    for fixture in now.fixtures.values():
        if match := fixture.match:
            assert match.over == bool(fixture.result or is_void(fixture))
            assert fixture.result in (None, (match.winner, match.points))


@holds
def tables_equal_a_recount(now):
    for event in now.events.values():
        table = FORMATS[event.format].table or recount.event_table
        assert now.shown[event] == table(now, event), f"The table of {event} is not what its results add up to."
    for season in now.seasons.values():
        if season.closed:
            entries = [entry for event in now.events_of(season) for entry in now.entries_of(event)]
            guests = {entry.player_id for entry in entries} - {entry.player_id for entry in entries if not entry.guest}
        else:
            guests = {pk for pk, player in now.players.items() if player.guest}
        table = recount.season_table(now, season, guests, (season if season.closed else now.league).tiebreaks)
        assert now.shown[season] == table, f"The table of season {season} is not what its results add up to."


@holds
def a_round_is_open_while_a_match_is_in_play(now):
    playing = {fixture.round for fixture in now.fixtures.values() if fixture.round and in_play(fixture)}
    assert playing == {round for round in now.rounds.values() if round.status == "open"}


@holds
def everyone_who_is_seated_is_entered_and_sits_at_one_table(now):
    entered = {(entry.event_id, entry.player_id) for entry in now.entries}
    taken = Counter()
    for fixture in now.fixtures.values():
        assert {(fixture.event_id, player) for player in seats(fixture)} <= entered
        taken.update((fixture.round_id, player) for player in seats(fixture) if fixture.round_id)
    assert set(taken.values()) <= {1}


@holds
def only_a_match_that_was_opened_has_a_score(now):
    for fixture in now.fixtures.values():
        assert is_released(fixture) or not fixture.games
        assert is_void(fixture) or not fixture.double_forfeit


@holds
def one_season_is_open_and_only_it_has_running_events(now):
    [current] = [season for season in now.seasons.values() if not season.closed]
    assert {event.season for event in now.events.values() if not event.finished} <= {current}


def the_past_stays(before, now, write):
    """Scores, finished events and closed seasons are as they were, but for what the write owns up to."""
    corrected = [before.fixtures[fixture.pk] for fixture in write.corrects if fixture.pk in before.fixtures]
    events = {before.events[fixture.event_id] for fixture in corrected}
    seasons = {event.season for event in events} | set(write.amends_seasons)
    for fixture in before.fixtures.values():
        if fixture not in corrected:
            _score_stays(fixture, now.fixtures.get(fixture.pk), write.merges)
    for event in before.events.values():
        if any(map(in_play, before.fixtures_of(event))):
            seasons.add(event.season)  # If that is closed, a correction has opened a match again.
        elif event.finished and event not in {*events, *write.amends}:
            _table_stays(event, before, now, write.merges)
    for season in before.seasons.values():
        if season.closed and season not in seasons:
            _table_stays(season, before, now, write.merges)
        assert write.moves_season or season.closed or not now.seasons[season.pk].closed


def _score_stays(old, new, merges):
    if old.result or old.double_forfeit:
        assert new, f"The result of fixture {old.pk} has gone."
        was = ([merges.get(player, player) for player in seats(old)], old.result, old.double_forfeit)
        assert was == (seats(new), new.result, new.double_forfeit), f"The result of fixture {old.pk} has changed."
    if not is_void(old):
        assert _hands(old) <= _hands(new), f"Fixture {old.pk} has lost a hand."


def _hands(fixture):
    return {(hand.pk, hand.facts) for game in (fixture.games if fixture else ()) for hand in game.played}


def _table_stays(holder, before, now, merges):
    events = [holder] if isinstance(holder, Event) else before.events_of(holder)
    entered = {entry.player_id for event in events for entry in before.entries_of(event)}
    if not any({*pair} <= entered for pair in merges.items()):  # Two rows that become one move the others.
        old = {merges.get(player, player): row for player, row in before.shown[holder].items()}
        assert now.shown.get(holder, {}) == old, f"{holder!r} is closed, and its table has changed."
