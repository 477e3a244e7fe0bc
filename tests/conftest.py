"""One small club, and the people around it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from core import site_settings
from core.models import SiteSettings
from tests.league.factories import make_event, make_fixture, make_league, make_players


@pytest.fixture(autouse=True)
def default_site_settings(monkeypatch):
    """Start as a process that has served a page, so that no count of queries depends on the tests before it."""
    monkeypatch.setattr(site_settings, "_kept", {site_settings._stamp(): SiteSettings()})


@pytest.fixture
def organiser(django_user_model):
    return django_user_model.objects.create_user("organiser", password="organiser's password")


@pytest.fixture
def member(django_user_model):
    """The account that owns the player Ann."""
    return django_user_model.objects.create_user("member", password="member's password")


@pytest.fixture
def outsider(django_user_model):
    """An account that organises another league."""
    user = django_user_model.objects.create_user("outsider", password="outsider's password")
    make_league("Another Club").organisers.add(user)
    return user


@pytest.fixture
def league(organiser):
    league = make_league()
    league.organisers.add(organiser)
    return league


@pytest.fixture
def players(league, member):
    """Ann, Bob, Cy and Di."""
    ann, *others = make_players(league, "Ann", "Bob", "Cy", "Di")
    ann.user = member
    ann.save()
    return [ann, *others]


@pytest.fixture
def event(league, players):
    """Open play, with the four players entered."""
    return make_event(league, players)


@pytest.fixture
def fixture(event, players):
    """Ann against Bob, not yet begun."""
    return make_fixture(event, *players[:2])


@pytest.fixture
def later(monkeypatch):
    """A function that puts the clock forward, and takes the arguments of a `timedelta`."""

    def later(**span):
        earlier = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: earlier() + timedelta(**span))

    return later
