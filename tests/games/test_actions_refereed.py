"""A refereed match takes its hands from the referee alone, whoever plays in it."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connection

from backups import conversions
from games.bulk import PlayedGame
from games.models import Game, Hand, Match
from league.models import League
from league.results import writes
from tests.league.factories import knock, make_event, make_fixture, make_league, make_players
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.hand import Hand as Dealt
from upcard_kit.gin.packing import pack
from upcard_kit.gin.rules import Rules


@pytest.fixture
def refereed(fixture):
    """Ann against Bob, with no duel, and one game of two played."""
    Match.objects.update(refereed=True, length_count=2)
    writes.record_games(fixture, [PlayedGame(Game(number=1, first_dealer=0), [knock(0, 0, 90)])])
    return fixture


def of_bots(fixture):
    """An organiser may do more to a match that people play at a card table."""
    fixture.league.kind = League.Kind.BOTS
    return fixture


@pytest.mark.parametrize(
    "write",
    [
        lambda fixture: writes.record_hand(fixture, knock(0, 4, 20), by=None),
        lambda fixture: writes.insert_hand(fixture, 1, 1, knock(0, 4, 20), by=None),
        lambda fixture: writes.correct_hand(fixture, Hand.objects.get(), knock(0, 4, 20), by=None),
        lambda fixture: writes.delete_hand(fixture, Hand.objects.get(), by=None),
        lambda fixture: writes.record_totals(fixture, (100, 0), by=None, game=1),
        lambda fixture: writes.record_totals(of_bots(fixture), (100, 0), by=None),
        lambda fixture: writes.set_first_dealer(fixture, 1, by=None),
        lambda fixture: writes.resume(of_bots(fixture), game=1, by=None),
    ],
)
def test_nobody_writes_its_scores_by_hand(refereed, write):
    with pytest.raises(ValidationError, match="referee's record"):
        write(refereed)


def test_taking_back_a_ruling_leaves_the_forfeits_that_the_referee_recorded(fixture):
    Match.objects.update(refereed=True, length_count=2)
    faulted = Game(number=1, first_dealer=0, ending=Game.Ending.FORFEIT, forfeited_by=1)
    writes.record_games(fixture, [PlayedGame(faulted)])
    writes.forfeit(fixture, 1, by=None)
    writes.resume(of_bots(fixture), by=None)
    assert list(Game.objects.values_list("ending", flat=True)) == ["forfeit", ""]


def test_its_players_get_no_pad(refereed, client, member):
    client.force_login(member)
    assert client.get(f"/matches/{refereed.match_id}/pad/").status_code == 403


def test_it_has_replays_with_no_duel_once_it_is_over(refereed, client):
    hand = Dealt(Deal.from_cards(sorted(DECK)), Rules())
    Hand.objects.update(moves=pack(hand))
    url = f"/matches/{refereed.match_id}/replay/1/1/"
    assert client.get(url).status_code == 403
    writes.stop_match(refereed, by=None)
    assert url in client.get(refereed.get_absolute_url()).text
    assert "Ann v Bob" in client.get(url).text


def test_the_migration_marks_the_matches_of_bots_and_no_others(fixture):
    bots = make_league("Bots", kind="bots")
    theirs = make_fixture(make_event(bots), *make_players(bots, "one", "two"))
    Match.objects.update(refereed=False)
    import_module("games.migrations.0002_match_refereed").mark_refereed(apps, SimpleNamespace(connection=connection))
    assert list(Match.objects.filter(refereed=True)) == [theirs.match]


def test_a_league_file_of_format_1_gets_the_same_marks(fixture):
    bots = make_league("Bots", kind="bots")
    theirs = make_fixture(make_event(bots), *make_players(bots, "one", "two"))
    Match.objects.update(refereed=False)
    for league in (fixture.league, bots):
        for _, step in conversions.LEAGUE_STEPS:
            step(league)
    assert list(Match.objects.filter(refereed=True)) == [theirs.match]
