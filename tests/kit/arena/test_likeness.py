"""Copies are told from bots that were written apart. `benchmarks/likeness.py` measures it on more of both."""

from functools import cache
from itertools import combinations

import pytest

from benchmarks.likeness import Careful, copies, examples
from tests.kit.sources import source
from upcard_kit.arena import fingerprints, likeness
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import house_bot
from upcard_kit.starters.python.bot import MyBot

TENTH = "a tenth of its moves changed"


def record(bot):
    return fingerprints.record(bot, PRESETS["classic"], Seed.from_text("tests"), Limits())


@cache
def fingerprint(kind):
    return record(Contestant(kind)).fingerprint


@pytest.mark.parametrize(("house", "change"), [("orca", "its first draw reversed"), ("shark", TENTH)])
def test_a_changed_house_bot_is_like_that_one_alone(monkeypatch, house, change):
    monkeypatch.setattr(fingerprints, "HANDS", 60)
    monkeypatch.setattr(likeness, "HOUSE_POSITIONS", 300)
    assert list(likeness.with_house(record(Contestant(copies(house_bot(house))[change])))) == [house]


def test_a_classmates_bot_with_a_tenth_of_its_moves_changed_is_found():
    original = examples()["Wary in bots.md"]
    assert 0.8 < likeness.between(fingerprint(copies(original)[TENTH]), fingerprint(original)) < 1


def test_the_manuals_examples_are_not_like_each_other():
    kinds = [*examples().values(), MyBot, Careful]
    assert len(kinds) >= 7
    assert [pair for pair in combinations(kinds, 2) if likeness.between(*map(fingerprint, pair))] == []


def test_a_plain_bot_is_like_only_its_exact_copy():
    assert likeness.with_house(record(Contestant(house_bot("patient")))) == {"patient": 1}


@pytest.mark.needs("sandbox")
def test_a_bot_meets_true_scores_and_several_tables_as_in_a_match(contestant):
    """This one plays as `simple` does only where a cruder test would not put it."""
    hiding = """
    from upcard_kit.house.simple import Simple
    made = []
    class Hiding(Simple):
        tables = 25
        def __init__(self):
            made.append(self)
        def knock(self, view):
            return len(made) == 1 or view.scores == (0, 0)
    """.replace("\n    ", "\n")
    recording = record(contestant(hiding))
    assert likeness.is_telling(recording.fingerprint)
    assert likeness.with_house(recording) == {}


@pytest.mark.needs("sandbox")
def test_a_bot_that_keeps_faulting_is_not_judged(contestant):
    assert not likeness.is_telling(record(contestant(source("raise SystemExit"))).fingerprint)
