from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from backups import league_files
from league import divisions, leagues, members, merges
from league.draw import rounds
from league.standings import tables
from tests.league.confirming import go_on
from tests.league.nights import NAMES, named, night, play_out
from tests.league.stages import through_a_sheet

TABLE = ["1.1 Ann", "1.2 Bob", "1.3 Cy", "2.1 Di", "2.2 Ed", "2.3 Flo"]


def table(season):
    season.refresh_from_db()
    return [f"{row.part[-1]}.{row.rank} {row.player}" for row in tables.season_table(season)]


def top_division(season):
    return [player.name for player, division in divisions.members(season).items() if division == 1]


@pytest.fixture
def season(league):
    """Two divisions of three have played a round robin each, and the others of the lower have not played."""
    members.add_players(league, NAMES)
    leagues.change_season(season := league.current_season(), divisions=2, promoted=1)
    divisions.place(season, {named(league, name): 1 for name in NAMES[:3]})
    event = night(league, 6, "round_robin")
    for _ in range(3):
        play_out(rounds.open_next_round(event))
    return season


def test_each_division_plays_and_is_ranked_by_itself_and_travels_whole(league, season):
    assert table(season) == table(through_a_sheet(season.events.get()).season) == TABLE
    league_files.export_league(league, file := BytesIO())
    assert table(league_files.load_league(file).current_season()) == TABLE


def test_the_roll_over_proposes_who_moves_and_the_closed_season_stays(client, league, season, organiser):
    client.force_login(organiser)
    proposal = client.get(f"/api/v1/divisions/{season.pk}/").json()["proposal"]
    assert [(move["player"], move["to"]) for move in proposal] == [
        (named(league, "Cy").pk, 2),
        (named(league, "Di").pk, 1),
    ]
    address = reverse("desk:roll_over", args=[league.slug])
    assert "In division 2. Goes up." in client.get(address).text
    go_on(client.post(address, {"name": "Next", f"player-{named(league, 'Cy').pk}": 1}))
    assert top_division(league.current_season()) == ["Ann", "Bob", "Cy", "Di"]

    divisions.place(league.current_season(), {named(league, "Ann"): 2})
    with pytest.raises(ValidationError, match="is closed"):
        divisions.place(season, {named(league, "Ann"): 2})
    with pytest.raises(ValidationError, match="is closed"):
        leagues.change_season(season, divisions=1)
    assert table(season) == TABLE


def test_those_who_are_level_for_the_last_place_down_stay_unless_the_organiser_chooses(league, season):
    divisions.place(season, {named(league, "Gus"): 1, named(league, "Hal"): 1})
    assert [(move.player.name, move.tied) for move in divisions.proposal(season)] == [
        ("Gus", True),
        ("Hal", True),
        ("Di", False),
    ]
    assert top_division(leagues.roll_over(league, "Next")) == ["Ann", "Bob", "Cy", "Di", "Gus", "Hal"]


def test_a_merged_player_keeps_the_division_in_which_they_played(league, season):
    merges.merge_players(named(league, "Ida"), named(league, "Ann"))
    assert table(season)[0] == "1.1 Ida"


def test_members_are_placed_at_the_desk_and_in_the_api(client, league, season, organiser):
    client.force_login(organiser)
    ida, hal = named(league, "Ida").pk, named(league, "Hal").pk
    client.post(reverse("desk:divisions", args=[league.slug]), {f"player-{ida}": 1, f"initial-player-{ida}": 2})
    for number, status in [(3, 409), (1, 200)]:
        body = {"players": [{"player": hal, "number": number}]}
        assert (
            client.patch(f"/api/v1/divisions/{season.pk}/", body, content_type="application/json").status_code == status
        )
    assert top_division(season) == ["Ann", "Bob", "Cy", "Hal", "Ida"]
