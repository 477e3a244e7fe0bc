from collections import Counter
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.competitions import tournaments
from league import events
from league.draw import advancement, entries, rounds
from league.draw.algorithms import knockout
from league.draw.algorithms.knockout import Feed
from league.draw.formats import get_bracket
from league.results import writes
from tests.bots.leagues import bot_league, work
from tests.league.nights import named, night, play_out, seating, table_of, win
from tests.league.stages import places, through_a_sheet


def champion(event):
    event.refresh_from_db()
    player = get_bracket(event).champion
    return player and player.name


def play_rounds(event, count):
    return [play_out(rounds.open_next_round(event)) for _ in range(count)]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 130), st.integers())
def test_everyone_but_the_winner_goes_out_on_exactly_their_second_loss(size, seed):
    luck, first = Random(seed), knockout.first_round(range(1, size + 1))
    sent, losses, busy, winner = {}, Counter(), set(), None
    for spot, table in knockout.double_plan(size).items():
        players = list(filter(None, [sent.pop(feed) for feed in table.feeds] or first[spot.table - 1]))
        if table.replay and losses[players[0]] == 2:
            break
        assert all(losses[player] < 2 and (player, spot.round) not in busy for player in players)
        busy |= {(player, spot.round) for player in players}
        luck.shuffle(players)
        winner, loser = [*players, None, None][:2]
        sent |= {Feed(spot): winner, Feed(spot, loser=True): loser}
        losses[loser] += 1
    assert [player for player in range(1, size + 1) if losses[player] != 2] == [winner]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "format", "seed"),
    [(2, "double_knockout", 1), (5, "double_knockout", 2), (8, "double_knockout", 3), (6, "knockout", 4)],
)
def test_no_correction_seats_anyone_twice(league, size, format, seed):
    luck, event = Random(seed), night(league, size, format, third_place=True)
    rounds.open_next_round(event)
    for _ in range(45):
        fixtures = list(event.fixtures.exclude(match=None).for_display().order_by("pk"))
        playing = [fixture for fixture in fixtures if not fixture.match.over]
        if not playing and not rounds.why_no_more(event) and luck.random() < 0.8:
            rounds.open_next_round(event)
        elif playing and luck.random() < 0.7:
            win(playing[0], luck.choice(playing[0].players).name)
        elif (fixture := luck.choice(fixtures[-6:])).match.void:
            writes.resume(fixture, by=None)
        elif luck.random() < 0.3:
            writes.void(fixture, by=None)
        else:
            win(fixture, luck.choice(fixture.players).name, game=1)
        assert_nobody_is_in_two_places(event)


def assert_nobody_is_in_two_places(event):
    bracket = get_bracket(event)
    seats = Counter((spot.round, player) for spot in bracket.ties for player in bracket.seated(spot))
    assert set(seats.values()) == {1}
    playing = [player for tie in bracket.ties.values() if tie.in_play for player in tie.players]
    assert len(playing) == len(set(playing))
    assert all(player in bracket.seated(feed.spot) for feed, player in bracket.holders.items())
    assert len({(feed.spot, player) for feed, player in bracket.holders.items()}) == len(bracket.holders)
    assert not any(place.can_be_fixed for place in advancement.misplacements(bracket))


def test_the_final_is_replayed_only_if_the_unbeaten_player_loses_it(client, league):
    event = night(league, 4, "double_knockout")
    *_, losers_final, final = play_rounds(event, 4)
    assert (seating(losers_final), seating(final)) == ([("Cy", "Bob")], [("Ann", "Bob")])
    assert (champion(event), rounds.why_no_more(event)) == ("Ann", "The final has been paired.")
    assert places(event) == [(1, "Ann"), (2, "Bob"), (3, "Cy"), (4, "Di")]

    win(final.fixtures.get(), "Bob", game=1)
    assert champion(event) is None
    assert seating(rounds.open_next_round(event)) == [("Ann", "Bob")]
    assert "needs no replay" in win(final.fixtures.get(), "Ann", game=1).followed[0]
    assert (champion(event), event.rounds.count()) == ("Ann", 4)

    win(final.fixtures.get(), "Bob", game=1)
    win(rounds.open_next_round(event).fixtures.get(), "Bob")
    assert champion(event) == champion(through_a_sheet(event)) == "Bob"
    answer = client.get(f"/api/v1/brackets/{event.pk}/").json()
    assert answer["champion"] == named(league, "Bob").pk
    assert Counter(table["side"] for table in answer["tables"]) == {"main": 5, "losers": 2}


