from itertools import count

import pytest

from cardroom import clocks, seating
from games.models import Match
from league import links
from tests.cardroom.callers import Caller
from upcard_kit.gin.seeds import Seed


@pytest.fixture(autouse=True)
def fixed_seeds(monkeypatch):
    """Each test's tables get the same seeds at every run."""
    numbers = count(1)
    monkeypatch.setattr(Seed, "fresh", lambda: Seed(next(numbers).to_bytes(32)))


@pytest.fixture
def ann(member):
    return Caller(member)


@pytest.fixture
def guest(db):
    return Caller()


@pytest.fixture
def friends(ann, guest):
    """Ann and a guest, by seat, at a short game that has begun."""
    code = ann.open(rules="modern", house_rules={"target": 20})["code"]
    guest.join(code)
    return ann, guest


@pytest.fixture
def pair(fixture, ann, players):
    """Ann by her account and Bob by his link, with a match to 15 that may be played online."""
    seating.set_terms(fixture.event, clocks.live())
    Match.objects.update(rule_settings=fixture.match.rules.changed({"target": 15}).to_dict())
    bob = Caller()
    bob.client.get(links.link_of(players[1]).get_absolute_url())
    return ann, bob
