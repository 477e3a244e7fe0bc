import pytest
from django.core.exceptions import ValidationError

from games.models import Hand, Match
from league import events, leagues, members
from league.draw import rounds
from league.models import Entry, Fixture, League, Player
from league.results import writes
from league.standings import tables
from tests.league.factories import knock, make_event, make_league, make_players, play
from tests.league.nights import named, night, play_out, table_of


def test_a_new_league_has_a_season_an_organiser_and_each_member_once(organiser):
    league = leagues.create_league(
        " Gin  Club ",
        organiser=organiser,
        roster=["Émile", " émile", "Bob\x00"],
        house_rules={"target": "150"},
    )
    assert (league.name, league.slug, league.house_rules) == ("Gin Club", "gin-club", {"target": 150})
    assert {player.name for player in league.players.all()} == {"Émile", "Bob"}
    assert league.organisers.get() == organiser
    assert league.current_season()
    assert leagues.create_league("Gin club!").slug == "gin-club-2"
    assert leagues.create_league("♠").slug == "league"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"name": " "}, "Name: This field cannot be blank"),
        ({"preset": "canasta"}, "no rules called"),
        ({"house_rules": {"target": 0}}, "target must be"),
        ({"house_rules": [1]}, "House rules are"),
        ({"tiebreaks": ["luck"]}, "Tiebreaks are"),
        ({"length_count": 500}, "at most 100"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(db, settings, cause):
    with pytest.raises(ValidationError, match=cause):
        leagues.create_league(**{"name": "Club", **settings})
    assert not League.objects.exists()


def test_new_rules_reach_only_the_matches_that_have_not_begun(league):
    round = rounds.open_next_round(night(league, 4))
    writes.record_hand(table_of(round, "Ann"), knock(0, 3, 20), by=None)
    leagues.change_league(league, house_rules={"gin_bonus": 20})
    assert [table_of(round, name).match.rules.gin_bonus for name in ("Ann", "Bob")] == [25, 20]


def test_new_points_reach_unfinished_events_without_points_of_their_own(league):
    done, tonight, special = night(league, 2), night(league, 2), night(league, 2, win_points=5)
    events.finish_event(done)
    leagues.change_league(league, win_points=3)
    for event in (done, tonight, special):
        event.refresh_from_db()
    assert (done.win_points, tonight.win_points, special.win_points) == (2, 3, 5)


def test_a_league_always_keeps_an_organiser(league, organiser, member):
    with pytest.raises(ValidationError, match="only organiser"):
        leagues.dismiss(league, organiser)
    leagues.appoint(league, member)
    leagues.dismiss(league, organiser)
    assert league.organisers.get() == member


def test_rolling_over_starts_an_empty_table_and_keeps_the_old_one(league):
    event = night(league, 2)
    play_out(rounds.open_next_round(event))
    leagues.change_season(event.season, method="best", best_events=3)
    season = leagues.roll_over(league, "Next")
    event.refresh_from_db()
    assert (league.current_season(), season.best_events, event.finished) == (season, 3, True)
    assert (len(tables.season_table(event.season)), len(tables.season_table(season))) == (2, 0)
    with pytest.raises(ValidationError, match="already has a season"):
        leagues.roll_over(league, "Next")


def test_deleting_a_league_leaves_nothing_of_it_and_all_of_another(league):
    other = make_league("Other")
    kept = play(make_event(other), *make_players(other, "Yan", "Zed"))
    writes.record_hand(table_of(rounds.open_next_round(night(league, 3)), "Ann"), knock(0, 3, 20), by=None)
    leagues.delete_league(league)
    assert list(Match.objects.all()) == [kept.match]
    assert not Hand.objects.exists()
    assert not Hand.history.exists()
    assert {row.name for row in Player.history.all()} == {"Yan", "Zed"}
    assert {row.event_id for model in (Fixture, Entry) for row in model.history.all()} == {kept.event_id}


def test_an_event_with_scores_cannot_be_deleted(league):
    event = night(league, 2)
    fixture = play_out(rounds.open_next_round(event)).fixtures.get()
    with pytest.raises(ValidationError, match="has scores"):
        events.delete_event(event)
    writes.void(fixture, by=None)
    events.delete_event(event)
    assert not Match.objects.exists()


def test_a_walk_in_is_a_guest_and_never_taken_for_a_member(league):
    event = night(league, 2)
    assert members.walk_in(event, "Zoe").guest
    with pytest.raises(ValidationError, match="already has a player called Cy"):
        members.walk_in(event, " cy ")
    assert event.entries.count() == 3


def test_a_rename_cannot_take_another_players_name(players):
    with pytest.raises(ValidationError, match="already has a player called Bob"):
        members.change_player(players[0], name="BOB")
    members.change_player(players[0], name="ANN")
    assert Player.objects.get(pk=players[0].pk).name == "ANN"


def test_a_member_who_leaves_is_paired_no_more_and_cannot_be_deleted(league):
    event = night(league, 3)
    play_out(rounds.open_next_round(event))
    members.change_player(named(league, "Ann"), active=False)
    assert len(rounds.field(event)) == 2
    with pytest.raises(ValidationError, match="cannot be deleted"):
        members.remove_player(named(league, "Ann"))


def test_a_claim_gives_nothing_until_it_is_approved(players, outsider, organiser, member):
    ann, bob, cy, _ = players
    members.claim(bob, outsider)
    assert bob.user is None
    for player, user, cause in [
        (bob, organiser, "Someone else"),
        (ann, outsider, "belongs"),
        (cy, member, "Ann"),
    ]:
        with pytest.raises(ValidationError, match=cause):
            members.claim(player, user)
    with pytest.raises(ValidationError, match="no claim"):
        members.answer_claim(bob, organiser, approve=True)
    members.answer_claim(bob, outsider, approve=True)
    assert (bob.user, bob.claimed_by) == (outsider, None)
