import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError

from games import scoresheet
from games.models import Game, Hand, Match
from league.draw import rounds
from league.models import Entry, Fixture
from league.results import writes
from tests.league import nights
from tests.league.factories import CANCELLED, knock, make_event, make_fixture, points


def record(fixture, *hands):
    return [writes.record_hand(fixture, facts, by=None).hand for facts in hands]


def match_of(league, players, kind, count):
    return make_fixture(make_event(league, length_kind=kind, length_count=count), *players[:2])


def tally(fixture, seat):
    entry = Entry.objects.get(event=fixture.event, player=fixture.players[seat])
    return entry.won, entry.drawn, entry.lost, entry.points_for, entry.points_against


def test_hands_add_up_until_one_reaches_the_target(fixture):
    record(fixture, knock(0, 4, 22), CANCELLED, knock(0, 8, 6), knock(1, 0, 28))
    assert (fixture.match.points, fixture.match.over) == ((18, 80), False)
    assert tally(fixture, 1) == (0, 0, 0, 0, 0)
    record(fixture, knock(0, 8, 2))
    assert (fixture.match.points, fixture.winner) == ((18, 111), fixture.away)
    assert (tally(fixture, 0), tally(fixture, 1)) == ((0, 0, 1, 18, 111), (1, 0, 0, 111, 18))


def test_the_sheet_names_the_next_dealer(fixture):
    writes.set_first_dealer(fixture, 1, by=None)
    record(fixture, knock(0, 4, 22), CANCELLED)
    [sheet] = scoresheet.sheets(fixture.match)
    assert [line.dealer for _, line in sheet.rows] == [1, 0]
    assert sheet.score.next_dealer == 0


def test_a_knock_above_the_limit_is_refused_and_stores_nothing(fixture):
    with pytest.raises(ValidationError, match="12 deadwood, but the limit is 10"):
        record(fixture, knock(0, 12, 30))
    assert not Game.objects.exists()


def test_a_hand_after_the_end_is_refused(fixture):
    record(fixture, points(0, 100))
    with pytest.raises(ValidationError, match="has ended"):
        record(fixture, points(1, 5))


def test_a_player_cannot_meet_themself(event, players):
    with pytest.raises(IntegrityError):
        make_fixture(event, players[0], players[0])


def test_a_bye_and_an_unopened_round_take_no_hands(league):
    first, *_ = rounds.schedule(nights.night(league, 3, "round_robin"))
    with pytest.raises(ValidationError, match="has a bye"):
        record(first.fixtures.get(away=None), CANCELLED)
    with pytest.raises(ValidationError, match="Round 1 is not open yet"):
        record(first.fixtures.exclude(away=None).get(), CANCELLED)


def test_a_match_keeps_the_rules_that_it_began_with(fixture, league):
    record(fixture, knock(0, 0, 10))
    league.house_rules = {"gin_bonus": 50}
    league.save()
    record(fixture, knock(0, 0, 10))
    assert fixture.match.points == (70, 0)


def test_best_of_three_ends_at_two_wins(league, players):
    fixture = match_of(league, players, "best_of", 3)
    record(fixture, points(0, 100), points(0, 120))
    assert (fixture.match.over, fixture.match.score) == (True, (2, 0))


def test_a_fixed_number_of_games_can_go_to_points(league, players):
    fixture = match_of(league, players, "games", 2)
    record(fixture, points(0, 100), points(1, 120))
    assert (fixture.match.score, fixture.match.winner) == ((1, 1), 1)


def test_a_fixed_number_of_hands_has_no_target_and_skips_cancelled_hands(league, players):
    fixture = match_of(league, players, "hands", 2)
    record(fixture, points(0, 150), CANCELLED)
    assert not fixture.match.over
    record(fixture, points(1, 150))
    assert (fixture.match.over, fixture.match.winner) == (True, None)
    assert tally(fixture, 0) == (0, 1, 0, 150, 150)


