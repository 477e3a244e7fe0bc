import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from games.models import Hand
from league import links
from league.results import corrections, disputes, writes
from league.results.disputes import Answer, Clash
from tests.league.factories import knock, make_fixture, points


def take(fixture, facts, key, position, sender="ann", **options):
    return disputes.take_hand(fixture, facts, key=key, position=position, by=None, sender=sender, **options)


def sheet(fixture):
    return [hand.facts for hand in disputes.hands_of(fixture.match)]


def test_a_retry_adds_nothing_even_after_an_undo(fixture):
    assert [take(fixture, knock(0, 4, 18), "a", 1).new for _ in range(2)] == [True, False]
    disputes.undo(fixture, Hand.objects.get().pk, by=None)
    take(fixture, knock(0, 4, 18), "a", 1)
    assert sheet(fixture) == []


def test_both_players_entering_a_hand_make_one_even_if_it_ends_the_game(fixture):
    for position, (mine, theirs) in enumerate([(knock(0, 4, 18), points(0, 14)), (knock(0, 0, 80),) * 2], start=1):
        take(fixture, mine, f"a{position}", position)
        assert not take(fixture, theirs, f"b{position}", position, "bob").new
    assert len(sheet(fixture)) == 2


def test_the_same_hand_on_a_pad_that_has_caught_up_is_asked_about(fixture):
    take(fixture, knock(0, 4, 18), "a", 1)
    with pytest.raises(Clash, match="Another pad has entered the same"):
        take(fixture, knock(0, 4, 18), "b", 2, "bob")
    assert take(fixture, knock(0, 4, 18), "c", 2).new


@pytest.mark.parametrize("bobs", range(3))
@pytest.mark.parametrize("last", [10, 80])
def test_a_pad_of_the_first_release_delivers_its_queue_one_hand_at_a_time(fixture, bobs, last):
    true = [knock(0, 4, 22), knock(1, 3, 15), knock(0, 0, last)]
    take(fixture, true[bobs], "b", 1, "bob")
    position = 1
    for number, facts in enumerate(true):
        try:
            taken = take(fixture, facts, f"a{number}", position)
        except Clash as clash:
            answer = Answer.SAME if sheet(fixture)[clash.position - 1] == facts else Answer.ANOTHER
            taken = take(fixture, facts, f"a{number}", clash.position, answer=answer)
        position = taken.position + 1
    assert sheet(fixture) == true


def test_a_new_hand_that_equals_an_older_one_elsewhere_is_not_dropped(fixture):
    take(fixture, points(0, 14), "a", 1, sender="")
    take(fixture, points(1, 9), "b", 2, sender="")
    with pytest.raises(Clash):
        take(fixture, points(1, 9), "c", 1, sender="")
    assert take(fixture, points(0, 14), "d", 3, sender="").new


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        (Answer.SAME, [points(0, 14)]),
        (Answer.REPLACE, [points(0, 41)]),
        (Answer.ANOTHER, [points(0, 14), points(0, 41)]),
    ],
)
def test_two_different_hands_for_one_place_are_for_the_players_to_settle(fixture, answer, kept):
    take(fixture, points(0, 14), "a", 1)
    with pytest.raises(Clash, match="already has this: Ann scores 14"):
        take(fixture, points(0, 41), "b", 1, "bob")
    take(fixture, points(0, 41), "b", 1, "bob", answer=answer)
    assert sheet(fixture) == kept


def test_a_slip_that_ends_the_game_can_be_undone_until_it_is_confirmed(fixture, players):
    for confirmed in (False, True):
        hand = writes.record_hand(fixture, points(0, 140), by=None).hand
        if confirmed:
            disputes.confirm(fixture, players[1], (140, 0), by=None)
            with pytest.raises(ValidationError, match="closed"):
                disputes.undo(fixture, hand.pk, by=None)
        else:
            disputes.undo(fixture, hand.pk, by=None)
        assert fixture.match.over is confirmed


def test_a_link_scores_its_own_match_without_a_script_until_it_is_revoked(fixture, event, players):
    phone, other = Client(), make_fixture(event, *players[2:])
    pad = phone.post("/p/", {"code": links.link_of(players[1]).spaced_code.lower()}, follow=True)
    assert "Against Ann" in pad.text
    hand = {"knocker": 0, "knocker_deadwood": 12, "defender_deadwood": 20, "key": "k", "position": 1}
    address = f"/matches/{fixture.match_id}/pad/"
    assert "Ann has 12 deadwood, but the limit is 10" in phone.post(address, hand).text
    assert "Ann scores 45" in phone.post(address, hand | {"gin": "on"}, follow=True).text
    assert phone.post(f"/matches/{other.match_id}/pad/", hand).status_code == 403
    assert corrections.history(fixture)[0].who == "Bob's link"
    links.revoke(players[1])
    assert phone.get(address).status_code == 403


def test_guessing_codes_is_limited(client, db):
    assert [client.get(f"/p/GUESS{number}/").status_code for number in range(101)][-2:] == [403, 429]


def test_tapped_cards_give_the_melds_lay_offs_and_score(client, db):
    cards = {"knocker": "5H 6H 7H 9S 9C 9D JC QC KC 2D".split(), "defender": "3H 4H AS 2S 3S KD KH KS 6C 8D".split()}  # noqa: SIM905
    page = client.get("/pad/cards/", cards).text
    assert ("The knocker scores 12" in page, "laid off" in page) == (True, True)
    assert "you have tapped 9" in client.get("/pad/cards/", {**cards, "defender": cards["defender"][1:]}).text


def test_a_visitors_own_pad_scores_and_undoes_once(client, db):
    for position in (1, 1, 2):
        client.post("/pad/", {"winner": 1, "points": 30, "key": "k", "position": position})
    for _ in range(2):
        client.post("/pad/", {"action": "undo", "hand": 2})
    assert client.session["try"]["hands"] == [{"winner": 1, "points": 30}]


def test_a_preview_says_that_a_game_ends_sooner_and_changes_nothing(fixture):
    first, *_ = [
        writes.record_hand(fixture, points(seat, scored), by=None).hand for seat, scored in [(0, 10), (1, 60), (1, 50)]
    ]

    def change():
        return writes.correct_hand(fixture, first, points(0, 100), by=None)

    seen = corrections.state(fixture.match)
    notes = corrections.preview(fixture, change)
    assert notes[:3] == [
        "Game 1 goes from 10–110 to 100–0.",
        "Game 1 now ends sooner, with hand 1. 2 hands stay on record without counting.",
        "The match was won by Bob. It is now won by Ann.",
    ]
    assert fixture.match.points == (10, 110)
    assert corrections.apply(fixture, change, seen=seen) == notes
    assert len(sheet(fixture)) == 3
    with pytest.raises(ValidationError, match="changed since that preview"):
        corrections.apply(fixture, change, seen=seen)
