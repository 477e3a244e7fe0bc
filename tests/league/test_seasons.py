from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from league import events, leagues, members, merges, repeats, seasons
from league.draw import manual_pairings, rounds
from league.models import Entry, Event, Round, Season
from league.results import corrections, endings, writes
from league.standings import tables
from tests.league.confirming import go_on
from tests.league.factories import make_event, play, points
from tests.league.nights import named, night, play_out, table_of, win


def ranking(season):
    season.refresh_from_db()
    return [(row.player.name, row.rank, row.points) for row in tables.season_table(season)]


@pytest.fixture
def past(league):
    """A closed season that the guest Zed won, with Ann above Bob on a tiebreak."""
    ann, bob, cy = members.add_players(league, ["Ann", "Bob", "Cy"])
    zed, event = members.add_player(league, "Zed", guest=True), make_event(league, format="swiss")
    for winner, totals in [(zed, (100, 0)), (zed, (100, 0)), (ann, (110, 100)), (bob, (150, 145))]:
        play(event, winner, cy, totals)
    leagues.roll_over(league, "Next")
    return Event.objects.get(pk=event.pk)


TABLE = [("Ann", 1, 2), ("Bob", 2, 2), ("Cy", 3, 0), ("Zed", None, 4)]


def test_a_closed_season_keeps_its_tiebreaks_and_guests(league, past):
    leagues.change_league(league, tiebreaks=["points_for"], win_points=3)
    members.change_player(named(league, "Zed"), guest=False)
    members.change_player(named(league, "Ann"), guest=True)
    assert ranking(past.season) == TABLE


def test_a_guest_who_is_merged_into_a_new_member_was_still_a_guest(league, past):
    merges.merge_players(members.add_player(league, "Zedekiah"), named(league, "Zed"))
    assert ranking(past.season)[-1] == ("Zedekiah", None, 4)


@pytest.mark.parametrize(
    "change",
    [
        lambda event: leagues.change_season(event.season, method="average"),
        lambda event: events.change_event(event, counts_for_season=False),
        lambda event: events.change_event(event, hidden=True),
        lambda event: events.change_event(event, win_points=5),
        lambda event: events.change_event(event, tiebreaks=[]),
        lambda event: events.reopen_event(event),
        lambda event: events.create_event(event.league, "Late", season=event.season),
        lambda event: manual_pairings.add_match(event, *event.league.players.all()[:2]),
    ],
)
def test_nothing_but_a_correction_changes_a_closed_season(past, change):
    with pytest.raises(ValidationError, match=r"is (closed|finished)"):
        change(past)
    assert ranking(past.season) == TABLE


def test_a_correction_changes_a_closed_season(league, past):
    fixture = past.fixtures.involving(named(league, "Ann")).get()
    corrections.apply(fixture, lambda: win(fixture, "Cy", game=1))
    assert ranking(past.season)[2] == ("Ann", 3, 0)


def test_a_past_season_does_not_become_current_until_it_is_made_so(league, past):
    older = seasons.add_past(league, "1999")
    assert events.create_event(league, "Tonight").season.name == "Next"
    seasons.make_current(older)
    assert list(league.seasons.filter(closed=False)) == [league.current_season()] == [older]


def test_starting_a_season_says_what_it_will_end_and_asks(league, organiser, client):
    event = night(league, 4, "round_robin")
    fixture = table_of(rounds.open_next_round(event), "Ann")
    writes.record_hand(fixture, points(0, 30), by=None)
    client.force_login(organiser)
    address = reverse("desk:roll_over", args=[league.slug])
    said = "Night: it finishes, 2 scheduled rounds are deleted, 2 unfinished matches become void."
    page = client.post(address, {"name": "Next"})
    assert said in page.text
    assert (league.seasons.count(), event.rounds.count()) == (1, 3)

    go_on(page)
    assert league.current_season().name == "Next"
    with pytest.raises(ValidationError, match="has ended"):
        writes.record_hand(fixture, points(0, 80), by=None)
    writes.resume(fixture, by=None)
    assert fixture.match.points == (30, 0)


def test_the_admin_adds_no_season_over_a_running_event(league, admin_client):
    rounds.schedule(night(league, 4, "round_robin"))
    sent = {"league": league.pk, "name": "Next", "method": "all", "best_events": 8, "minimum_matches": 10}
    sent |= {"divisions": 1, "promoted": 2}
    assert "3 scheduled rounds are deleted" in admin_client.post(reverse("admin:league_season_add"), sent).text
    assert (league.seasons.count(), Round.objects.count()) == (1, 3)


def test_deleting_an_event_says_what_will_go_and_asks(league, organiser, client):
    event = night(league, 4)
    client.force_login(organiser)
    client.post(reverse("desk:event", args=[event.pk]), {"action": "delete"})
    address = reverse("desk:delete_event", args=[event.pk])
    page = client.get(address)
    assert "4 entries" in page.text
    go_on(page)
    assert not Event.objects.exists()


def test_matches_are_dated_by_their_night(league):
    event = night(league, 4, date=date(2020, 3, 3))
    first = play_out(rounds.open_next_round(event))
    assert set(event.fixtures.values_list("match__played_on", flat=True)) == {date(2020, 3, 3)}
    events.change_event(event, date=date(2020, 3, 10))
    assert set(event.fixtures.values_list("match__played_on", flat=True)) == {date(2020, 3, 10)}

    today = timezone.localdate()
    Round.objects.filter(pk=first.pk).update(opened_on=today - timedelta(days=7))
    week_later = play_out(rounds.open_next_round(event))
    assert set(week_later.fixtures.values_list("match__played_on", flat=True)) == {today}


def test_the_first_releases_seasons_are_closed_with_their_copies_and_its_empty_byes_go(league, past):
    event = night(league, 3)
    rounds.open_next_round(event)
    endings.call_time(event)
    event.entries.filter(player__name="Cy").update(byes=1)
    Season.objects.update(closed=False, tiebreaks=[])
    Entry.objects.update(guest=None)

    for operation in import_module("league.migrations.0004_close_past_seasons").Migration.operations:
        operation.code(apps, None)
    leagues.change_league(league, tiebreaks=["points_for"])
    members.change_player(named(league, "Zed"), guest=False)
    assert ranking(Season.objects.get(pk=past.season_id)) == TABLE
    assert (league.current_season().name, event.entries.filter(byes__gt=0).count()) == ("Next", 0)


def test_closing_a_season_gives_the_dates_of_the_events_that_it_cancels(league):
    repeats.repeat_weekly(events.create_event(league, "Night", date=date(2031, 3, 4)), date(2031, 3, 25))
    events.create_event(league, "Cup", date=date(2031, 4, 5))
    assert seasons.closing_effects(league.current_season()) == [
        "Night, each of 4 from 4 March 2031 to 25 March 2031: it is cancelled.",
        "Cup, on 5 April 2031: it is cancelled.",
    ]
