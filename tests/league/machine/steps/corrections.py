"""An organiser's corrections, to a match of any age."""

from functools import partial

from league.results import corrections, writes
from tests.league.machine.previews import previewed
from tests.league.machine.registry import step


def correction(club, write, fixture, *args, **more):
    change = partial(write, fixture, *args, by=club.organiser, **more)
    return previewed(partial(corrections.correction, fixture, change), corrects=[fixture])


def any_game(club, fixture):
    return club.one_of(range(1, fixture.match.games.count() + 1 + club.chance(0.2)))


@step(1.5, needs=["score_hand"])
def correct_hand(club):
    return correction(club, writes.correct_hand, *club.stored_hand(), club.hand())


@step()
def delete_hand(club):
    return correction(club, writes.delete_hand, *club.stored_hand())


@step()
def insert_hand(club):
    fixture = club.scored_match()
    return correction(club, writes.insert_hand, fixture, any_game(club, fixture), club.one_of([1, None]), club.hand())


@step(1.5)
def correct_totals(club):
    fixture = club.scored_match()
    return correction(club, writes.record_totals, fixture, club.totals(), game=any_game(club, fixture))


@step(1.5)
def void(club):
    return correction(club, writes.void, club.one_of(club.matches().released()))


@step()
def double_forfeit(club):
    return correction(club, writes.forfeit_both, club.one_of(club.matches().released()))


@step(1.5)
def resume(club):
    fixture = club.usually(club.matches(), match__over=True)
    return correction(club, writes.resume, fixture, game=any_game(club, fixture) if club.chance(0.3) else None)
