"""Every change to a result in a league: `games` writes the match, then its round and table follow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction

from games import bulk, writing
from games.history import Recorder
from games.models import Game, Hand, Match
from league.draw.brackets import follow_correction
from league.models import Fixture, Round
from league.standings.settling import settle_result
from upcard_kit.gin.scoring import HandFacts


def record_hand(fixture: Fixture, facts: HandFacts, *, by: Recorder) -> Hand:
    with changing(fixture) as match:
        return writing.add_hand(match, facts, by)


def insert_hand(fixture: Fixture, game: int, number: int | None, facts: HandFacts, *, by: Recorder) -> Hand:
    """Put a hand that was left out into its place in a game."""
    with changing(fixture) as match:
        return writing.insert_hand(match, _game(match, game), number, facts, by)


def correct_hand(fixture: Fixture, hand: Hand, facts: HandFacts, *, by: Recorder) -> Hand:
    with changing(fixture) as match:
        return writing.change_hand(match, _afresh(match, hand), facts, by)


def delete_hand(fixture: Fixture, hand: Hand, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.delete_hand(match, _afresh(match, hand), by)


def record_totals(
    fixture: Fixture,
    totals: tuple[int, int],
    *,
    by: Recorder,
    game: int | None = None,
    winner: int | None = None,
) -> None:
    """State the final scores of the game in play, or replace those of the game numbered `game`."""
    with changing(fixture) as match:
        stated = writing.next_game(match) if game is None else _game(match, game)
        writing.set_totals(match, stated, totals, by, winner)


def set_first_dealer(fixture: Fixture, seat: int, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.set_first_dealer(writing.next_game(match), seat, by)


def stop_game(fixture: Fixture, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.stop_game(match, by)


def stop_match(fixture: Fixture, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.stop_match(match, by)


def forfeit(fixture: Fixture, seat: int, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.forfeit_match(match, seat, by)


def void(fixture: Fixture, *, by: Recorder) -> None:
    with changing(fixture) as match:
        writing.void_match(match, by)


def resume(fixture: Fixture, *, by: Recorder, game: int | None = None) -> None:
    """Take back the early ending of the match, or the ending or stated totals of one game."""
    with changing(fixture) as match:
        if game is None:
            writing.resume_match(match, by)
        else:
            writing.resume_game(match, _game(match, game), by)


def record_games(fixture: Fixture, games: Sequence[bulk.PlayedGame]) -> None:
    with changing(fixture) as match:
        bulk.add_games(match, games)


@contextmanager
def locked(fixture: Fixture) -> Iterator[Match]:
    """Lock the league and give the fixture's match as it now is, to check it before calling the functions above."""
    with transaction.atomic():
        fixture.league.lock()
        yield _playable_match(fixture)


@contextmanager
def changing(fixture: Fixture) -> Iterator[Match]:
    """Give the locked match to be written, then settle what changed and bring `fixture` up to date."""
    with locked(fixture) as match:
        before = _result(match)
        yield match
        match.refresh_from_db()
        fixture.match = match
        if _result(match) != before:
            fixture.confirmed_0 = fixture.confirmed_1 = False
            Fixture.objects.filter(pk=fixture.pk).update(confirmed_0=False, confirmed_1=False)
            settle_result(fixture)
            fixture.notes = list(dict.fromkeys([*fixture.notes, *follow_correction(fixture.event)]))


def _playable_match(fixture: Fixture) -> Match:
    now = Fixture.objects.select_related("match", "round").filter(pk=fixture.pk).first()
    if now is None or (now.home_id, now.away_id) != (fixture.home_id, fixture.away_id):
        raise ValidationError("The pairings have just been changed. Look at them again.", code="repaired")
    if now.match is None:
        raise ValidationError(f"{now.home} has a bye, so there is nothing to score.", code="bye")
    if now.round and now.round.status == Round.Status.SCHEDULED:
        raise ValidationError(f"{now.round} is not open yet. The organiser opens it.", code="round_not_open")
    fixture.match = now.match
    return now.match


def _result(match: Match) -> object:
    """All that tables and ratings read of a match."""
    return (match.winner, match.points, match.void) if match.over else None


def _game(match: Match, number: int) -> Game:
    """A stored game, or the one about to begin."""
    if game := Game.objects.filter(match=match, number=number).first():
        return game
    if not match.over and (coming := writing.next_game(match)).number == number:
        return coming
    raise ValidationError(f"This match has no game {number}.", code="no_such_game")


def _afresh(match: Match, hand: Hand) -> Hand:
    now = Hand.objects.select_related("game").filter(pk=hand.pk, game__match=match).first()
    if now is None:
        raise ValidationError("That hand is no longer in this match.", code="no_such_hand")
    return now
