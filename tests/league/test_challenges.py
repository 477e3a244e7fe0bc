"""Finding an opponent: through members' pages, the API and the admin."""

from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from backups import league_files
from games.models import Match
from league import challenges, events, links, members, merges
from league.draw import manual_pairings, rounds
from league.models import Availability, Challenge, Fixture, Notice
from league.results import writes
from tests.league.factories import knock, make_event, make_players, play
from tests.league.nights import night, table_of
from tests.support.timers import fire_timers


class Phone(Client):
    def __init__(self, player):
        super().__init__()
        self.address = f"/players/{player.pk}/next/"
        self.get(links.link_of(player).get_absolute_url())

    def page(self):
        return self.get(self.address).text

    def tap(self, do, **rows):
        return self.post(self.address, {"do": do} | {name: row.pk for name, row in rows.items()}, follow=True)

    def api(self, method, path, **body):
        return getattr(self, method)(f"/api/v1/{path}", body or "", content_type="application/json")


@pytest.fixture
def phones(players):
    return [Phone(player) for player in players[:3]]


@pytest.fixture
def offer(event, players):
    """Ann has challenged Bob."""
    return challenges.challenge(event, *players[:2])


def told(player):
    return list(Notice.objects.filter(player=player, kind="challenge").values_list("subject", flat=True))


def state():
    return Challenge.objects.get().state


def test_a_challenge_makes_no_match_and_reaches_the_opponent(phones, event, players):
    assert "You have challenged Bob" in phones[0].tap("challenge", event=event, opponent=players[1]).text
    assert not Fixture.objects.exists()
    assert "<title>Ann challenges you" in phones[1].page()
    assert told(players[1]) == ["Ann challenges you in Club night"]


def test_accepting_makes_the_match(phones, offer, players):
    assert "You play Ann" in phones[1].tap("accept", challenge=offer).text
    assert Challenge.objects.get().match == Fixture.objects.get().match
    assert told(players[0]) == ["Bob has accepted your challenge in Club night"]


@pytest.mark.parametrize(("who", "do", "after"), [(1, "decline", "declined"), (0, "withdraw", "withdrawn")])
def test_a_challenge_that_is_called_off_cannot_be_accepted(phones, offer, players, who, do, after):
    phones[who].tap(do, challenge=offer)
    assert after in told(players[1 - who])[0]
    assert f"has been {after}." in phones[1].tap("accept", challenge=offer).text
    assert not Fixture.objects.exists()


@pytest.mark.parametrize(("who", "do"), [(0, "accept"), (0, "decline"), (1, "withdraw"), (2, "accept")])
def test_nobody_answers_for_another(phones, offer, who, do):
    phones[who].tap(do, challenge=offer)
    assert phones[who].api("post", f"challenges/{offer.pk}/{do}/").status_code in (401, 403, 404)
    assert state() == "open"


def test_asking_twice_makes_one_challenge(offer, event, players):
    assert challenges.challenge(event, *players[:2]) == offer
    assert len(told(players[1])) == 1


def test_two_who_challenge_each_other_have_a_match(offer, event, players):
    assert challenges.challenge(event, players[1], players[0]).state == "accepted"
    assert Fixture.objects.count() == 1


@pytest.mark.parametrize(("format", "days"), [("open", 1), ("challenge_ladder", 7)])
def test_a_timer_lapses_a_challenge(league, players, later, format, days):
    challenges.challenge(make_event(league, format=format), *players[:2])
    later(days=days, minutes=-1)
    fire_timers()
    assert state() == "open"
    later(minutes=2)
    fire_timers()
    assert state() == "lapsed"
    assert told(players[0]) == ["Your challenge to Bob in Club night has lapsed"]


def test_a_challenge_is_not_accepted_late_while_the_timers_are_behind(phones, offer, later):
    later(days=2)
    assert "has lapsed" in phones[1].tap("accept", challenge=offer).text
    assert not Fixture.objects.exists()


@pytest.mark.parametrize("cause", ["finishes", "leaves"])
def test_a_challenge_lapses_when_it_cannot_be_played(offer, event, players, cause):
    events.finish_event(event) if cause == "finishes" else members.change_player(players[1], active=False)
    fire_timers()
    assert state() == "lapsed"


def test_a_ladders_limit_applies_to_making_a_challenge(league, players):
    play(ladder := make_event(league, format="challenge_ladder", rematch_days=7), *players[:2])
    with pytest.raises(ValidationError, match="can meet again"):
        challenges.challenge(ladder, *players[:2])


def test_a_ladders_limit_applies_to_accepting_one(league, players):
    play(ladder := make_event(league, format="challenge_ladder"), *players[:2])
    offer = challenges.challenge(ladder, *players[:2])
    events.change_event(ladder, rematch_days=7)
    with pytest.raises(ValidationError, match="can meet again"):
        challenges.accept(offer)
    assert state() == "open"


