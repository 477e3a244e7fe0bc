import pytest
from django.core.exceptions import ValidationError

from league import merges
from league.draw import entries, rounds
from league.merges import merge_players
from league.models import Player
from league.results import previews, writes
from league.standings import tables
from tests.league.factories import make_event, play
from tests.league.nights import named, night, play_out, points, seating, table_of, win


def test_one_player_is_left_with_both_records_and_the_account(league, players, event, member):
    ann, bob, cy, _ = players
    play(event, ann, cy)
    play(event, bob, cy)
    play(make_event(league), cy, ann, (0, 100))
    merge_players(bob, ann)
    assert not Player.objects.filter(name="Ann").exists()
    assert Player.objects.get(pk=bob.pk).user == member
    [first, _] = tables.season_table(event.season)
    assert (first.player, first.record.won, first.record.points_for) == (bob, 3, 300)


def test_two_who_played_each_other_merge_only_once_that_match_is_void(players, event):
    fixture = play(event, *players[:2])
    with pytest.raises(ValidationError, match="played each other in Club night"):
        merge_players(*players[:2])
    writes.void(fixture, by=None)
    merge_players(*players[:2])
    assert not event.fixtures.exists()


def test_someone_checked_in_twice_keeps_the_match_and_loses_the_bye(league):
    event = night(league, 3, "round_robin")
    round = rounds.open_next_round(event)
    win(table_of(round, "Bob"), "Bob")
    merge_players(named(league, "Ann"), named(league, "Bob"))
    assert seating(round) == [("Ann", "Cy")]
    assert points(event) == {"Ann": 2, "Cy": 0}
    assert event.rounds.count() == 1


def test_players_with_different_accounts_are_different_people(players, outsider):
    Player.objects.filter(pk=players[1].pk).update(user=outsider)
    with pytest.raises(ValidationError, match="different accounts"):
        merge_players(*players[:2])


@pytest.fixture
def in_two_sections(league):
    """Ann plays round 1 in Section A and leaves. She comes back as Ida, who sits in Section B in round 2."""
    event = night(league, 8, sections=2)
    play_out(rounds.open_next_round(event))
    entries.change_field(event, arriving=[named(league, "Ida")], leaving=[named(league, "Ann"), named(league, "Gus")])
    entries.move(event, {named(league, "Ida"): 2})
    rounds.open_next_round(event)
    return event


@pytest.mark.parametrize("names", [("Ann", "Ida"), ("Ida", "Ann")])
def test_a_player_merged_across_sections_stays_where_they_now_sit(league, in_two_sections, names):
    merge_players(*(named(league, name) for name in names))
    open_table = in_two_sections.fixtures.in_play().involving(named(league, names[0])).get()
    assert [in_two_sections.entries.get(player=player).section for player in open_table.players] == [2, 2]


def test_the_preview_of_a_merge_names_both_sections(league, in_two_sections):
    shown = previews.preview(merges.change(named(league, "Ann"), named(league, "Ida")))
    assert "In Night, Ann is ranked in Section B, and takes along the results from Section A." in shown.notes
