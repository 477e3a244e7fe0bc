import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from core import ratelimit
from core.ratelimit import RateLimit, RateLimitExceeded
from drills import servers

KNOCKS = RateLimit("knocks", 3, 120)


@pytest.fixture(autouse=True)
def without_redis(settings):
    settings.REDIS_URL = ""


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


def test_a_corrupt_file_is_replaced():
    ratelimit.store().write_bytes(b"not a database" * 100)
    assert [allowed() for _ in range(5)] == [True, True, True, True, False]


class TestWithRedis:
    pytestmark = pytest.mark.needs("redis-server")

    @pytest.fixture(autouse=True)
    def server(self, settings, without_redis):
        server = servers.Redis()
        server.start()
        settings.REDIS_URL = server.url
        yield server
        server.stop()

    @pytest.fixture
    def allowed_on(self, settings, tmp_path):
        """Each machine has a data folder of its own."""

        def on(machine):
            settings.UPCARD_DATA = tmp_path / machine
            settings.UPCARD_DATA.mkdir(exist_ok=True)
            return allowed()

        return on

    def test_machines_share_one_count(self, allowed_on):
        assert [allowed_on(machine) for machine in "abcd"] == [True, True, True, False]

    def test_sites_with_different_prefixes_count_apart(self, allowed_on, settings):
        assert all(map(allowed_on, "abc"))
        settings.UPCARD_REDIS_PREFIX = "another:"
        assert allowed_on("d")

    def test_a_count_expires_with_its_first_window(self, server, settings):
        allowed()
        with Redis.from_url(server.url) as client:
            [key] = client.keys(f"{settings.UPCARD_REDIS_PREFIX}*")
            assert 60 < client.ttl(key) <= 120
            client.expire(key, 60)
            allowed()
            assert client.ttl(key) <= 60

    @pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["down", "frozen"])
    def test_the_limit_holds_without_it_and_only_one_request_waits(self, server, fault, caplog, monkeypatch):
        monkeypatch.setattr(ratelimit, "REDIS_RETRY_SECONDS", 3600)
        assert allowed()
        server.process.send_signal(fault)
        os.waitid(os.P_PID, server.process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        assert [allowed() for _ in range(4)] == [True, True, False, False]
        assert caplog.messages == ["limits.not_shared"]

    def test_counts_are_shared_again_when_it_is_back(self, server, allowed_on, monkeypatch):
        server.stop()
        assert allowed_on("a")
        server.start()
        monkeypatch.setattr(ratelimit, "REDIS_RETRY_SECONDS", 0)
        assert [allowed_on(machine) for machine in "bcde"] == [True, True, True, False]
