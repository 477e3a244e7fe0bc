"""Challenges between members, being free to play, and taking a match back."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from league import challenges
from league.models import Challenge
from tests.league.machine.registry import Write, step, watcher

FORMATS = ["open", "challenge_ladder"]
NEEDS = ["start_ladder", "offer_a_match"]


def some_challenge(club):
    club.require_event(format=FORMATS)
    return club.usually(Challenge.objects.for_display(), state="open")


@step(2, needs=["start_ladder"])
def offer_a_match(club):
    club.require_event(format=FORMATS)
    event = club.running_event(format__in=FORMATS, partners="")
    return Write(partial(challenges.challenge, event, *club.some_of(club.players(), 2, 2)), idempotent=True)


@step(1, needs=NEEDS)
def accept_challenge(club):
    return Write(partial(challenges.accept, some_challenge(club)), idempotent=True)


@step(0.5, needs=NEEDS)
def call_off_challenge(club):
    write = club.one_of([challenges.decline, challenges.withdraw])
    return Write(partial(write, some_challenge(club)), idempotent=True)


@transaction.atomic
def let_it_lapse(challenge):
    Challenge.objects.filter(pk=challenge.pk, state="open").update(expires_at=timezone.now() - timedelta(seconds=1))
    challenges.lapse_due(challenge.event.season.league_id)
    assert not Challenge.objects.filter(pk=challenge.pk, state="open").exists()


@step(0.3, needs=NEEDS)
def challenge_lapses(club):
    return Write(partial(let_it_lapse, some_challenge(club)), idempotent=True)


@step(0.7, needs=[*NEEDS, "accept_challenge"])
def take_back_match(club):
    fixture = club.match_in_play(event__format__in=FORMATS)
    return Write(partial(challenges.take_back, fixture, by=fixture.home), idempotent=True)


@step(0.2)
def say_free(club):
    return partial(challenges.set_free, club.one_of(club.players()), club.chance(0.7))


@watcher
class Challenges:
    """An answer is final, only acceptance makes a match, and two players have one challenge waiting at a time."""

    def __init__(self):
        self.states = {}

    def __call__(self, before, now, write):
        stored = list(Challenge.objects.all())
        for each in stored:
            was = self.states.get(each.pk, "open")
            assert was in ("open", each.state)
            assert each.match_id is None or each.state == "accepted"
            if (was, each.state) == ("open", "accepted"):
                [fixture] = [one for one in now.fixtures.values() if one.match_id == each.match_id]
                assert {fixture.home_id, fixture.away_id} == {each.challenger_id, each.opponent_id}
        self.states = {each.pk: each.state for each in stored}
        pending = Challenge.objects.pending() if "open" in self.states.values() else []
        meetings = [(each.event_id, frozenset([each.challenger_id, each.opponent_id])) for each in pending]
        assert len(set(meetings)) == len(meetings)