@pytest.mark.parametrize("fields", [{"format": "swiss"}, {"state": "upcoming"}, {"state": "finished"}])
def test_only_open_play_that_is_under_way_takes_challenges(league, players, fields):
    with pytest.raises(ValidationError):
        challenges.challenge(make_event(league, **fields), *players[:2])


def test_a_player_has_only_so_many_challenges_waiting(league, event, players):
    for other in make_players(league, *"ABCDEFGHIJ"):
        challenges.challenge(event, players[0], other)
    with pytest.raises(ValidationError, match="Withdraw one first"):
        challenges.challenge(event, *players[:2])


def test_two_at_one_table_begin_at_once_which_answers_their_challenge(phones, offer, event, players):
    assert "Against Bob" in phones[0].tap("begin", event=event, opponent=players[1]).text
    assert state() == "accepted"


def test_an_unscored_match_is_taken_back_and_the_opponent_told(phones, fixture, players):
    assert 'value="take_back"' in phones[1].get(f"/matches/{fixture.match_id}/pad/").text
    assert "has been taken back" in phones[1].tap("take_back", fixture=fixture).text
    assert not Match.objects.exists()
    assert told(players[0]) == ["Your match against Bob in Club night has been taken back"]
    assert fixture.event.entries.count() == 4


def test_a_wrong_tap_leaves_nobody_in_the_standings(league, players):
    ladder = make_event(league, players[:1], format="challenge_ladder")
    challenges.take_back(manual_pairings.start_match(ladder, *players[:2]))
    assert [entry.player for entry in ladder.entries.all()] == players[:1]


def test_a_scored_match_stays(phones, fixture):
    writes.record_hand(fixture, knock(0, 4, 20), by=None)
    assert "Ask the organiser to void it" in phones[1].tap("take_back", fixture=fixture).text
    assert Fixture.objects.exists()


def test_a_match_that_has_been_dealt_online_stays(phones, fixture):
    Match.objects.update(refereed=True)
    assert "have been dealt" in phones[1].tap("take_back", fixture=fixture).text


def test_a_rounds_pairing_stays(league, phones):
    table = table_of(rounds.open_next_round(night(league, 4)), "Ann")
    assert "only they can change that" in phones[0].tap("take_back", fixture=table).text


def test_nobody_takes_back_the_match_of_others(phones, fixture):
    phones[2].tap("take_back", fixture=fixture)
    assert phones[2].api("delete", f"matches/{fixture.match_id}/").status_code in (401, 403)
    assert Fixture.objects.exists()


def test_a_member_is_shown_as_free_for_an_hour(phones, event, later):
    phones[0].tap("free")
    later(minutes=59)
    assert "Ann is free to play" in phones[1].page()
    later(minutes=2)
    assert "Ann is free to play" not in phones[1].page()


def test_finding_a_match_ends_being_free(phones, offer):
    phones[0].tap("free")
    challenges.accept(offer)
    assert not Availability.objects.exists()


def test_the_api_makes_lists_and_answers_challenges(phones, event, players):
    body = {"event": event.pk, "challenger": players[0].pk, "opponent": players[1].pk}
    assert phones[1].api("post", "challenges/", **body).status_code in (401, 403)
    assert [phones[0].api("post", "challenges/", **body).status_code for _ in range(2)] == [201, 200]
    assert phones[2].get("/api/v1/challenges/").json()["results"] == []
    [listed] = phones[1].get("/api/v1/challenges/", {"player": players[1].pk, "state": "open"}).json()["results"]
    accepted = phones[1].api("post", f"challenges/{listed['id']}/accept/").json()
    assert accepted["state"] == "accepted"
    assert phones[0].api("delete", f"matches/{accepted['match']}/").status_code == 204
    assert not Fixture.objects.exists()


def test_the_api_shows_only_members_who_is_free(phones, players, client):
    free = phones[0].api("post", "free-players/", player=players[0].pk).json()
    assert phones[1].get("/api/v1/free-players/").json()["results"] == [free]
    assert client.get("/api/v1/free-players/").json()["results"] == []
    assert phones[0].api("delete", f"free-players/{free['id']}/").status_code == 204


def test_the_admin_makes_and_accepts_a_challenge(admin_client, event, players):
    form = {"event": event.pk, "challenger": players[0].pk, "opponent": players[1].pk}
    admin_client.post("/admin/league/challenge/add/", form)
    admin_client.post("/admin/league/challenge/", {"action": "accept", "_selected_action": Challenge.objects.get().pk})
    assert Fixture.objects.get().players == tuple(players[:2])


def test_a_merge_keeps_one_challenge_to_each_opponent(offer, event, players):
    ann, bob, cy, di = players
    for other in (ann, bob, di):
        challenges.challenge(event, cy, other)
    merges.merge_players(ann, cy)
    assert [(each.challenger, each.opponent) for each in Challenge.objects.all()] == [(ann, bob), (ann, di)]


def test_a_league_file_carries_challenges(offer, league):
    league_files.export_league(league, file := BytesIO())
    copy = league_files.load_league(file)
    assert str(Challenge.objects.pending().get(event__season__league=copy)) == "Ann's challenge to Bob"
