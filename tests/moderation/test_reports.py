import pytest

from moderation.models import Report


@pytest.mark.parametrize("path", ["/leagues/{slug}/players/", "/events/{event}/", "/matches/{match}/"])
def test_a_report_reaches_the_admin_with_its_league(client, admin_client, league, fixture, path):
    page = path.format(slug=league.slug, event=fixture.event_id, match=fixture.match_id)
    assert f"/report/?page={page}" in client.get(page).text
    assert "Thank you" in client.post("/report/", {"page": page, "reason": "<b>Rude</b>"}, follow=True).text
    assert Report.objects.get().league == league
    assert f"Report of {page}" in admin_client.get("/admin/").text
    assert "&lt;b&gt;Rude" in admin_client.get("/admin/moderation/report/").text


@pytest.mark.parametrize("page", ["https://example.org/", "//example.org/", "javascript:alert(1)", "/nowhere/"])
def test_only_a_page_of_the_site_can_be_reported(db, client, page):
    assert "no such page" in client.post("/report/", {"page": page, "reason": "Rude"}).text


def test_a_closed_report_leaves_the_front_page(act, admin_client):
    act("close", Report.objects.create(page="/", reason="Rude"))
    assert "Report of" not in admin_client.get("/admin/").text
