"""The winners of events and seasons, their prizes, and how they are told."""

from datetime import timedelta

import pytest
from django.utils import timezone

from games.models import Match
from jobs.models import Timer
from league import divisions, events, leagues, playoffs
from league.draw import rounds
from league.models import Notice
from league.results import endings, writes
from league.standings import honours, prizes
from tests.league.factories import make_event, make_fixture, play
from tests.support.timers import fire_timers


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("$50, $30,$20", ["$50", "$30", "$20"]),
        ("50,30,20", ["50", "30", "20"]),
        ("200,100,50", ["200", "100", "50"]),
        ("$1,000, $500", ["$1,000", "$500"]),
        ("12,50 €; 5 €", ["12,50 €", "5 €"]),
        ("50/30/20", ["50", "30", "20"]),
        ("1st: A cup, engraved\r\n\r\n2. £5\r\n3rd place - 2 bottles", ["A cup, engraved", "£5", "2 bottles"]),
        ("", []),
    ],
)
def test_prizes_are_read_as_people_write_them(written, read):
    assert prizes.by_place(written) == read


@pytest.mark.parametrize(("fee", "read"), [("$5", ["$14", "$6"]), ("a cake", ["70%", "30%"])])
def test_a_percentage_is_of_the_fees(fee, read):
    assert prizes.by_place("70%, 30%", fee, 4) == read


@pytest.mark.parametrize(
    ("offered", "place", "players", "share"),
    [
        (["$50", "$30", "$20"], 1, 2, "$40"),
        (["$50", "$30", "$20"], 1, 3, "$33.33"),
        (["$50", "$30", "$20"], 3, 2, "$10"),
        (["$50"], 2, 2, ""),
        (["$1,000", "1.500"], 1, 2, "$500 and 750"),
        (["12,50 €", "5 €"], 1, 2, "8,75 €"),
        (["$50 and the cup", "$30"], 1, 2, "$40 and a share of the cup"),
        (["1 bottle"], 1, 2, "a share of 1 bottle"),
    ],
)
def test_tied_players_split_the_prizes_of_the_places_that_they_fill(offered, place, players, share):
    assert prizes.share_of(offered, place, players) == share


@pytest.fixture
def night(event, players):
    """Ann beat Bob, and Cy beat Di by less."""
    ann, bob, cy, di = players
    events.change_event(event, prizes="$50, $30, $20")
    play(event, ann, bob, (100, 10))
    play(event, cy, di, (100, 50))
    return event


def page(client, row):
    return client.get(row.get_absolute_url()).text


def test_an_event_has_no_winner_until_it_has_finished(night, client):
    assert "</strong> wins" not in page(client, night)
    assert client.get(f"/api/v1/events/{night.pk}/result/").status_code == 409


def test_a_finished_event_names_its_winner_and_prizes(night, client):
    events.finish_event(night)
    shown = page(client, night)
    assert "<strong>Ann</strong> wins Club night." in shown
    assert "Di</a></th><td>$20</td>" in shown


def test_a_shared_link_names_the_winner(night, client):
    events.finish_event(night)
    assert '<meta property="og:description" content="Ann wins Club night.">' in page(client, night)


def test_the_results_can_be_copied_as_text(night, client):
    events.finish_event(night)
    lines = honours.of_event(night).as_text().splitlines()
    assert lines[1:] == [
        "Ann wins Club night.",
        "",
        "1. Ann, 2 points ($50)",
        "2. Cy, 2 points ($30)",
        "3. Di, 0 points ($20)",
        "4. Bob, 0 points",
    ]
    assert "4. Bob, 0 points\n\nhttp://testserver/events/" in page(client, night)


def test_players_who_are_level_share_first_place(night, client, players):
    events.change_event(night, tiebreaks=[])
    events.finish_event(night)
    result = client.get(f"/api/v1/events/{night.pk}/result/").json()
    assert result["winners"] == [players[0].pk, players[2].pk]
    assert [each["prize"] for each in result["prizes"]] == ["$40", "$40", "$10", "$10"]
    assert "<strong>Ann and Cy</strong> share first place in" in page(client, night)


