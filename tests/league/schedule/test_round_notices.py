"""Online, players hear of every change to their pairing."""

import pytest

from cardroom import clocks, seating
from league import members
from league.draw import manual_pairings, rounds
from league.models import Notice
from tests.league import nights

pytestmark = pytest.mark.django_db
TAKEN_BACK = "your match has been taken back"


@pytest.fixture
def round(league):
    event = nights.night(league, 6)
    seating.set_terms(event, {**clocks.live(), "required": True})
    opened = rounds.open_next_round(event)
    Notice.objects.all().delete()
    return opened


def told():
    return {notice.player: notice.subject.split(": ")[1] for notice in Notice.objects.all()}


def test_a_swap_is_told_to_its_two_tables(round):
    (a, b), (c, d), _ = (table.players for table in round.fixtures.all())
    manual_pairings.swap(round, a, c)
    assert told() == {a: f"you play {d}", b: f"you play {c}", c: f"you play {b}", d: f"you play {a}"}


def test_someone_who_gives_way_to_a_latecomer_is_told(league, round):
    (a, b), late = round.fixtures.first().players, members.add_player(league, "Zoe")
    manual_pairings.swap(round, a, late)
    assert told() == {a: TAKEN_BACK, b: "you play Zoe", late: f"you play {b}"}


def test_an_unpaired_table_is_told(round):
    manual_pairings.unpair(table := round.fixtures.first())
    assert told() == dict.fromkeys(table.players, TAKEN_BACK)


def test_an_unpaired_round_is_told(round):
    manual_pairings.unpair_round(round)
    assert list(told().values()) == [TAKEN_BACK] * 6


def test_with_real_cards_nobody_is_told(league):
    round = rounds.open_next_round(nights.night(league, 4))
    manual_pairings.swap(round, *(table.home for table in round.fixtures.all()))
    assert not Notice.objects.filter(kind="round").exists()
