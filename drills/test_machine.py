"""The state machine of tests/league/machine at length. A failure is shrunk to the fewest steps that show it."""

import os
from collections import Counter

import pytest

from core.idempotency import KeyedRequest
from league import leagues, members, tallies
from tests.league.machine.running import STEPS, run

FIRST_SEED = int(os.environ.get("MACHINE_SEED", "100"))
CLUBS, LENGTH = 40, 80


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + CLUBS))
def test_a_club_is_sound_after_every_step(site_environment, seed):
    reached = run(seed, LENGTH, favoured=["restore"] if seed % 4 == 0 else [], shrink=True)
    assert reached.total() >= LENGTH


def test_a_club_is_sound_after_every_kind_of_step(site_environment):
    """Each club favours the steps that none before it has taken, until there are none."""
    wanted, reached = [name for name, step in STEPS.items() if step.weight], Counter()
    for seed in range(CLUBS):
        if missing := [name for name in wanted if not reached[name]]:
            reached += run(seed, 25, favoured=missing)
    assert [name for name in [*wanted, "refusals"] if not reached[name]] == []


def _forget_the_tallies(patch):
    patch.setattr(tallies, "refresh", lambda *args: None)


def _forget_the_ratings(patch):
    patch.setattr(tallies, "outdate_ratings", lambda league: None)


def _forget_the_key(patch):
    patch.setattr(KeyedRequest, "claim", lambda sending: None)


def _write_before_refusing(patch):
    patch.setattr(members, "walk_in", lambda event, name: [members.add_player(event.league, name) for _ in range(2)])


def _let_the_past_follow(patch):
    patch.setattr(leagues, "check_open", lambda season: None)


@pytest.mark.parametrize(
    ("fault", "steps", "complaint"),
    [
        (_forget_the_tallies, ["play_out"], "is not what its results add up to"),
        (_forget_the_ratings, ["play_out"], "Rebuilding changed the record"),
        (_forget_the_key, ["new_event"], "A repeat changed the record"),
        (_write_before_refusing, ["guest_walks_in"], "A refusal changed the record"),
        (_let_the_past_follow, ["play_out", "roll_over", "edit_season"], "is closed, and its table has changed"),
    ],
)
def test_the_machine_finds_a_fault(site_environment, monkeypatch, fault, steps, complaint):
    fault(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        [run(seed, 20, favoured=steps) for seed in range(CLUBS)]
