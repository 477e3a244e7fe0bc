"""Ending matches early: one by one, when time is up, and when the event finishes."""

import pytest
from django.urls import reverse

from league import events
from league.draw import entries, partnerships, rounds
from league.results import endings, writes
from league.results.endings import Unfinished
from tests.league.factories import CANCELLED
from tests.league.factories import points as scored
from tests.league.nights import named, night, points, table_of, win

LENGTHS = [("games", 1), ("best_of", 3), ("hands", 4), ("hollywood", 1)]


def only_table(league, length=("games", 1), hands=(CANCELLED,)):
    event = night(league, 2, **dict(zip(events.LENGTH, length, strict=True)))
    fixture = rounds.open_next_round(event).fixtures.get()
    return fixture, [writes.record_hand(fixture, facts, by=None).hand for facts in hands]


@pytest.mark.parametrize("length", LENGTHS)
def test_a_match_stopped_with_only_a_cancelled_hand_is_void(league, length):
    fixture, _ = only_table(league, length)
    writes.stop_match(fixture, by=None)
    assert fixture.match.void
    assert points(fixture.event) == {"Ann": 0, "Bob": 0}


@pytest.mark.parametrize(("length", "games"), [(("games", 1), 1), (("games", 2), 2), (("hollywood", 1), 1)])
def test_stopping_every_game_with_no_score_voids_the_match(league, length, games):
    fixture, _ = only_table(league, length)
    for _ in range(games):
        writes.stop_game(fixture, by=None)
    assert fixture.match.void


@pytest.mark.parametrize("stop", [writes.stop_match, writes.stop_game])
def test_taking_back_such_a_stop_opens_the_match(league, stop):
    fixture, _ = only_table(league)
    stop(fixture, by=None)
    writes.resume(fixture, by=None)
    assert not fixture.match.over
    assert fixture.match.hand_count == 1


def test_a_match_stopped_at_level_scores_is_drawn(league):
    fixture, _ = only_table(league, hands=[scored(0, 20), scored(1, 20)])
    writes.stop_match(fixture, by=None)
    assert points(fixture.event) == {"Ann": 1, "Bob": 1}


def test_a_game_that_was_won_decides_a_match_stopped_in_a_scoreless_one(league):
    fixture, _ = only_table(league, ("best_of", 3), [scored(0, 100), CANCELLED])
    writes.stop_match(fixture, by=None)
    assert points(fixture.event) == {"Ann": 2, "Bob": 0}


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize(("correct", "facts"), [(writes.delete_hand, []), (writes.correct_hand, [CANCELLED])])
def test_a_correction_that_leaves_a_stopped_match_no_score_voids_it(league, length, correct, facts):
    fixture, [hand] = only_table(league, length, [scored(0, 20)])
    writes.stop_match(fixture, by=None)
    correct(fixture, hand, *facts, by=None)
    assert fixture.match.void


def test_a_match_with_partners_stopped_in_its_first_deal_is_void(league):
    event = night(league, 4, partners="drawn")
    partnerships.draw(event)
    writes.record_hand(fixture := rounds.open_next_round(event).fixtures.get(), scored(0, 20), by=None)
    writes.stop_match(fixture, by=None)
    assert fixture.match.void


@pytest.mark.parametrize(("stands", "table"), [(False, {"Ann": 0, "Bob": 2}), (True, {"Bob": 0})])
@pytest.mark.parametrize("sent", [{"action": "finish", "stop": ""}, {"action": "call_time"}])
def test_a_leaver_whose_table_has_no_hand_forfeits_unless_the_desk_says_otherwise(
    admin_client, league, sent, stands, table
):
    fixture, _ = only_table(league, hands=[])
    entries.withdraw(fixture.event, named(league, "Ann"))
    desk = reverse("desk:event", args=[fixture.event_id])
    assert "Ann has left, and will forfeit Ann v Bob if you end the games" in admin_client.get(desk).text
    admin_client.post(desk, sent | {"stands": [fixture.pk] * stands})
    assert points(fixture.event) == table


@pytest.fixture
def last_round(league):
    """Ann leads, Bob has left, both Cy and Gus have left, and the fourth table has only a cancelled hand."""
    round = rounds.open_next_round(night(league, 8))
    writes.record_hand(table_of(round, "Ann"), scored(0, 30), by=None)
    writes.record_hand(table_of(round, "Di"), CANCELLED, by=None)
    entries.change_field(round.event, leaving=[named(league, name) for name in ("Bob", "Cy", "Gus")])
    return round


def test_what_finishing_will_do_is_said_for_each_open_table(last_round):
    assert list(map(str, endings.foretell(last_round.event))) == [
        "Ann v Ed (30–0) ends as it stands.",
        "Bob v Flo (no score) is forfeited by Bob, who left.",
        "Cy v Gus (no score) is a loss for both, who left.",
        "Di v Hal (no score) becomes void.",
    ]


def test_finishing_does_what_was_said(last_round):
    events.finish_event(last_round.event, unfinished=Unfinished.STOP)
    entered = last_round.event.entries.values_list("player__name", flat=True)
    assert set(entered.filter(won=1)) == {"Ann", "Flo"}
    assert set(entered.filter(lost=1)) == {"Ed", "Bob", "Cy", "Gus"}
    assert not entered.filter(drawn=1)


@pytest.mark.parametrize(("unfinished", "fate"), [(Unfinished.KEEP, "kept"), (Unfinished.VOID, "void")])
def test_the_other_ways_to_finish_treat_every_open_table_alike(last_round, unfinished, fate):
    win(table_of(last_round, "Ann"), "Ann")
    assert [ending.fate for ending in endings.foretell(last_round.event, unfinished)] == [fate] * 3
