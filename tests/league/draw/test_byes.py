"""Who gets a bye, and when it scores."""

from collections import Counter

import pytest
from django.urls import reverse

from league import events, leagues, members, playoffs
from league.draw import entries, manual_pairings, pairs, partnerships, rounds
from league.models import Event
from league.results import writes
from league.standings import tables
from tests.league.factories import points as scored
from tests.league.nights import NAMES, named, night, play_out, points, seating, table_of, win
from tests.league.stages import through_a_sheet
from tests.sheets.exporting import round_trip
from tests.sheets.importing import FINALS, take


def play_all(event):
    while not rounds.why_no_more(event):
        play_out(rounds.open_next_round(event))


@pytest.fixture
def round(league):
    """Ann v Cy and Bob v Di have not begun, and Ed has the bye."""
    return rounds.open_next_round(night(league, 5))


def test_a_bye_scores_once_a_match_of_its_round_has_a_result(round):
    writes.record_hand(table_of(round, "Ann"), scored(0, 20), by=None)
    assert points(round.event)["Ed"] == 0
    win(table_of(round, "Bob"), "Bob")
    assert points(round.event)["Ed"] == 2


def test_a_bye_earns_nothing_in_an_event_that_finishes_before_its_round_begins(round):
    events.finish_event(round.event)
    assert not list(tables.season_table(round.event.season))


def test_a_bye_waits_for_its_own_section(league):
    round = rounds.open_next_round(event := night(league, 5, sections=2))
    assert seating(round) == [("Ann", "Di"), ("Bob", "Cy"), ("Ed",)]
    win(table_of(round, "Bob"), "Bob")
    assert points(event)["Ed"] == 0
    win(table_of(round, "Ann"), "Ann")
    assert points(event)["Ed"] == 2


@pytest.mark.parametrize("format", ["swiss", "knockout"])
def test_someone_who_leaves_before_any_result_loses_the_bye(league, format):
    round = rounds.open_next_round(night(league, 3, format))
    holder = round.fixtures.get(away=None).home
    entries.withdraw(round.event, holder)
    play_out(round)
    assert holder.name not in [row.player.name for row in tables.season_table(round.event.season)]


def test_someone_who_leaves_after_a_result_keeps_the_bye(league, round):
    win(table_of(round, "Ann"), "Ann")
    entries.withdraw(round.event, named(league, "Ed"))
    assert points(play_out(round).event)["Ed"] == 2


def test_someone_who_is_back_before_any_result_has_the_bye_again(league, round):
    entries.withdraw(round.event, named(league, "Ed"))
    entries.enter(round.event, named(league, "Ed"))
    assert points(play_out(round).event)["Ed"] == 2


def test_someone_who_is_back_after_the_round_has_nothing_for_it(league, round):
    entries.withdraw(round.event, named(league, "Ed"))
    play_out(round)
    entries.enter(round.event, named(league, "Ed"))
    assert points(round.event)["Ed"] == 0


def test_a_leaver_who_is_swapped_for_the_bye_earns_nothing(league, round):
    entries.withdraw(round.event, named(league, "Ann"))
    manual_pairings.swap(round, named(league, "Ann"), named(league, "Ed"))
    assert "Ann" not in points(play_out(round).event)


def test_a_lapsed_bye_is_not_shown_as_a_bye(league, round, client, organiser):
    entries.withdraw(round.event, named(league, "Ed"))
    client.force_login(organiser)
    assert "Ed left, so has no bye" in client.get(reverse("desk:event", args=[round.event_id])).text
    assert client.get(f"/api/v1/rounds/{round.pk}/").json()["byes"] == []


def test_a_lapsed_bye_travels_by_sheet_and_by_league_file(league, round):
    entries.withdraw(round.event, named(league, "Ed"))
    events.finish_event(play_out(round).event)
    assert points(through_a_sheet(round.event)) == points(round.event)
    assert points(Event.objects.get(season__league=round_trip(league)[0])) == points(round.event)


def test_an_imported_bye_with_no_round_scores_while_a_match_of_its_event_counts(league):
    take(league, f"{FINALS}|Una,Vic,104,7|Wyn,Bye,,")
    event = Event.objects.get()
    assert points(event)["Wyn"] == 2
    writes.void(event.fixtures.get(away__isnull=False), by=None)
    assert points(event)["Wyn"] == 0


@pytest.mark.parametrize("format", ["round_robin", "double_round_robin"])
def test_a_round_robin_with_a_late_entrant_is_ranked_by_results_alone(league, format):
    play_out(rounds.open_next_round(event := night(league, 5, format)))
    entries.enter(event, named(league, "Flo"))
    play_all(event)
    assert all(row.points == 2 * row.record.won for row in tables.event_table(event))


def test_an_organiser_can_give_points_for_sitting_out_of_a_round_robin(league):
    play_all(event := night(league, 3, "round_robin", bye_points=1))
    assert points(event) == {"Ann": 5, "Bob": 3, "Cy": 1}


