"""What holds for all the public pages alike."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks import big_club
from benchmarks.pages import addresses
from league import events, members
from league.draw import entries, rounds
from league.results import writes
from league.standings import ratings
from tests.league.factories import knock, make_league
from tests.support.browser import scrolls_sideways

FORMATS = dict(list(big_club.EVENTS.items())[6:])
MARKUP = "<b>Wolfeschlegelsteinhausenbergerdorff&amp;"


def club(name, size, hands):
    """The addresses of a league in the middle of its second round."""
    league = make_league(name, description=name)
    players = members.add_players(league, [f"{name} {number}" for number in range(size)])
    events.create_event(league, f"{name} before")
    event = events.create_event(league, name, format="swiss")
    entries.seed(event, players)
    first = rounds.open_next_round(event)
    for fixture in first.fixtures.in_play():
        for _ in range(hands):
            writes.record_hand(fixture, knock(0, 5, 9), by=None)
        writes.record_hand(fixture, knock(1, 0, 90), by=None)
    rounds.open_next_round(event)
    ratings.refresh(league)
    return [
        "/",
        *(shown.get_absolute_url() for shown in (league, event.season, event, first, fixture, fixture.home)),
        *(reverse(f"league:{page}", args=[league.slug]) for page in ("players", "embed")),
        *(reverse(f"league:{page}", args=[event.pk]) for page in ("crosstable", "matches", "live")),
    ]


FOR_TIES = 1
"""Whether a table reads the matches among tied players depends on the results."""


def queries(client, address):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(address).status_code == 200
    return len(captured)


def test_the_number_of_queries_does_not_grow_with_the_league(client, member):
    client.force_login(member)
    small = [queries(client, address) for address in club("Small", 5, 1)]
    large = [queries(client, address) for address in club("Large", 25, 4)]
    assert max(more - few for few, more in zip(small, large, strict=True)) <= FOR_TIES
    assert max(large) <= 25


def test_nor_does_it_in_any_format(client, member, monkeypatch):
    monkeypatch.setattr(big_club, "EVENTS", {name: (count and 2, own) for name, (count, own) in FORMATS.items()})

    def counts(size):
        big_club.fill(size, slug := f"club-{size}")
        big_club.divide(slug)
        pages = addresses(size, big_club.ids(slug), slug)
        return {name: queries(client, address()) for name, address in pages.items() if "player" not in name}

    client.force_login(member)
    small, large = counts(16), counts(32)
    assert max(large[page] - small[page] for page in large) <= FOR_TIES
    assert max(large.values()) <= 25


@pytest.mark.django_db
def test_names_stay_text(client):
    for address in club(MARKUP, 3, 1):
        shown = client.get(address).text
        assert "&lt;b&gt;Wolfe" in shown, address
        assert "<b>Wolfe" not in shown, address


@pytest.mark.slow
def test_nothing_scrolls_sideways_on_a_phone(live_server, page):
    for address in club(MARKUP, 13, 2)[:-1]:
        page.goto(live_server.url + address)
        assert not scrolls_sideways(page), address
