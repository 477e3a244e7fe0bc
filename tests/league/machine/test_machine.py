"""The short run. The long one is drills/test_machine.py."""

import pytest

from tests.league.machine.running import run

MOST_CLUBS = 12
THEMES = {
    200: "challenge play_bracket copy_by_sheet edit_bracket",
    201: "partners_night score_second_table copy_by_sheet copy_league play_out part_partners choose_partners",
    202: "sections_night play_out play_off_from_sections play_bracket divide_season copy_by_sheet own_rules keep_apart",
}
"""Seeds, each with the steps that its club favours."""


@pytest.mark.parametrize(("seed", "favoured"), THEMES.items())
def test_a_club_is_sound_after_every_step(site_environment, seed, favoured):
    reached = run(seed, 25, favoured=favoured.split())
    assert reached.keys() & favoured.split()


@pytest.mark.slow
def test_a_club_goes_on_from_a_backup(site_environment):
    assert any(run(seed, 20, favoured=["restore", "play_out"])["restore"] for seed in range(MOST_CLUBS))
