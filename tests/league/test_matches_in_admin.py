import re

from games.models import Hand
from league.draw import rounds
from league.results import writes
from tests.league.factories import points
from tests.league.nights import night


def hidden(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))


def test_a_match_is_in_play_only_once_it_has_begun(admin_client, league):
    event = night(league, 4, "round_robin")
    writes.record_hand(rounds.open_next_round(event).fixtures.first(), points(0, 9), by=None)
    rounds.schedule(event)
    page = admin_client.get("/admin/league/fixture/").text
    counts = [page.count(words) for words in ("(in play)", ">not begun<", ">not opened yet<", ">Record a hand<")]
    assert counts == [1, 1, 4, 2]


def test_hands_that_do_not_count_say_so(admin_client, fixture):
    first, _ = (writes.record_hand(fixture, points(seat, 9), by=None).hand for seat in (0, 1))
    writes.correct_hand(fixture, first, points(0, 100), by=None)
    for address in ("/admin/games/hand/", f"/admin/league/fixture/{fixture.pk}/change/"):
        assert re.findall(r"Not counted: \w+", admin_client.get(address).text) == ["Not counted: Bob"]


def test_a_double_click_records_one_hand_and_a_fresh_form_another(admin_client, fixture):
    address = f"/admin/games/hand/add/?fixture={fixture.pk}"
    for hands in (1, 2):
        form = hidden(admin_client.get(address)) | {"fixture": fixture.pk, "winner": 0, "points": 9}
        assert [admin_client.post(address, form).status_code for _ in range(2)] == [302, 302]
        assert Hand.objects.count() == hands


def test_the_page_that_deletes_a_hand_says_which(admin_client, fixture):
    hand = writes.record_hand(fixture, points(1, 9), by=None).hand
    page = admin_client.get(f"/admin/games/hand/{hand.pk}/delete/").text
    assert re.search(rf"Bob scores 9.*hand 1 of game 1 in Ann v Bob, {fixture.event}, .*\({fixture.league}\)", page)


def test_the_matches_offered_for_a_hand_say_their_league(admin_client, fixture):
    page = admin_client.get("/admin/games/hand/add/").text
    assert re.search(rf"<option[^>]*>Ann v Bob, {fixture.event}, .*\({fixture.league}\)</option>", page)
