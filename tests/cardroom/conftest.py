import pytest

from tests.cardroom.callers import Caller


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