def test_a_byes_usual_worth_follows_the_format(league):
    events.change_event(event := night(league, 3), format="round_robin")
    assert event.bye_points == 0
    events.change_event(event, format="swiss")
    assert event.bye_points == 2


def test_a_round_robin_does_not_follow_the_leagues_points_for_a_bye(league):
    leagues.change_league(league, bye_points=0)
    swiss, round_robin = night(league, 3), night(league, 3, "round_robin")
    leagues.change_league(league, bye_points=3)
    assert dict(Event.objects.values_list("pk", "bye_points")) == {swiss.pk: 3, round_robin.pk: 0}


def submit(client, address, **changes):
    """Send a page's form as it is shown, but for these changes."""
    shown = client.get(address).context
    form = shown["adminform"].form if "adminform" in shown else shown["form"]
    values = {field.name: field.value() for field in form if field.name != "tiebreaks"} | changes
    sent = {name: value for name, value in values.items() if value is not None and value is not False}
    assert client.post(address, sent).status_code == 302


@pytest.mark.parametrize(
    ("changes", "worth"),
    [({"format": "swiss"}, 2), ({"format": "round_robin"}, 0), ({"format": "round_robin", "bye_points": 2}, 2)],
)
@pytest.mark.parametrize("page", ["new_event", "event_settings"])
def test_the_desks_forms_give_a_bye_its_usual_worth_unless_one_is_typed(admin_client, league, page, changes, worth):
    key = league.slug if page == "new_event" else night(league, 3).pk
    submit(admin_client, reverse(f"desk:{page}", args=[key], query={"format": changes["format"]}), **changes)
    assert Event.objects.get().bye_points == worth


def test_a_swiss_that_the_admin_makes_a_round_robin_gives_nothing_for_a_bye(admin_client, league):
    submit(admin_client, reverse("admin:league_event_change", args=[night(league, 3).pk]), format="round_robin")
    assert Event.objects.get().bye_points == 0


def test_sitting_out_of_a_round_robin_does_not_lower_a_seed_in_the_playoff(league):
    event = night(league, 5, "round_robin", sections=2, qualifiers=1)
    while not rounds.why_no_more(event):
        for fixture in rounds.open_next_round(event).fixtures.in_play():
            first = min(player.name for player in fixture.players)
            totals = (100, 0 if first == "Ann" else 90)
            writes.record_totals(fixture, totals if fixture.home.name == first else totals[::-1], by=None)
    assert playoffs.create_planned(event, "Final").entries.get(seed=1).player.name == "Ann"


def drawn_night(league, size, format="swiss"):
    members.add_players(league, [*NAMES, "Jo", "Kit"][:size])
    event = events.create_event(league, "Night", format=format, partners="drawn")
    entries.change_field(event, arriving=list(league.players.all()))
    return event


def draw_again(event):
    for pair in pairs.present(event):
        partnerships.part(event, pair)
    partnerships.draw(event)
    return rounds.open_next_round(event)


@pytest.mark.parametrize(
    ("size", "format"), [(5, "swiss"), (6, "swiss"), (7, "swiss"), (10, "swiss"), (11, "swiss"), (10, "round_robin")]
)
def test_with_new_partners_each_round_everyone_takes_a_turn_to_sit_out(league, size, format):
    event = drawn_night(league, size, format)
    played = Counter(dict.fromkeys(league.players.values_list("pk", flat=True), 0))
    for _ in range(5):
        for fixture in play_out(draw_again(event)).fixtures.exclude(away=None):
            played.update(fixture.people_ids)
        assert max(played.values()) - min(played.values()) <= 1


def test_a_latecomer_is_not_left_out_while_others_have_played_every_round(league):
    event = drawn_night(league, 5)
    entries.withdraw(event, ed := named(league, "Ed"))
    play_out(draw_again(event))
    entries.enter(event, ed)
    for _ in range(4):
        assert play_out(draw_again(event)).fixtures.with_partner(ed).exists()


def test_partners_who_part_but_stay_keep_their_bye(league):
    round = draw_again(event := drawn_night(league, 6))
    partnerships.part(event, resting := round.fixtures.get(away=None).home)
    assert [points(play_out(round).event)[person.name] for person in resting.partners] == [2, 2]


def test_a_pairs_bye_lapses_when_one_of_them_leaves(league):
    round = draw_again(event := drawn_night(league, 6))
    partnerships.part(event, resting := round.fixtures.get(away=None).home)
    entries.withdraw(event, resting.partner_0)
    assert resting.partner_0.name not in points(play_out(round).event)


def test_partners_with_a_bye_who_are_seated_with_latecomers_do_not_score_twice(league):
    round = draw_again(event := drawn_night(league, 6))
    partnerships.part(event, resting := round.fixtures.get(away=None).home)
    late = members.add_players(league, ["Yan", "Zed"])
    manual_pairings.pair(round, *(partnerships.join(event, *two) for two in zip(resting.partners, late, strict=True)))
    assert not any(row.record.byes for row in tables.event_table(play_out(round).event))
