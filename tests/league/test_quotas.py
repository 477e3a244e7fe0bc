"""What one account's leagues may store."""

import pytest
from django.core.exceptions import ValidationError

from league import events, leagues
from league.draw import entries, rounds
from league.models import Fixture
from sheets.reader.exceptions import SheetError
from tests.sheets.importing import FINALS, take

SIX = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]


def round_robin(organiser, format="round_robin"):
    """Of 15 fixtures, in a new league."""
    league = leagues.create_league("Club", organiser=organiser, roster=SIX)
    event = events.create_event(league, "Cup", format=format)
    entries.change_field(event, arriving=list(league.players.all()))
    return event


@pytest.fixture
def scheduled(organiser, settings):
    settings.UPCARD_MAX_SCHEDULED = 15
    rounds.schedule(event := round_robin(organiser))
    return event


@pytest.mark.parametrize("lay_out", [rounds.schedule, rounds.open_next_round])
def test_an_accounts_leagues_share_a_quota_of_scheduled_fixtures(scheduled, organiser, lay_out):
    with pytest.raises(ValidationError, match=r"30 fixtures scheduled ahead.*UPCARD_MAX_SCHEDULED"):
        lay_out(round_robin(organiser))
    assert Fixture.objects.count() == 15


def test_being_appointed_to_a_league_uses_none_of_the_quota(scheduled, member):
    leagues.appoint(scheduled.league, member)
    assert len(rounds.schedule(round_robin(member))) == 5


def test_a_swiss_is_paired_when_the_quota_is_full(scheduled, organiser):
    assert rounds.open_next_round(round_robin(organiser, "swiss")).fixtures.count() == 3


def test_a_player_can_leave_after_the_quota_is_lowered(scheduled, settings):
    settings.UPCARD_MAX_SCHEDULED = 1
    entries.change_field(scheduled, leaving=[scheduled.league.players.first()])
    assert Fixture.objects.exclude(away=None).count() == 10


def test_imports_share_a_quota_of_results(league, organiser, settings):
    settings.UPCARD_MAX_RESULTS = 2
    take(league, f"{FINALS}|Una,Vic,104,7|Wyn,Xan,100,1")
    with pytest.raises(SheetError, match=r"3 matches and hands.*UPCARD_MAX_RESULTS"):
        take(leagues.create_league("Second", organiser=organiser), f"{FINALS}|Una,Vic,100,2")
