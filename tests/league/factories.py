"""Bare rows for tests that are not about how those rows come to be."""

from django.utils.text import slugify

from games.actions import new_match
from league.models import Entry, Event, Fixture, League, Player, Season
from league.results import writes
from upcard_kit.gin.scoring import HandFacts

CANCELLED = HandFacts()


def knock(seat, knocker_deadwood, defender_deadwood, **more):
    return HandFacts(knocker=seat, knocker_deadwood=knocker_deadwood, defender_deadwood=defender_deadwood, **more)


def points(seat, scored):
    return HandFacts(winner=seat, points=scored)


def make_league(name="Tuesday Club", **fields):
    league = League.objects.create(name=name, slug=slugify(name), **fields)
    Season.objects.create(league=league, name="2026")
    return league


def make_players(league, *names):
    return [Player.objects.create(league=league, name=name) for name in names]


def make_event(league, players=(), name="Club night", format=Event.Format.OPEN, **fields):
    fields.setdefault("state", Event.State.UNDER_WAY)
    event = Event.objects.create(season=league.current_season(), name=name, format=format, **fields)
    Entry.objects.bulk_create(Entry(event=event, player=player) for player in players)
    return event


def make_fixture(event, home, away, **fields):
    match = new_match(event.rules, event.length, refereed=event.league.refereed) if away else None
    if match:
        match.save()
    for player in filter(None, (home, away)):
        Entry.objects.get_or_create(event=event, player=player)
    return Fixture.objects.create(event=event, home=home, away=away, match=match, **fields)


def play(event, home, away, totals=(100, 50), **fields):
    """A finished one-game match."""
    fixture = make_fixture(event, home, away, **fields)
    writes.record_totals(fixture, totals, by=None)
    return fixture
