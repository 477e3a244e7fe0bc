import pytest

from games.models import Hand
from league.results import corrections, writes
from tests.league.factories import points
from tests.league.test_matches_in_admin import hidden
from upcard_kit.gin.scoring import HandFacts


@pytest.fixture
def correct(admin_client, fixture):
    """Post a correction of a 9-point hand, from the page of an earlier preview if one is given."""
    hand = writes.record_hand(fixture, points(0, 9), by=None).hand
    address = f"/matches/{fixture.match_id}/corrections/hand/?hand={hand.pk}"
    return lambda scored, preview=None: admin_client.post(
        address, (hidden(preview) if preview else {}) | {"winner": 0, "points": scored}
    )


def test_a_preview_has_one_form_so_that_its_button_sends_what_the_boxes_hold(correct):
    assert correct(20).text.count("<form") == 1


def test_an_edited_correction_is_previewed_again(correct):
    assert "from 9–0 to 30–0" in correct(30, correct(20)).text
    assert Hand.objects.get().points == 9


def test_a_correction_is_saved_as_it_was_last_previewed(correct):
    correct(30, correct(30, correct(20)))
    assert Hand.objects.get().points == 30


@pytest.fixture
def early_end(fixture):
    """A change that ends a game of three hands with its first."""
    first, *_ = [
        writes.record_hand(fixture, hand, by=None).hand for hand in (points(0, 10), points(1, 60), points(1, 50))
    ]
    return lambda: writes.correct_hand(fixture, first, points(0, 100), by=None)


def test_a_preview_says_that_a_game_ends_sooner_and_changes_nothing(fixture, early_end):
    assert corrections.preview(fixture, early_end)[:3] == [
        "Game 1 goes from 10–110 to 100–0.",
        "Game 1 now ends sooner, with hand 1. 2 hands stay on record without counting.",
        "The match was won by Bob. It is now won by Ann.",
    ]
    assert fixture.match.points == (10, 110)


def test_a_correction_does_what_its_preview_said(fixture, early_end):
    notes = corrections.preview(fixture, early_end)
    assert corrections.apply(fixture, early_end) == notes
    assert Hand.objects.count() == 3


def test_a_correction_is_previewed_again_if_the_match_has_changed_since(correct, fixture):
    preview = correct(20)
    writes.record_hand(fixture, HandFacts(), by=None)
    assert "That is not what you saw before" in correct(20, preview).text
    assert Hand.objects.first().points == 9
