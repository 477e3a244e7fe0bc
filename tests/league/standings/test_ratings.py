from datetime import date, timedelta
from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.utils import timezone

from games.models import Match
from league import tasks
from league.models import League, Rating
from league.results import writes
from league.standings import ratings
from league.standings.rating_model import START
from tests.league.factories import make_event, make_fixture, make_league, make_players, play


def rated(league):
    tasks.refresh_ratings()
    stored = Rating.objects.filter(player__league=league)
    return {rating.player.name: (rating.value, rating.deviation, rating.matches) for rating in stored}


def test_a_win_raises_a_rating_and_a_return_match_narrows_it(league, event, players):
    play(event, *players[:2])
    now = rated(league)
    assert now["Ann"][0] > START > now["Bob"][0]
    play(event, *players[1::-1])
    assert rated(league)["Ann"][1] < now["Ann"][1]


def test_ratings_after_a_correction_equal_those_of_a_league_that_never_had_the_typo(league, event, players):
    other = make_league("Other")
    others = make_players(other, "Ann", "Bob", "Cy", "Di")
    other_event = make_event(other)
    wrong = play(event, *players[:2], (100, 0))
    play(other_event, *others[:2], (0, 100))
    for home, away in [(1, 2), (0, 3), (2, 0), (3, 1)]:
        play(event, players[home], players[away])
        play(other_event, others[home], others[away])
    assert rated(league) != rated(other)
    writes.record_totals(wrong, (0, 100), game=1, by=None)
    assert rated(league) == rated(other)


def test_every_player_of_a_large_league_is_rated_and_loses_the_rating_with_the_result(league, event):
    crowd = make_players(league, *(f"Player {number}" for number in range(60)))
    fixtures = [play(event, home, away) for home, away in zip(crowd[::2], crowd[1::2], strict=True)]
    assert len(rated(league)) == 60
    writes.void(fixtures[-1], by=None)
    assert rated(league).keys() == {player.name for player in crowd[:-2]}


def test_forfeits_void_matches_and_hidden_events_are_not_rated(league, event, players):
    writes.forfeit(make_fixture(event, *players[:2]), 0, by=None)
    writes.void(play(event, *players[:2]), by=None)
    play(make_event(league, hidden=True), *players[:2])
    assert rated(league) == {}


def test_a_forfeit_that_is_corrected_to_the_same_score_is_rated(league, event, players):
    writes.forfeit(fixture := make_fixture(event, *players[:2]), 1, by=None)
    assert rated(league) == {}
    writes.record_totals(fixture, fixture.match.points, game=1, by=None)
    assert rated(league).keys() == {"Ann", "Bob"}


def test_matches_are_rated_in_the_order_of_their_dates(league, event, players):
    play(event, *players[:2])
    earlier = play(event, *players[1::-1])
    Match.objects.filter(pk=earlier.match_id).update(played_on=date(2020, 1, 1))
    assert rated(league)["Ann"][0] > START
    assert players[0].rating.trail[0][0] == "2020-01-01"


def test_a_league_is_left_to_the_worker_that_holds_it_until_its_lease_runs_out(league, event, players):
    play(event, *players[:2])
    League.objects.update(ratings_leased_until=timezone.now() + timedelta(minutes=1))
    assert rated(league) == {}
    League.objects.update(ratings_leased_until=timezone.now())
    assert rated(league)
    assert not League.objects.filter(ratings_stale=True).exists()


def test_a_large_league_rests_between_fits_and_its_timer_comes_back(league, event, players, monkeypatch, later):
    monkeypatch.setattr(ratings, "_MATCHES_A_SECOND_OF_REST", 0.01)
    play(event, *players[:2])
    tasks.refresh_ratings(league.pk)
    play(event, *players[2:])
    assert tasks.refresh_ratings(league.pk) > timezone.now()
    assert Rating.objects.count() == 2
    later(minutes=2)
    tasks.refresh_ratings(league.pk)
    assert Rating.objects.count() == 4
    later(minutes=4)
    assert tasks.refresh_ratings(league.pk) is None


def test_each_game_of_a_match_counts_and_hollywoods_three_count_for_less(db):
    def after(*games, **length):
        league = make_league(f"League {League.objects.count()}")
        fixture = make_fixture(make_event(league, **length), *make_players(league, "Ann", "Bob"))
        for won in games:
            writes.record_totals(fixture, (100, 0) if won else (0, 100), by=None)
        value, _, matches = rated(league)["Ann"]
        assert matches == 1
        return value

    three, hollywood = {"length_count": 3}, {"length_kind": "hollywood"}
    assert after(1, 1, 1, **three) > after(1, 1, 1, **hollywood) > after(1) > after(1, 0, 1, **hollywood) > START
    assert after(1, 1, 1, **three) > after(1, 0, 1, **three) > after(1, 0, length_count=2) == START
    assert after(*[1] * 7, length_count=7) > after(1, 1, 1, **three)


def test_the_trail_has_a_point_for_each_day_and_ends_at_the_rating(league, event, players):
    for day in (3, 1, 1, 3):
        Match.objects.filter(pk=play(event, *players[:2]).match_id).update(played_on=date(2020, 1, day))
    value, deviation, _ = rated(league)["Ann"]
    first, last = players[0].rating.trail
    assert (first[0], last) == ("2020-01-01", ["2020-01-03", round(value), round(deviation)])
    assert START < first[1] < last[1]


def test_ratings_stored_by_another_model_are_replaced_after_the_migration(league, event, players):
    play(event, *players[:2])
    right = rated(league)
    Rating.objects.update(value=1682, deviation=240)
    assert rated(league) != right
    [step] = (Path(apps.get_app_config("league").path) / "migrations").glob("*_rate_again.py")
    import_module(f"league.migrations.{step.stem}").rate_again(apps, None)
    assert rated(league) == right
