import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from league import events, leagues
from league.draw import rounds
from league.results import writes
from tests.bots.leagues import bot_league
from tests.league.factories import points
from tests.league.nights import night
from tests.league.stages import through_a_sheet


def targets(event):
    return [fixture.match.rules.target for fixture in event.fixtures.order_by("table")]


def test_a_final_is_played_to_200_from_the_api(client, league, organiser):
    event = night(league, 2, "knockout")
    client.force_login(organiser)
    body = {"preset": "modern", "house_rules": {"Target": "200"}}
    answer = client.patch(f"/api/v1/events/{event.pk}/", body, content_type="application/json").json()
    assert (answer["house_rules"], answer["rules"]["game_bonus"]) == ({"target": 200}, 100)

    final = rounds.open_next_round(event).fixtures.get()
    writes.record_hand(final, points(0, 120), by=None)
    assert not final.match.over
    assert "To 200" in client.get(reverse("desk:print", args=[event.pk, "scorecards"])).text
    assert "<strong>The first to reach 200" in client.get(reverse("league:event_rules", args=[event.pk])).text
    writes.record_hand(final, points(0, 80), by=None)
    assert final.match.over


def test_new_rules_at_the_desk_reach_only_the_matches_that_have_not_begun(client, league, organiser):
    event = night(league, 4)
    writes.record_hand(rounds.open_next_round(event).fixtures.get(table=1), points(0, 5), by=None)
    client.force_login(organiser)
    client.post(reverse("desk:event_rules", args=[event.pk]), {"preset": "", "target": 150})
    assert targets(event) == [100, 150]


def test_an_event_follows_the_league_in_all_that_it_does_not_name(league):
    event = night(league, 2, house_rules={"target": 100})
    final = rounds.open_next_round(event).fixtures.get()
    leagues.change_league(league, house_rules={"target": 50, "gin_bonus": 30})
    assert (final.match.rules.target, final.match.rules.gin_bonus) == (100, 30)


@pytest.mark.parametrize("rules", [{"target": 0}, {"nonsense": 1}, [200]])
def test_bad_rules_are_refused(league, rules):
    with pytest.raises(ValidationError, match=r"target|setting"):
        events.create_event(league, "Final", house_rules=rules)


def test_own_rules_come_through_a_sheet(league):
    event = night(league, 2, house_rules={"target": 200})
    rounds.open_next_round(event)
    copy = through_a_sheet(event)
    assert (copy.rules.target, targets(copy)) == (200, [200])


@pytest.mark.django_db
def test_own_rules_are_no_way_round_what_bots_can_play():
    with pytest.raises(ValidationError, match="UPCARD_MAX_TARGET"):
        events.create_event(bot_league(), "Final", house_rules={"target": 900})
    with pytest.raises(ValidationError, match="EAAI entries"):
        events.create_event(bot_league(preset="eaai"), "Final", house_rules={"target": 200})
    events.create_event(league := bot_league(), "Final", house_rules={"target": 200})
    with pytest.raises(ValidationError, match="EAAI entries"):
        leagues.change_league(league, preset="eaai")


def test_a_match_voided_before_it_began_is_resumed_under_the_events_new_rules(league):
    event = night(league, 2)
    fixture = rounds.open_next_round(event).fixtures.get()
    writes.void(fixture, by=None)
    events.change_event(event, house_rules={"target": 50})
    writes.resume(fixture, by=None)
    assert targets(event) == [50]
