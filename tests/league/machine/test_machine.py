"""The short run. The long one is drills/test_machine.py."""

from collections import Counter

from tests.league.machine.running import STEPS, run

MOST_CLUBS = 12


def test_a_club_is_sound_after_every_kind_of_step(site_environment):
    """Each club favours the steps that none before it has taken, until there are none."""
    wanted, reached = [name for name, step in STEPS.items() if step.weight], Counter()
    for seed in range(MOST_CLUBS):
        if missing := [name for name in wanted if not reached[name]]:
            reached += run(seed, 25, favoured=missing)
    assert [name for name in [*wanted, "refusals"] if not reached[name]] == []


def test_a_club_goes_on_from_a_backup(site_environment):
    assert any(run(seed, 20, favoured=["restore", "play_out"])["restore"] for seed in range(MOST_CLUBS))
