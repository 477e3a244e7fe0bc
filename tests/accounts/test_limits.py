import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import ratelimit
from core.http import client_address, public_url
from core.ratelimit import RateLimit, RateLimitExceeded

KNOCKS = RateLimit("knocks", 3, 120)


def allowed(key="ann", limit=KNOCKS):
    try:
        limit.spend(key)
    except RateLimitExceeded:
        return False
    return True


def test_a_limit_counts_each_key_apart_and_starts_afresh_after_its_time(monkeypatch):
    assert [allowed() for _ in range(4)] == [True, True, True, False]
    assert allowed("bob")
    with pytest.raises(RateLimitExceeded, match=r"too many knocks\. Try again in 2 minutes"):
        KNOCKS.check("ann")
    later = time.time() + 121
    monkeypatch.setattr(time, "time", lambda: later)
    assert allowed()


def test_checking_counts_nothing():
    for _ in range(5):
        KNOCKS.check("ann")
    assert [allowed() for _ in range(4)] == [True, True, True, False]


def test_many_connections_at_once_share_one_count():
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: allowed(limit=RateLimit("draws", 25, 600)), range(60))) == 25


def test_the_administrator_can_raise_every_limit(settings):
    settings.UPCARD_LIMIT_FACTOR = 2
    assert sum(allowed() for _ in range(10)) == 6


def test_a_spoiled_store_is_replaced():
    ratelimit.store().write_bytes(b"not a database" * 100)
    assert [allowed() for _ in range(5)] == [True, True, True, True, False]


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
def test_only_our_own_proxies_say_who_is_asking(rf, settings, proxies, forwarded, expected):
    settings.UPCARD_PROXIES = proxies
    assert client_address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == expected


def test_links_for_other_devices_carry_the_public_address(rf, settings):
    request = rf.get("/", headers={"Host": "localhost:8000"})
    assert public_url(request, "/p/") == "http://localhost:8000/p/"
    settings.UPCARD_URL = "http://192.168.1.20:8000"
    assert public_url(request, "/p/") == "http://192.168.1.20:8000/p/"