def test_a_correction_changes_the_winner(night, client):
    events.finish_event(night)
    page(client, night)
    writes.void(night.fixtures.earliest("pk"), by=None)
    assert "<strong>Cy</strong> wins" in page(client, night)


def test_an_event_in_which_nothing_was_played_has_no_winner(event):
    events.finish_event(event)
    assert honours.of_event(event) is None
    assert not Notice.objects.exists()


def play_out(event):
    """The first seed of each table wins."""
    while not rounds.why_no_more(event):
        for fixture in rounds.open_next_round(event).fixtures.exclude(match=None):
            writes.record_totals(fixture, (100, 50), by=None)
    events.finish_event(event)


def test_a_knockouts_semi_finalists_split_third_prize(league, players, client):
    cup = make_event(league, players, "Cup", "knockout", prizes="$50, $30, $20")
    play_out(cup)
    assert [each.prize for each in honours.of_event(cup).finishers] == ["$50", "$30", "$10", "$10"]
    assert page(client, cup).count("</strong> wins Cup.") == 1


def test_each_section_has_a_winner(league, players):
    event = make_event(league, players, format="round_robin", sections=2, prizes="$10")
    play_out(event)
    assert [each.title for each in honours.of_event(event).winners] == event.section_names
    assert [each.prize for each in honours.of_event(event).prizewinners] == ["$10", "$10"]


def test_each_player_is_told_their_place_once(night, players):
    events.finish_event(night)
    events.reopen_event(night)
    events.finish_event(night)
    assert players[2].notices.get().text.startswith("You finished 2nd of 4, and win $30.")


def test_the_results_wait_for_a_match_that_is_kept_open(night, players, client):
    last = make_fixture(night, players[2], players[0])
    events.finish_event(night)
    assert not Notice.objects.exists()
    assert "The winner is named when" in page(client, night)
    writes.record_totals(last, (100, 0), by=None)
    Timer.objects.filter(kind="results").update(due_at=timezone.now())
    fire_timers()
    assert players[2].notices.get().text.startswith("You finished 1st")


def test_the_results_follow_the_ending_of_open_matches(night, players):
    make_fixture(night, players[2], players[0])
    events.finish_event(night, unfinished=endings.Unfinished.VOID)
    assert Notice.objects.count() == 4


def test_an_old_event_is_finished_without_a_word(night):
    long_ago = timezone.localdate() - timedelta(days=60)
    events.change_event(night, date=long_ago)
    Match.objects.update(played_on=long_ago)
    events.finish_event(night)
    assert not Notice.objects.exists()


def test_only_a_closed_season_names_its_champion(night, league, client):
    assert "champion" not in page(client, night.season)
    leagues.roll_over(league, name="2027")
    assert "<strong>Ann</strong> is the champion." in page(client, night.season)


def test_a_play_off_decides_the_title(night, league, players, client):
    final = playoffs.create_playoff(night.season, 2, "Final")
    fixture = rounds.open_next_round(final).fixtures.get()
    writes.record_totals(fixture, (100, 0) if fixture.home == players[2] else (0, 100), by=None)
    leagues.roll_over(league, name="2027")
    shown = page(client, night.season)
    assert "<strong>Cy</strong> is the champion, as the winner of" in shown
    assert "Ann wins the table." in shown


def test_a_closed_season_marks_who_went_up_and_down(night, league, players, client):
    ann, bob, cy, _ = players
    leagues.change_season(night.season, divisions=2, promoted=1)
    divisions.place(night.season, {ann: 1, bob: 1})
    leagues.roll_over(league, name="2027")
    shown = page(client, night.season)
    assert 'Cy</a> <span class="tag good">▲ promoted' in shown
    assert 'Bob</a> <span class="tag warn">▼ relegated' in shown
    result = client.get(f"/api/v1/seasons/{night.season_id}/result/").json()
    assert result == {"champions": [ann.pk], "playoff": None, "promoted": [cy.pk], "relegated": [bob.pk]}
