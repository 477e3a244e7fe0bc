from datetime import timedelta

import pytest
from django.utils import timezone


@pytest.fixture
def days_pass(monkeypatch):
    """A function that puts the clock forward by so many days."""

    def days_pass(count):
        earlier = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: earlier() + timedelta(days=count))

    return days_pass
