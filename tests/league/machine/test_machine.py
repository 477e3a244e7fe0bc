"""The short run. The long one is drills/test_machine.py."""

import pytest

from tests.league.machine.runner import run, run_until_reached

SEEDS = range(200, 212)
THEMES = {
    "pads": "score_hand score_hand_again score_hand_by_api take_back withdraw_hand correct_hand",
    "phones": "go_offline come_back send_after_the_end accept_kept_hands decline_kept_hands",
    "brackets and ladders": "challenge enter_starting_order leave_bracket play_bracket copy_by_sheet edit_bracket",
    "partners": "partners_night score_second_table copy_by_sheet copy_league play_out part_partners choose_partners",
    "sections": "sections_night play_out play_off_from_sections play_bracket divide_season own_rules keep_apart",
    "signing up": "sign_up give_up_a_place ask_for_a_place change_capacity check_self_in repeat_event cancel_event",
    "notices": "give_an_address send_links answer_an_invitation message_the_members offer_prizes play_out",
    "challenges": "offer_a_match accept_challenge call_off_challenge challenge_lapses take_back_match say_free",
    "byes": "bye_holder_comes_or_goes join_next_section round_with_new_partners stop_unscored leave_a_table",
    "timers": "let_it_run timer_fires no_show pause_or_resume extend_round play_out",
}
LONG_THEMES = {"timers", "pads", "phones"}


@pytest.mark.parametrize(
    "theme", [pytest.param(each, marks=[pytest.mark.slow] * (each in LONG_THEMES)) for each in THEMES]
)
def test_a_club_is_sound_after_each_step_of_a_theme(site_environment, theme):
    assert run_until_reached(THEMES[theme].split(), SEEDS, 25) == []


@pytest.mark.slow
def test_a_club_goes_on_from_a_backup(site_environment):
    assert any(run(seed, 30, favoured=["restore", "play_out"])["restore"] for seed in SEEDS)
