import pytest

from tests.reviews.games import against_simple, play_out
from tests.support.deals import fix_deals


@pytest.fixture(autouse=True)
def same_deals(monkeypatch):
    fix_deals(monkeypatch, "review")


@pytest.fixture
def ann(client, member):
    client.force_login(member)
    return client


@pytest.fixture
def lost(member):
    """A table at which Ann has thrown a short game away."""
    return play_out(against_simple(member))
