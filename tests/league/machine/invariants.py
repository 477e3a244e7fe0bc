"""What holds after every change, whichever it was."""

from collections import Counter
from io import StringIO

from django.core.management import call_command
from django.db import transaction

from games import summaries
from games.models import Game, Hand, Match
from league.draw import rounds
from league.models import (
    Entry,
    Event,
    Fixture,
    KeptHands,
    League,
    Notice,
    PlayerLink,
    Rating,
    Receipt,
    Round,
    Subscription,
)
from league.standings import ratings, tables
from tests.league.machine import recount
from tests.league.machine.recount import Books, Row, in_play, is_released, is_void, seats
from tests.league.machine.registry import FORMATS, invariant
from tests.league.machine.snapshots import Snapshot, is_history

_IN_AN_EVENT = {Event, Round, Entry, Fixture, Match, Game, Hand}
_IN_NO_TABLE = {Receipt, KeptHands, Rating, Notice, PlayerLink, Subscription}


class Moment(Books):
    """The books, with the tables that the product shows for them.

    Given the moment `before` and the rows that have `changed` since, it reads only the tables that those rows can
    affect. A change to any model that is not listed above, such as a player or a season, affects them all.
    `retallied` has only the events whose own rows changed, which are all that their stored tallies depend on.
    """

    def __init__(self, pk, before=None, changed=None):
        super().__init__(pk)
        self.fixtures_before = before.fixtures if before else self.fixtures
        self.changed_matches, self.retallied = list(self.matches.values()), list(self.events.values())
        self.changed_events, self.changed_seasons = list(self.events.values()), list(self.seasons.values())
        if before:
            self.changed_matches = self._matches_with(changed)
            ids = self._event_ids_with(changed, before)
            self.retallied = [event for event in self.events.values() if event.pk in ids]
            if all(model in _IN_AN_EVENT | _IN_NO_TABLE or is_history(model) for model in changed):
                events = (event for books in (before, self) for event in books.events.values() if event.pk in ids)
                seasons = {event.season_id for event in events}
                self.changed_events = self.retallied
                self.changed_seasons = [season for season in self.seasons.values() if season.pk in seasons]
        holders = {*self.events.values(), *self.seasons.values()}
        self.shown = {holder: table for holder, table in before.shown.items() if holder in holders} if before else {}
        self.shown |= {event: _rows(tables.event_table(event)) for event in self.changed_events}
        self.shown |= {season: _rows(tables.season_table(season)) for season in self.changed_seasons}

    def _matches_with(self, changed):
        games = {row["game_id"] for row in changed.get(Hand, ())}
        ids = {row["id"] for row in changed.get(Match, ())} | {row["match_id"] for row in changed.get(Game, ())}
        ids |= {game.match_id for fixture in self.fixtures.values() for game in fixture.games if game.pk in games}
        return [match for pk, match in self.matches.items() if pk in ids]

    def _event_ids_with(self, changed, before):
        ids = {row["id"] for row in changed.get(Event, ())}
        ids |= {row["event_id"] for model in (Round, Entry, Fixture) for row in changed.get(model, ())}
        for fixture in self.fixtures.values():
            if fixture.match in self.changed_matches and not _still_playing(before.fixtures.get(fixture.pk), fixture):
                ids.add(fixture.event_id)
        return ids


def _still_playing(old, new):
    """A match that had begun and has not ended is the same to a table, whatever its score."""
    return old and all(in_play(each) and each.match.hand_count for each in (old, new))


def rebuilding_the_changes_does_nothing(now, snapshot):
    """What `upcard rebuild` does, for the matches and events that have changed. Return a new snapshot."""
    if now.league.ratings_stale:
        _store_ratings(now.league)  # As a worker would have by now. Its forecast waits for the full check.
        snapshot = Snapshot()
    elif now.changed_events:
        _store_ratings(now.league)
    with transaction.atomic():
        for match in now.changed_matches:
            summaries.rebuild(match)
        for event in now.retallied:
            rounds.update_standings(event)
        League.objects.update(ratings_stale=False)
    return snapshot.assert_unchanged("Rebuilding")


def _store_ratings(league):
    Rating.objects.all().delete()
    Rating.objects.bulk_create(ratings.compute(league))


