from itertools import count

import pytest

from tests.reviews.games import against_simple, play_out
from upcard_kit.gin.seeds import Seed


@pytest.fixture(autouse=True)
def same_deals(monkeypatch):
    numbers = count()
    monkeypatch.setattr(Seed, "fresh", lambda: Seed.from_text(f"review {next(numbers)}"))


@pytest.fixture
def ann(client, member):
    client.force_login(member)
    return client


@pytest.fixture
def lost(member):
    """A table at which Ann has thrown a short game away."""
    return play_out(against_simple(member))
