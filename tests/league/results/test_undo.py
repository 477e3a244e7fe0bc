import pytest
from django.core.exceptions import ValidationError

from league.results import disputes, writes
from tests.league.factories import points


def test_a_hand_that_ends_the_match_can_be_undone(fixture):
    hand = writes.record_hand(fixture, points(0, 140), by=None).hand
    disputes.undo(fixture, hand.pk, by=None)
    assert not fixture.match.over


def test_a_confirmed_result_cannot_be_undone(fixture, players):
    hand = writes.record_hand(fixture, points(0, 140), by=None).hand
    disputes.confirm(fixture, players[1], (140, 0), by=None)
    with pytest.raises(ValidationError, match="closed"):
        disputes.undo(fixture, hand.pk, by=None)
    assert fixture.match.over
