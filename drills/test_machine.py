"""The state machine of tests/league/machine at length.

MACHINE_SEED is the first club's seed and MACHINE_CLUBS the number of clubs. MACHINE_SEED may also be a range, such as
1000-1199. pytest's `-n auto` uses every core.
"""

import os

import pytest

from core.idempotency import KeyedRequest
from games.models import Match
from league import events, leagues, members, tallies
from league.draw import byes
from league.draw.algorithms.pairing import Attendance
from league.models import KeptHands, League
from league.models.fixtures import FixtureQuerySet
from tests.league.machine.runner import STEPS, run, run_until_reached

CLUBS, LENGTH = 40, 80
RESTORE_EVERY = 20
"""One club in so many is restored from a backup, which runs every migration and so costs as much as several clubs."""


def seeds():
    first, _, last = os.environ.get("MACHINE_SEED", "100").partition("-")
    return range(int(first), int(last) + 1 if last else int(first) + int(os.environ.get("MACHINE_CLUBS", CLUBS)))


@pytest.mark.parametrize("seed", seeds())
def test_a_club_is_sound_after_every_step(site_environment, seed):
    try:
        reached = run(seed, LENGTH, favoured=[] if seed % RESTORE_EVERY else ["restore"])
    except Exception as error:
        error.add_note(
            f'Run this club alone: MACHINE_SEED={seed} MACHINE_CLUBS=1 make drill ARGS="-k after_every_step"'
        )
        raise
    assert reached.total() - reached["refused"] >= LENGTH / 2


def test_a_club_is_sound_after_every_kind_of_step(site_environment):
    names = [name for name, step in STEPS.items() if step.weight]
    assert run_until_reached([*names, "refused"], range(CLUBS), 25) == []


def _forget_the_tallies(patch):
    patch.setattr(tallies, "refresh", lambda *args: None)


def _forget_the_ratings(patch):
    patch.setattr(tallies, "outdate_ratings", lambda league: None)


def _forget_the_key(patch):
    patch.setattr(KeyedRequest, "claim", lambda sending: None)


def _write_before_refusing(patch):
    patch.setattr(members, "walk_in", lambda event, name: [members.add_player(event.league, name) for _ in range(2)])


def _drop_late_hands(patch):
    patch.setattr(KeptHands, "save", lambda kept: None)


def _let_the_past_follow(patch):
    patch.setattr(leagues, "check_open", lambda season: None)


def _reward_sitting_out(patch):
    patch.setattr(League, "bye_points_in", lambda league, format: league.bye_points)


def _let_leavers_keep_byes(patch):
    patch.setattr(byes, "lapse", lambda event, ids: None)


def _count_byes_at_once(patch):
    patch.setattr(FixtureQuerySet, "counted_byes", lambda fixtures: fixtures.released().filter(away=None))


def _count_byes_by_pair(patch):
    def attendance(event, sides):
        return {side.pk: Attendance((event.fixtures.filter(home=side, away=None).count(),)) for side in sides}

    patch.setattr(byes, "attendance", attendance)


def _draw_unscored_matches(patch):
    patch.setattr(Match, "scored", property(lambda match: bool(match.hand_count or match.game_count)))


def _void_deserted_tables(patch):
    patch.setattr(events, "_who_left", lambda fixture, gone: [])


@pytest.mark.parametrize(
    ("fault", "steps", "complaint"),
    [
        (_forget_the_tallies, ["play_out"], "is not what its results add up to"),
        (_forget_the_ratings, ["play_out"], "Rebuilding changed the record"),
        (_forget_the_key, ["new_event"], "A repeat changed the record"),
        (_write_before_refusing, ["guest_walks_in"], "A refused write changed the record"),
        (_drop_late_hands, ["play_out", "send_after_the_end", "pair_round"], "that a pad sent is in 0 places"),
        (_let_the_past_follow, ["play_out", "roll_over", "edit_season"], "is closed, and its table has changed"),
        (_reward_sitting_out, ["odd_night", "play_out"], "do not follow its results alone"),
        (_let_leavers_keep_byes, ["bye_holder_comes_or_goes", "play_out"], "a round they were not part of"),
        (_count_byes_at_once, ["odd_night"], "a round they were not part of"),
        (_count_byes_by_pair, ["round_with_new_partners"], "leaves someone out again"),
        (_draw_unscored_matches, ["stop_unscored"], "though nobody scored"),
        (_void_deserted_tables, ["leave_a_table"], "A leaver did not forfeit"),
    ],
)
def test_the_machine_finds_a_fault(site_environment, monkeypatch, fault, steps, complaint):
    fault(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        [run(seed, 20, favoured=steps) for seed in range(CLUBS)]