def rebuilding_everything_does_nothing():
    before = Snapshot()
    call_command("rebuild", stdout=StringIO())
    before.assert_unchanged("Rebuilding")


def _rows(table):
    return {row.player.pk: Row(row.rank, row.points, tuple(row.record)) for row in table}


@invariant
def results_equal_a_recount(now):
    for fixture in now.fixtures.values():
        if match := fixture.match:
            assert match.over == bool(fixture.result or is_void(fixture))
            assert fixture.result in (None, (match.winner, match.points))


@invariant
def tables_equal_a_recount(now):
    for event in now.changed_events:
        table = FORMATS[event.format].table or recount.event_table
        assert now.shown[event] == table(now, event), f"The table of {event} is not what its results add up to."
    for season in now.changed_seasons:
        if season.closed:
            entries = [entry for event in now.events_of(season) for entry in now.entries_of(event)]
            guests = {entry.player_id for entry in entries} - {entry.player_id for entry in entries if not entry.guest}
        else:
            guests = {pk for pk, player in now.players.items() if player.guest}
        table = recount.season_table(now, season, guests, (season if season.closed else now.league).tiebreaks)
        assert now.shown[season] == table, f"The table of season {season} is not what its results add up to."


@invariant
def a_round_is_open_while_a_match_is_in_play(now):
    playing = {fixture.round for fixture in now.fixtures.values() if fixture.round and in_play(fixture)}
    assert playing == {round for round in now.rounds.values() if round.status == "open"}


@invariant
def everyone_who_is_seated_is_entered_and_sits_at_one_table(now):
    entered = {(entry.event_id, entry.player_id) for entry in now.entries}
    taken = Counter()
    for fixture in now.fixtures.values():
        assert {(fixture.event_id, player) for player in seats(fixture)} <= entered
        taken.update((fixture.round_id, player) for player in seats(fixture) if fixture.round_id)
    assert set(taken.values()) <= {1}


@invariant
def only_a_match_that_was_opened_has_a_score(now):
    for fixture in now.fixtures.values():
        assert is_released(fixture) or not fixture.games
        assert is_void(fixture) or not fixture.double_forfeit


@invariant
def one_season_is_open_and_only_it_has_running_events(now):
    [current] = [season for season in now.seasons.values() if not season.closed]
    assert {event.season for event in now.events.values() if not event.finished} <= {current}


def the_past_stays(before, now, write):
    """Scores, finished events and closed seasons are as they were, unless the write says that it changes them."""
    corrected = [before.fixtures[fixture.pk] for fixture in write.corrects if fixture.pk in before.fixtures]
    events = {before.events[fixture.event_id] for fixture in corrected}
    seasons = {event.season for event in events} | set(write.amends_seasons)
    for fixture in before.fixtures.values():
        if fixture not in corrected:
            _assert_score_kept(fixture, now.fixtures.get(fixture.pk), write.merges)
    for event in before.events.values():
        if any(map(in_play, before.fixtures_of(event))):
            seasons.add(event.season)  # If that is closed, a correction has opened a match again.
        elif event.finished and event not in {*events, *write.amends}:
            _assert_table_kept(event, before, now, write.merges)
    for season in before.seasons.values():
        if season.closed and season not in seasons:
            _assert_table_kept(season, before, now, write.merges)
        assert write.moves_season or season.closed or not now.seasons[season.pk].closed


def _assert_score_kept(old, new, merges):
    if old.result or old.double_forfeit:
        assert new, f"The result of fixture {old.pk} has gone."
        was = ([merges.get(player, player) for player in seats(old)], old.result, old.double_forfeit)
        assert was == (seats(new), new.result, new.double_forfeit), f"The result of fixture {old.pk} has changed."
    if not is_void(old):
        assert _hands(old) <= _hands(new), f"Fixture {old.pk} has lost a hand."


def _hands(fixture):
    return {(hand.pk, hand.facts) for game in (fixture.games if fixture else ()) for hand in game.played}


def _assert_table_kept(holder, before, now, merges):
    if not merges:  # `previews.what_moved_was_shown` checks every table after a merge.
        assert now.shown.get(holder, {}) == before.shown[holder], f"{holder!r} is closed, and its table has changed."
