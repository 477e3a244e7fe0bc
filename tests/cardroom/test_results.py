"""The table, the match and `upcard verify` tell one story."""

import io

import pytest
from django.core.management import call_command

from backups import league_files
from cardroom import tasks
from cardroom.models import Table
from games.models import Match
from league.models import Fixture
from tests.cardroom.callers import Caller, let_pass, play_until, sit
from tests.league.confirming import go_on, notes


@pytest.fixture
def rule(fixture, organiser):
    """Send an organiser's ruling to the API."""

    def rule(path="ending/", expect=200, match=fixture.match_id, **body):
        answer = Caller(organiser).client.put(f"/api/v1/matches/{match}/{path}", body, "application/json")
        assert answer.status_code == expect, answer.text
        return answer.json()

    return rule


@pytest.fixture
def one_up(pair, fixture):
    """The seat that has won the first game of a best of three."""
    Match.objects.update(length_kind="best_of", length_count=3)
    sit(pair, fixture)
    return play_until(pair, lambda table: table.results).results[0][0]


@pytest.fixture
def agree(pair, tmp_path, capsys):
    """Check that the three give the same games, and return the table's page and what `verify` printed."""

    def agree():
        match, state = Match.objects.get(), pair[0].look()
        winners = [game["winner"] for game in state["games"]]
        assert (state["over"], state["winner"], state["void"]) == (True, match.winner, match.void)
        assert (winners.count(0), winners.count(1)) == match.games_won
        assert pair[0].verified(tmp_path)
        printed = capsys.readouterr().out
        assert f"({match.games_0} to {match.games_1})" in printed
        return pair[1].client.get(state["url"]).text, printed

    return agree


def test_a_resignation_at_one_game_up_is_two_games_to_one(pair, one_up, agree):
    pair[one_up].resign()
    page, _ = agree()
    assert "by games, 2–1" in page


def test_an_organisers_forfeit_names_the_winner(one_up, rule, agree):
    rule(ending="forfeit", seat=0)
    page, _ = agree()
    assert "you win by games" in page
    assert "Ann forfeited" in page


def test_a_match_that_is_stopped_between_games_goes_to_the_leader(one_up, rule, agree):
    rule(ending="time")
    agree()
    assert Match.objects.get().winner == one_up


@pytest.mark.parametrize("kind", ["games", "hollywood", "hands"])
@pytest.mark.parametrize("ruling", [{"ending": "time"}, {"ending": "forfeit", "seat": 1}])
def test_a_game_that_is_ended_in_play_has_the_matchs_scores(pair, fixture, rule, agree, kind, ruling):
    Match.objects.update(length_kind=kind, rule_settings=fixture.match.rules.changed({"target": 200}).to_dict())
    Match.objects.filter(length_kind="hands").update(length_count=5)
    sit(pair, fixture)
    play_until(pair, lambda table: any(table.game.points))
    rule(**ruling)
    agree()
    assert pair[0].look()["scores"] == list(Match.objects.get().points)


def test_a_void_table_names_no_winner_until_it_counts_again(pair, fixture, rule, agree):
    sit(pair, fixture)
    winner = play_until(pair).winner
    rule(ending="void")
    page, printed = agree()
    assert "The match is void" in page
    assert "The match is void" in printed
    rule(ending="none")
    assert [pair[0].look()[name] for name in ("ending", "winner")] == ["played", winner]


@pytest.mark.parametrize("how", ["resigned", "time", "void", "forfeit", "stopped"])
def test_a_table_that_ended_early_is_resumed_and_played_out(pair, one_up, rule, agree, how):
    if how == "resigned":
        pair[one_up].resign()
    elif how == "time":
        let_pass(1000)
        tasks.sweep()
    else:
        rule(**{"void": {"ending": "void"}, "forfeit": {"ending": "forfeit", "seat": 0}}.get(how, {"ending": "time"}))
    assert pair[0].look()["over"]
    said = " ".join(rule(ending="none")["notes"])
    assert "The table is open again" in said
    assert "Play it out" not in said
    assert Match.objects.get().games.count() == 1
    assert play_until(pair).ending == "played"
    agree()