def test_without_a_replay_the_final_decides(league):
    event = night(league, 2, "double_knockout", replay_final=False)
    play_rounds(event, 1)
    win(rounds.open_next_round(event).fixtures.get(), "Bob")
    assert (champion(event), events.advance(event)) == ("Bob", None)


def test_a_winner_and_a_loser_change_seats_together_or_not_at_all(league):
    event = night(league, 4, "double_knockout")
    [first], second = play_rounds(event, 1), rounds.open_next_round(event)
    win(table_of(first, "Di"), "Di", game=1)
    assert seating(second) == [("Di", "Bob"), ("Ann", "Cy")]
    win(table_of(second, "Ann"), "Cy")
    assert "Ann has already played in round 2" in win(table_of(first, "Di"), "Ann", game=1).followed[0]
    assert seating(second) == [("Di", "Bob"), ("Ann", "Cy")]


def test_a_late_correction_does_not_send_a_winner_to_the_losers_side_as_well(league):
    event = night(league, 9, "double_knockout")
    third = play_rounds(event, 4)[2]
    win(table_of(third, "Ann"), "Di", game=1)
    seated = {name for table in seating(rounds.open_next_round(event)) for name in table}
    assert ("Di" in seated, "Ann" in seated) == (True, False)


@pytest.mark.parametrize("end", [writes.void, writes.forfeit_both])
def test_nobody_goes_to_either_side_from_a_void_table(league, end):
    event = night(league, 4, "double_knockout")
    end(table_of(first := rounds.open_next_round(event), "Ann"), by=None)
    play_out(first)
    assert seating(rounds.open_next_round(event)) == [("Bob",), ("Cy",)]


def test_the_unbeaten_player_wins_though_the_losers_have_all_gone_home(league):
    event = night(league, 4, "double_knockout")
    play_rounds(event, 2)
    entries.change_field(event, leaving=[named(league, "Bob"), named(league, "Cy")])
    while events.advance(event):
        pass
    assert champion(event) == "Ann"


def test_a_third_place_match_can_be_added_and_taken_away_until_it_is_played(league):
    event = night(league, 4, "knockout")
    play_rounds(event, 1)
    final = rounds.open_next_round(event)
    for wanted, tables in [(True, 2), (False, 1), (True, 2)]:
        events.change_event(event, third_place=wanted)
        assert seating(final) == [("Ann", "Bob"), ("Di", "Cy")][:tables]
    writes.record_totals(table_of(final, "Di"), (190, 0), by=None)
    play_out(final)
    assert places(event) == [(1, "Ann"), (2, "Bob"), (3, "Di"), (4, "Cy")]
    with pytest.raises(ValidationError, match="already has a score"):
        events.change_event(event, third_place=False)


def test_the_drawing_takes_as_many_queries_for_any_field(client, league):
    def queries(size):
        play_rounds(event := night(league, size, "double_knockout"), 2)
        with CaptureQueriesContext(connection) as captured:
            pages = [client.get(f"/events/{event.pk}/{page}").text for page in ("", "room/")]
        assert all("Losers&#x27; final" in page for page in pages)
        return len(captured)

    assert queries(3) == queries(9)


@pytest.mark.django_db
def test_bots_play_a_double_knockout_to_its_end():
    event = tournaments.launch(bot_league("simple", "random", "patient"), "Cup", format="double_knockout")
    work()
    assert champion(event) == places(event)[0][1]
    assert event.finished
    assert event.duels.count() in (4, 5)
