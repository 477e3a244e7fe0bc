"""What happens at a table while its match is in play."""

from functools import partial

from django.db import transaction

from league.results import disputes, writes
from tests.league.machine.registry import step


@step(2)
def score_totals(club):
    winner = club.one_of([None, None, None, 0, 1])
    return partial(writes.record_totals, club.match_in_play(), club.totals(), winner=winner, by=club.organiser)


@transaction.atomic
def play_to_the_end(fixtures, hands):
    for fixture in fixtures:
        while not fixture.match.over:
            for table in range(1 + fixture.match.partnership):
                if not fixture.match.over:
                    writes.record_hand(fixture, next(hands), by="a pad", table=table)


@step(4)
def play_out(club):
    """Every open table of one event, so that later rounds are reached."""
    fixtures = club.matches().in_play().filter(event=club.match_in_play().event)
    return partial(play_to_the_end, list(fixtures), club.winning_hands())


@step()
def forfeit(club):
    return partial(writes.forfeit, club.match_in_play(), club.seat(), by=club.organiser)


@step()
def stop(club):
    end = club.one_of([writes.stop_game, writes.stop_match])
    return partial(end, club.match_in_play(match__played_on__isnull=False), by=club.organiser)


@step(0.3)
def dispute(club):
    fixture = club.scored_match()
    return partial(disputes.dispute, fixture, club.one_of(fixture.players), "A hand is missing.", by="a pad")


@step(0.3)
def confirm(club):
    fixture = club.scored_match()
    return partial(disputes.confirm, fixture, club.one_of(fixture.players), fixture.match.points, by="a pad")