def test_a_correction_that_ends_the_game_sooner_strands_hands_and_loses_none(fixture):
    first, *_ = record(fixture, points(0, 10), points(1, 60), points(1, 60))
    writes.correct_hand(fixture, first, points(0, 100), by=None)
    [sheet] = scoresheet.sheets(fixture.match)
    assert (fixture.match.points, len(sheet.stranded)) == ((100, 0), 2)
    writes.correct_hand(fixture, first, points(0, 10), by=None)
    assert (fixture.match.points, fixture.match.winner) == ((10, 120), 1)


def test_a_correction_that_ends_the_game_later_opens_its_round_again(league):
    round = rounds.open_next_round(nights.night(league, 2))
    fixture = round.fixtures.get()
    [hand] = record(fixture, points(0, 100))
    round.refresh_from_db()
    assert round.status == "finished"
    writes.correct_hand(fixture, hand, points(0, 10), by=None)
    round.refresh_from_db()
    assert (round.status, tally(fixture, 0)) == ("open", (0, 0, 0, 0, 0))


def test_inserting_and_deleting_keep_the_hands_in_order(fixture):
    first, _ = record(fixture, points(0, 1), points(0, 3))
    writes.insert_hand(fixture, 1, 2, points(0, 2), by=None)
    writes.delete_hand(fixture, first, by=None)
    assert list(Hand.objects.values_list("number", "points")) == [(1, 2), (2, 3)]
    with pytest.raises(ValidationError, match="no longer in this match"):
        writes.delete_hand(fixture, first, by=None)


def test_history_names_an_account_or_a_link(fixture, organiser):
    hand = writes.record_hand(fixture, points(0, 10), by="Ann's link").hand
    writes.correct_hand(fixture, hand, points(0, 12), by=organiser)
    changes = Hand.history.order_by("history_id").values_list("points", "history_user", "history_change_reason")
    assert list(changes) == [(10, None, "Ann's link"), (12, organiser.pk, None)]


def test_a_changed_result_has_to_be_confirmed_again(fixture):
    [hand] = record(fixture, points(0, 100))
    Fixture.objects.update(confirmed_1=True)
    writes.correct_hand(fixture, hand, points(0, 101), by=None)
    assert not Fixture.objects.get().confirmed_1


@pytest.mark.parametrize(
    ("end", "score", "winner"),
    [
        (lambda fixture: writes.stop_match(fixture, by=None), (30, 10), 0),
        (lambda fixture: writes.forfeit(fixture, 0, by=None), (0, 100), 1),
        (lambda fixture: writes.void(fixture, by=None), (30, 10), None),
    ],
    ids=["time", "forfeit", "void"],
)
def test_an_early_ending_can_be_taken_back(fixture, end, score, winner):
    record(fixture, points(0, 30), points(1, 10))
    end(fixture)
    assert (fixture.match.over, fixture.match.points, fixture.match.winner) == (True, score, winner)
    assert sum(tally(fixture, 0)[:3]) == (winner is not None)
    writes.resume(fixture, by=None)
    assert (fixture.match.over, fixture.match.points, tally(fixture, 0)) == (False, (30, 10), (0,) * 5)


def test_final_scores_replace_a_game_until_they_are_taken_back(fixture):
    record(fixture, points(0, 30))
    writes.record_totals(fixture, (150, 160), winner=0, by=None)
    assert (fixture.match.points, fixture.match.winner) == ((150, 160), 0)
    writes.resume(fixture, game=1, by=None)
    assert (fixture.match.points, fixture.match.over) == ((30, 0), False)


def test_a_corrected_knockout_result_moves_the_right_player_on_and_says_so(league):
    event = nights.night(league, 4, "knockout")
    first = nights.play_out(rounds.open_next_round(event))
    final = rounds.open_next_round(event)
    fixture = nights.table_of(first, "Di")
    written = nights.win(fixture, "Di", game=1)
    assert nights.seating(final) == [("Di", "Bob")]
    assert written.followed == ["Di now wins Ann v Di and takes Ann's place in round 2."]


def test_rebuild_repairs_every_cache(fixture):
    record(fixture, points(0, 100))
    Match.objects.update(points_0=1, winner=1)
    Entry.objects.update(won=7)
    call_command("rebuild")
    assert tally(fixture, 0) == (1, 0, 0, 100, 0)
    assert fixture.home.rating.value > fixture.away.rating.value
