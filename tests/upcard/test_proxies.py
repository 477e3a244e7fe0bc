import pytest

from tests.support.site import CHECKOUT, free_port
from upcard import proxies

PROPER = {"Host": "gin.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "203.0.113.9"}
NGINX_DEFAULTS = {"Host": "127.0.0.1:8000"}


@pytest.fixture
def https_site(settings, db):
    settings.UPCARD_URL, settings.UPCARD_PROXIES = "https://gin.example.org", 1
    settings.HTTPS = settings.SECURE_SSL_REDIRECT = True
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.ALLOWED_HOSTS = ["gin.example.org", "127.0.0.1"]


def problems(client, headers):
    return " ".join(client.get(proxies.PROBE_PATH, headers=headers).json()["proxy_problems"])


def test_a_proxy_that_sets_no_headers_gets_the_home_page(client, https_site):
    assert client.get("/", headers=NGINX_DEFAULTS).status_code == 200


def test_plain_http_is_redirected_to_the_sites_address(client, https_site):
    response = client.get("/play/", headers=NGINX_DEFAULTS | {"X-Forwarded-Proto": "http"})
    assert response["Location"] == "https://gin.example.org/play/"


def test_another_sites_name_is_refused(client, https_site):
    assert client.get("/", headers=PROPER | {"Host": "elsewhere.example.org"}).status_code == 400


def test_a_proper_proxy_has_no_problems(client, https_site):
    assert problems(client, PROPER) == ""


@pytest.mark.parametrize("header", PROPER)
def test_a_missing_header_is_named(client, https_site, header):
    sent = NGINX_DEFAULTS | {name: value for name, value in PROPER.items() if name != header}
    assert [name for name in PROPER if name in problems(client, sent)] == [header]


def test_a_second_proxy_is_noticed(client, https_site):
    assert "UPCARD_PROXIES=2" in problems(client, PROPER | {"X-Forwarded-For": "203.0.113.9, 192.0.2.7"})


def test_a_site_on_a_clubs_wifi_needs_no_proxy(client, settings):
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    assert problems(client, {"Host": "192.168.1.20:8000"}) == ""


def test_an_address_that_does_not_answer_is_unreachable(settings):
    settings.UPCARD_URL = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(proxies.Unreachable, match="refused"):
        proxies.problems()


def test_the_manual_shows_the_block_that_is_drilled():
    assert (CHECKOUT / "deploy/nginx.conf").read_text() in (CHECKOUT / "docs/operating.md").read_text()
