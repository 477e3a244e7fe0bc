import pytest

from bots.competitions import thresholds


@pytest.fixture
def short_marking(monkeypatch):
    """Stop each final duel at its least games, which saves most of a test's time."""
    monkeypatch.setattr(thresholds, "CLEAR_BY", 0)