def test_the_seed_that_an_ending_showed_deals_nothing_after_resuming(pair, one_up, rule):
    rule(ending="void")
    shown, dealt = pair[0].look()["seed"], pair[0].table.game.hand.deal
    rule(ending="none")
    table = pair[0].table
    assert shown not in (table.seed, table.stored_game["seed"])
    assert table.game.hand.deal != dealt
    assert pair[0].look()["seed"] is None


def test_nobody_loses_on_time_before_they_are_back_at_a_resumed_table(pair, one_up, rule):
    pair[0].resign()
    rule(ending="none")
    absent = pair[0].table.turn
    pair[1 - absent].look()
    let_pass(1000)
    tasks.sweep()
    assert pair[absent].look()["clocks"][0]["running"]


def test_a_preview_of_resuming_changes_nothing(pair, one_up, fixture, organiser, client):
    pair[0].resign()
    client.force_login(organiser)
    assert "Resume the table" in client.get(f"/matches/{fixture.match_id}/corrections/").text
    preview = client.get(f"/matches/{fixture.match_id}/corrections/resume/")
    assert any("The table is open again" in note for note in notes(preview))
    assert pair[0].table.over
    go_on(preview)
    assert not pair[0].table.over


def test_a_table_that_an_earlier_release_left_ended_under_an_open_match_goes_on(pair, one_up):
    Table.objects.update(ending="organiser", turn=None, due_at=None)
    assert not pair[0].look()["over"]


def test_resuming_drops_the_review_of_the_game_that_goes_on(pair, one_up, fixture, rule):
    pair[0].resign()
    for game in (1, 2):
        fixture.match.reviews.create(game=game)
    rule(ending="none")
    assert [review.game for review in fixture.match.reviews.all()] == [1]


def test_an_organiser_enters_the_games_that_were_not_played_out(pair, one_up, rule, agree):
    points = [100, 40][:: 1 if one_up else -1]
    rule("games/2/totals/", points=points)
    assert "is entering the result" in pair[1].client.get(pair[1].look()["url"]).text
    rule("games/3/totals/", points=points)
    _, printed = agree()
    assert Match.objects.get().winner == 1 - one_up
    assert "taken on trust: 2, 3." in printed


def test_a_hollywood_match_takes_its_three_final_scores(pair, fixture, rule, agree):
    Match.objects.update(length_kind="hollywood")
    sit(pair, fixture)
    for game, points in enumerate([[100, 5], [7, 100], [100, 9]], start=1):
        rule(f"games/{game}/totals/", points=points)
    page, _ = agree()
    assert "Ann wins by games, 2–1" in page


def test_entered_scores_can_be_taken_back(pair, one_up, rule):
    rule("games/2/totals/", points=[100, 40])
    rule(ending="none")
    assert not pair[0].look()["over"]


def test_a_game_that_was_played_out_cannot_be_given_other_scores(one_up, rule):
    assert rule("games/1/totals/", 409, points=[100, 40])["error"]["code"] == "refereed"


def test_an_export_names_the_matches_that_it_leaves_unfinished(one_up, league, organiser, client, tmp_path):
    client.force_login(organiser)
    page = client.get(f"/leagues/{league.slug}/export/").text
    assert "must leave this match unfinished" in page
    assert "Ann v Bob" in page
    call_command("export_league", league.slug, tmp_path / "league.upcard", stdout=(printed := io.StringIO()))
    assert printed.getvalue().startswith("Ann v Bob, in ")


def test_a_match_that_came_in_a_file_without_its_table_keeps_its_games_and_takes_a_result(
    one_up, league, organiser, rule
):
    league_files.export_league(league, file := io.BytesIO())
    file.seek(0)
    copied = Fixture.objects.get(event__season__league=league_files.load_league(file, organiser))
    assert copied.match.game_count == 1
    rule("games/2/totals/", match=copied.match_id, points=[100, 40][:: -1 if one_up else 1])
    assert Match.objects.get(pk=copied.match_id).winner == one_up


def test_a_resumed_table_still_verifies_after_a_league_file(pair, one_up, league, organiser, rule, tmp_path):
    pair[0].resign()
    rule(ending="none")
    play_until(pair)
    league_files.export_league(league, file := io.BytesIO())
    file.seek(0)
    copied = Table.objects.get(match__fixture__event__season__league=league_files.load_league(file, organiser))
    (reader := Caller(organiser)).id = copied.key
    assert reader.verified(tmp_path)
