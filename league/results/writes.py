"""The write functions for a league's results. Each locks the league, changes the match and updates the standings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import NamedTuple

from django.core.exceptions import ValidationError

from core.signals import answers
from games import actions, bulk
from games.history import Recorder, store
from games.models import Game, Hand, Match
from league import signals
from league.draw import rounds
from league.draw.formats import get_format
from league.models import Fixture, Round
from league.standings import forecasts
from upcard_kit.gin.scoring import HandFacts


@dataclass(frozen=True)
class Written:
    """The outcome of a write."""

    #: Its effects on the rest of the event, in sentences.
    followed: Sequence[str]


@dataclass(frozen=True)
class WrittenHand(Written):
    hand: Hand


class _State(NamedTuple):
    begun: bool
    blank: bool
    #: All that tables and ratings read of a match.
    result: object


def record_hand(fixture: Fixture, facts: HandFacts, *, by: Recorder, table: int = 0) -> WrittenHand:
    return _write_hand(fixture, lambda match: actions.add_hand(match, facts, by, table))


def insert_hand(
    fixture: Fixture, game: int, number: int | None, facts: HandFacts, *, by: Recorder, table: int = 0
) -> WrittenHand:
    """Put a hand that was left out into its place in a game."""
    return _write_hand(fixture, lambda match: actions.insert_hand(match, _game(match, game), number, facts, by, table))


def correct_hand(fixture: Fixture, hand: Hand, facts: HandFacts, *, by: Recorder) -> WrittenHand:
    return _write_hand(fixture, lambda match: actions.change_hand(match, _reload_hand(match, hand), facts, by))


def delete_hand(fixture: Fixture, hand: Hand, *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.delete_hand(match, _reload_hand(match, hand), by))


def record_totals(
    fixture: Fixture,
    totals: tuple[int, int],
    *,
    by: Recorder,
    game: int | None = None,
    winner: int | None = None,
) -> Written:
    """State the final scores of the game in play, or replace those of the game numbered `game`."""

    def state(match: Match) -> None:
        stated = actions.next_game(match) if game is None else _game(match, game)
        actions.set_totals(match, stated, totals, by, winner, at_table=fixture.at_table)

    return _write(fixture, state)


def record_all_totals(fixture: Fixture, totals: Sequence[tuple[int, int]], *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.set_all_totals(match, totals, by, at_table=fixture.at_table))


def set_first_dealer(fixture: Fixture, seat: int, *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.set_first_dealer(actions.next_game(match), seat, by))


def stop_game(fixture: Fixture, *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.stop_game(match, by))


def stop_match(fixture: Fixture, *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.stop_match(match, by))


def forfeit(fixture: Fixture, seat: int, *, by: Recorder) -> Written:
    return _write(fixture, lambda match: actions.forfeit_match(match, seat, by))


def void(fixture: Fixture, *, by: Recorder) -> Written:
    """The match counts for neither player, and nobody goes on from it."""
    return _void(fixture, by, double_forfeit=False)


def forfeit_both(fixture: Fixture, *, by: Recorder) -> Written:
    """The match is void, and each player has a loss."""
    return _void(fixture, by, double_forfeit=True)


def _void(fixture: Fixture, by: Recorder, *, double_forfeit: bool) -> Written:
    def change(match: Match) -> None:
        actions.void_match(match, by)
        _mark_double_forfeit(fixture, double_forfeit, by)

    return _write(fixture, change)


def _mark_double_forfeit(fixture: Fixture, value: bool, by: Recorder) -> None:
    if fixture.double_forfeit != value:
        now = Fixture.objects.get(pk=fixture.pk)
        now.double_forfeit = fixture.double_forfeit = value
        store(now, by)


def resume(fixture: Fixture, *, by: Recorder, game: int | None = None) -> Written:
    """Take back the early ending of the match, or the ending or stated totals of one game."""

    def resume_match(match: Match) -> None:
        (actions.resume_at_table if fixture.at_table else actions.resume_match)(match, by)
        _mark_double_forfeit(fixture, False, by)

    if game is None or fixture.at_table:
        return _write(fixture, resume_match)
    return _write(fixture, lambda match: actions.resume_game(match, _game(match, game), by))


def overrule(fixture: Fixture, change: Callable[[Match], None], *, by: Recorder) -> Written:
    """Make a change of several steps that may replace the match's ending. Only its outcome reaches the event."""

    def replace_ending(match: Match) -> None:
        change(match)
        _mark_double_forfeit(fixture, fixture.double_forfeit and match.void, by)

    return _write(fixture, replace_ending)


