from games.models import Hand
from league.results import writes
from tests.league.factories import points
from tests.league.test_matches_in_admin import hidden


def test_a_correction_edited_after_its_preview_is_previewed_again_and_then_saved(admin_client, fixture):
    hand = writes.record_hand(fixture, points(0, 9), by=None).hand
    address = f"/matches/{fixture.match_id}/corrections/hand/?hand={hand.pk}"
    first = admin_client.post(address, {"winner": 0, "points": 20})
    assert first.text.count("<form") == 1  # So the button sends what the boxes hold.
    second = admin_client.post(address, hidden(first) | {"winner": 0, "points": 30})
    assert ("from 9–0 to 30–0" in second.text, Hand.objects.get().points) == (True, 9)
    admin_client.post(address, hidden(second) | {"winner": 0, "points": 30})
    assert Hand.objects.get().points == 30
