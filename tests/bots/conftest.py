import pytest

from tests.support.deals import fix_deals


@pytest.fixture(autouse=True)
def same_deals(monkeypatch):
    fix_deals(monkeypatch, "bots")