def record_games(fixture: Fixture, games: Sequence[bulk.PlayedGame]) -> Written:
    return _write(fixture, lambda match: bulk.add_games(match, games))


@contextmanager
def locked(fixture: Fixture) -> Iterator[Match]:
    """Lock the league and yield the fixture's match, freshly read, so that the caller can check it before writing."""
    with fixture.league.locked():
        if fixture.league.of_bots:
            Match.objects.filter(pk=fixture.match_id or 0).lock()
        yield _playable_match(fixture)


@contextmanager
def changing(fixture: Fixture) -> Iterator[Match]:
    """Yield the locked match for the caller to change, and update the standings afterwards."""
    with locked(fixture) as match:
        before = _state(fixture, match)
        yield match
        _after_change(fixture, match, before)


def _write(fixture: Fixture, change: Callable[[Match], None]) -> Written:
    with locked(fixture) as match:
        before = _state(fixture, match)
        change(match)
        at_table = answers(signals.online_match_ruled, Match, match=match) if fixture.at_table else []
        return Written([*chain(*at_table), *_after_change(fixture, match, before)])


def _write_hand(fixture: Fixture, change: Callable[[Match], Hand]) -> WrittenHand:
    with locked(fixture) as match:
        before = _state(fixture, match)
        hand = change(match)
        return WrittenHand(_after_change(fixture, match, before), hand)


def _after_change(fixture: Fixture, match: Match, before: _State) -> list[str]:
    """Update the match's date, the standings and any bracket after a change, and refresh `fixture`."""
    match.refresh_from_db()
    fixture.match = match
    if match.played_on and not before.begun and (night := _date_played(fixture, match)) != match.played_on:
        match.played_on = night
        Match.objects.filter(pk=match.pk).update(played_on=night)
    if (now := _state(fixture, match)).result == before.result:
        forecasts.keep_valid(fixture.league)
        # In a bracket, its score may have been all that kept a correction from reseating the table.
        return get_format(fixture.event).on_results_changed(fixture.event) if now.blank and not before.blank else []
    if fixture.confirmed_0 or fixture.confirmed_1:
        fixture.confirmed_0 = fixture.confirmed_1 = False
        Fixture.objects.filter(pk=fixture.pk).update(confirmed_0=False, confirmed_1=False)
    rounds.update_standings_for(fixture)
    return get_format(fixture.event).on_results_changed(fixture.event)


def _playable_match(fixture: Fixture) -> Match:
    now = Fixture.objects.select_related("match", "round").filter(pk=fixture.pk).first()
    if now is None or (now.home_id, now.away_id) != (fixture.home_id, fixture.away_id):
        raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
    if now.match is None:
        raise ValidationError(f"{now.home} has a bye, so there is nothing to score.", code="bye")
    if now.round and now.round.status == Round.Status.SCHEDULED:
        raise ValidationError(f"{now.round} is not open yet. The organiser opens it.", code="round_not_open")
    fixture.match, fixture.double_forfeit = now.match, now.double_forfeit
    fixture.confirmed_0, fixture.confirmed_1 = now.confirmed_0, now.confirmed_1
    return now.match


def _state(fixture: Fixture, match: Match) -> _State:
    result = None
    if match.over:
        forfeited = match.games.filter(ending=Game.Ending.FORFEIT).exists()
        games = (match.games_0, match.games_1, match.game_count, forfeited)
        result = (match.winner, match.points, games, match.void, fixture.double_forfeit)
    return _State(match.played_on is not None, not (match.hand_count or match.game_count), result)


def _date_played(fixture: Fixture, match: Match) -> date:
    """Return the date on which a match of a club night was played. Any other is dated by the league's clock."""
    event = fixture.event
    if match.refereed or not event.has_rounds:
        return event.league.today()
    if fixture.round:
        return fixture.round.night
    latest = rounds.latest(event)
    return event.league.today() if event.finished else latest.night if latest else event.date


def _game(match: Match, number: int) -> Game:
    """A stored game, or the one about to begin."""
    if game := Game.objects.filter(match=match, number=number).first():
        return game
    if not match.over and (coming := actions.next_game(match)).number == number:
        return coming
    raise ValidationError(f"This match has no game {number}.", code="no_such_game")


def _reload_hand(match: Match, hand: Hand) -> Hand:
    now = Hand.objects.select_related("game").filter(pk=hand.pk, game__match=match).first()
    if now is None:
        raise ValidationError("That hand is no longer in this match.", code="no_such_hand")
    return now
