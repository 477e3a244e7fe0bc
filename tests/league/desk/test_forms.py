from league.models import League
from tests.league.factories import make_fixture


def test_the_grid_keeps_a_bad_line_and_saves_the_others_once(client, organiser, event, fixture, players):
    other = make_fixture(event, *players[2:])
    client.force_login(organiser)
    typed = {"table": [fixture.pk, other.pk], f"{fixture.pk}-0": "101", f"{fixture.pk}-1": "40", f"{other.pk}-0": "77"}
    pages = [client.post(f"/events/{event.pk}/desk/results/", typed).text for _ in range(2)]
    assert ["Saved 1 result." in pages[0], "Saved" not in pages[1], 'value="77"' in pages[1]] == [True] * 3
    assert event.fixtures.decided().get() == fixture


def test_the_organiser_orders_the_tiebreaks_and_sets_the_points(client, organiser, league):
    client.force_login(organiser)
    points = {"win_points": "3", "draw_points": "0.5", "bye_points": "1", "length_kind": "best_of", "length_count": 3}
    order = {"tiebreaks_0": "buchholz", "tiebreaks_2": "points_for"}
    client.post(f"/leagues/{league.slug}/manage/settings/", {"name": "Club", **points, **order})
    league.refresh_from_db()
    assert (league.tiebreaks, league.points.win, league.public) == (["buchholz", "points_for"], 3, False)
    assert "A match is best of 3" in client.get(f"/leagues/{league.slug}/rules/").text


def test_a_member_claims_a_record_and_the_organiser_approves(client, organiser, outsider, league, players):
    bob = players[1]
    client.force_login(outsider)
    client.post(f"/players/{bob.pk}/claim/")
    client.force_login(organiser)
    assert "says that it is <strong>Bob" in client.get(f"/leagues/{league.slug}/manage/").text
    client.post(f"/players/{bob.pk}/manage/act/", {"action": "approve", "claimant": outsider.pk})
    assert outsider.players.get() == bob


def test_a_real_league_asks_for_its_name_before_it_goes(admin_client, league):
    for name, left in (("", 1), ("tuesday club", 0)):
        admin_client.post(f"/leagues/{league.slug}/manage/delete/", {"name": name})
        assert League.objects.count() == left
