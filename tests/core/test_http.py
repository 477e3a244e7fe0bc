import pytest

from core.http import client_address, public_url
from upcard.serve import lockfile


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "203.0.113.9", "127.0.0.1"),
        (1, "203.0.113.9", "203.0.113.9"),
        (1, "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        (2, "198.51.100.1, 203.0.113.9, 192.0.2.7", "203.0.113.9"),
        (1, "", "127.0.0.1"),
        (1, "nonsense", "127.0.0.1"),
        (1, "2001:db8::1:2:3:4", "2001:db8::"),
        (1, "::ffff:203.0.113.9", "203.0.113.9"),
    ],
)
def test_only_our_own_proxies_are_believed_about_the_visitors_address(rf, settings, proxies, forwarded, expected):
    settings.UPCARD_PROXIES = proxies
    assert client_address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == expected


def test_links_for_other_devices_carry_the_public_address(rf, settings):
    request = rf.get("/", headers={"Host": "localhost:8000"})
    assert public_url(request, "/p/") == "http://localhost:8000/p/"
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    assert public_url(request, "/p/") == "http://192.168.1.20:8000/p/"


def test_a_link_without_a_request_carries_the_public_address(settings):
    settings.UPCARD_URL = "https://gin.example.org"
    assert public_url(None, "/p/") == "https://gin.example.org/p/"


def test_a_site_with_no_public_address_links_to_where_it_is_served(settings, tmp_path):
    settings.UPCARD_DATA = tmp_path
    assert public_url(None, "/p/") == "http://127.0.0.1:8000/p/"
    with lockfile.alone("http://127.0.0.1:8123"):
        assert public_url(None, "/p/") == "http://127.0.0.1:8123/p/"


def test_the_next_page_of_a_list_is_at_the_public_address(client, settings, players):
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    page = client.get("/api/v1/players/", {"page_size": 1}).json()
    assert page["next"].startswith("http://192.168.1.20:8000/api/v1/players/?cursor=")


def test_the_next_page_of_standings_is_at_the_public_address(client, settings, fixture):
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    path = f"/api/v1/events/{fixture.event_id}/standings/"
    assert client.get(path, {"page_size": 1}).json()["next"] == f"http://192.168.1.20:8000{path}?page=2&page_size=1"


def test_an_invitation_made_on_the_laptop_carries_the_wifis_address(client, settings, db):
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    page = client.post("/play/", {"bot": "friend", "preset": "classic"}, follow=True)
    assert 'value="http://192.168.1.20:8000/play/join/' in page.text
