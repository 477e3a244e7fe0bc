"""The challenge ladder."""

from collections import Counter
from functools import partial

from django.db import transaction

from league import events
from league.draw import manual_pairings
from tests.league.machine import recount
from tests.league.machine.club import NotNow
from tests.league.machine.registry import add_format, step
from tests.league.machine.steps.results import play_to_the_end


def table(books, event):
    """A drop comes after so many of its day's matches."""
    begun = [fixture for fixture in books.fixtures_of(event) if fixture.match.played_on]
    steps, numbers, ladder = [], Counter(), []
    for fixture in sorted(begun, key=lambda fixture: fixture.pk):
        numbers[day := fixture.match.played_on.isoformat()] += 1
        if fixture.result and (won := fixture.result.winner) is not None:
            steps.append((day, numbers[day], 0, recount.seats(fixture)[won], recount.seats(fixture)[1 - won]))
    steps += [(day, after, 1, entry.player_id, 0) for entry in books.entries_of(event) for day, after in entry.drops]
    for _, _, dropped, player, beaten in sorted(steps):
        place = ladder.index(player) if player in ladder else len(ladder)
        gap = max(place - ladder.index(beaten), 0) if beaten in ladder else 0
        ladder = [other for other in ladder if other != player]
        if not dropped:
            ladder.insert(place - (gap + 1) // 2, player)
    ranks = {player: rank for rank, player in enumerate(ladder, start=1)}
    return {pk: row._replace(rank=ranks.get(pk)) for pk, row in recount.event_table(books, event).items()}


add_format("challenge_ladder", lambda club: {"rematch_days": club.one_of([0, 0, 7])}, table)


@transaction.atomic
def challenge_and_play(event, challenges, hands):
    for two in challenges:
        play_to_the_end([manual_pairings.start_match(event, *two)], hands)


@step(0.2)
def start_ladder(club):
    if club.events().filter(finished=False, format="challenge_ladder", partners="").exists():
        raise NotNow
    return partial(events.create_event, club.league(), f"Ladder {club.events().count() + 1}", format="challenge_ladder")


@step(4, needs=["start_ladder"])
def challenge(club):
    club.require_event(format=["challenge_ladder"])
    event = club.one_of(club.events().filter(finished=False, format="challenge_ladder", partners=""))
    challenges = [club.some_of(club.players(), 2, 2) for _ in range(club.one_of([1, 3]))]
    return partial(challenge_and_play, event, challenges, club.winning_hands())
