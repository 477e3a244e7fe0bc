import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from league import events, links, members, merges
from league.draw import entries, manual_pairings
from league.draw.algorithms.challenge_ladder import Drop, replay
from league.models.events import validate_drops
from league.results import corrections, writes
from tests.league.ladders import beats
from tests.league.nights import named, night, win
from tests.league.stages import places, through_a_sheet

NOBODY = 99
TEN = [(player, NOBODY) for player in range(1, 11)]


@pytest.mark.parametrize(
    ("step", "ladder"),
    [
        ((10, 1), [1, 2, 3, 4, 10, 5, 6, 7, 8, 9]),
        ((2, 1), [2, 1, 3, 4, 5, 6, 7, 8, 9, 10]),
        ((5, 1), [1, 2, 5, 3, 4, 6, 7, 8, 9, 10]),
        ((1, 10), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        ((11, 8), [1, 2, 3, 4, 5, 6, 7, 8, 11, 9, 10]),
        ((11, 12), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
        (Drop(3), [1, 2, 4, 5, 6, 7, 8, 9, 10]),
    ],
)
def test_a_winner_climbs_half_the_gap_rounded_up(step, ladder):
    assert replay([*TEN, step]) == ladder


@pytest.fixture
def ladder(league):
    """Ann, Bob and Cy have each beaten Di."""
    event = night(league, 0, "challenge_ladder")
    for name in ("Ann", "Bob", "Cy"):
        beats(event, name, "Di")
    return event


def test_a_correction_replays_the_places(client, league, ladder):
    beats(ladder, "Cy", "Ann")
    assert places(ladder) == [(1, "Ann"), (2, "Cy"), (3, "Bob"), (None, "Di")]
    first = ladder.fixtures.earliest("pk")
    notes = corrections.apply(first, lambda: win(first, "Di", game=1))
    assert places(ladder) == [(1, "Bob"), (2, "Cy"), (3, "Di"), (None, "Ann")]
    assert {"Bob moves from place 3 to 1.", "Ann has no place now."} <= set(notes)
    page = client.get(ladder.get_absolute_url()).text
    assert "no win yet" in page
    assert "Pts" not in page


def test_a_pair_waits_for_a_rematch_on_the_pad_too(client, league, ladder, days_pass):
    events.change_event(ladder, rematch_days=7)
    ann, di = named(league, "Ann"), named(league, "Di")
    client.get(links.link_of(di).get_absolute_url())
    days_pass(6)
    challenge = {"event": ladder.pk, "opponent": ann.pk, "do": "begin"}
    assert "they can meet again on" in client.post(reverse("pad:next", args=[di.pk]), challenge, follow=True).text
    days_pass(1)
    assert client.post(reverse("pad:next", args=[di.pk]), challenge).url.endswith("/pad/")
    writes.void(beats(ladder, "Di", "Ann"), by=None)
    beats(ladder, "Di", "Ann")
    with pytest.raises(ValidationError, match="meet again"):
        manual_pairings.add_match(ladder, ann, di)


def test_an_idle_player_is_dropped_and_starts_again_from_the_foot(client, league, ladder, organiser, days_pass):
    days_pass(30)
    beats(ladder, "Cy", "Di")
    ann, bob = named(league, "Ann"), named(league, "Bob")
    client.force_login(organiser)
    assert client.get(f"/api/v1/idle/{ladder.pk}/").json()["players"] == [ann.pk, bob.pk]
    desk = reverse("desk:event", args=[ladder.pk])
    assert "2 have not played for 30 days" in client.get(desk).text
    client.post(desk, {"action": "drop_idle", "idle": [ann.pk, named(league, "Cy").pk]})
    assert places(ladder)[:3] == [(1, "Bob"), (2, "Cy"), (None, "Ann")]

    beats(ladder, "Ann", "Di")
    assert places(ladder)[:3] == [(1, "Bob"), (2, "Cy"), (3, "Ann")]
    assert not ladder.entries.get(player=ann).withdrawn
    client.delete(f"/api/v1/idle/{ladder.pk}/")
    assert places(ladder) == places(through_a_sheet(ladder)) == [(1, "Cy"), (2, "Ann"), (None, "Bob"), (None, "Di")]


def test_leaving_does_not_undo_what_was_played_earlier_that_day(league, ladder):
    beats(ladder, "Cy", "Ann")
    entries.withdraw(ladder, named(league, "Ann"))
    assert places(ladder)[:2] == [(1, "Cy"), (2, "Bob")]


def test_a_match_that_is_first_scored_after_a_drop_does_not_undo_it(league, ladder):
    slow = manual_pairings.start_match(ladder, named(league, "Bob"), named(league, "Di"))
    beats(ladder, "Ann", "Cy")
    entries.withdraw(ladder, named(league, "Ann"))
    win(slow, "Di")
    assert places(ladder) == [(1, "Bob"), (2, "Di"), (3, "Cy"), (None, "Ann")]


def test_the_places_are_read_without_the_matches_and_follow_a_merge(league, ladder):
    merges.merge_players(members.add_player(league, "Robert"), named(league, "Bob"))
    with CaptureQueriesContext(connection) as captured:
        assert places(ladder) == [(1, "Ann"), (2, "Robert"), (3, "Cy"), (None, "Di")]
    assert not any("played_on" in query["sql"] for query in captured)


@pytest.mark.parametrize("drops", ["2026-01-01", [["soon", 0]], [["2026-01-01"]], [["2026-01-01", 10**400]]])
def test_damaged_drops_are_refused(drops):
    with pytest.raises(ValidationError):
        validate_drops(drops)
