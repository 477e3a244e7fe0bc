"""Signing up, the waiting list and checking in, on the pages and in the API."""

import io
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from backups import league_files
from league import events, leagues, links, members, merges, signups
from league.draw import entries, rounds
from league.models import Event, Notice, Payment, Player
from tests.league.factories import make_league, make_players


def starting_in(league, **delay):
    return events.create_event(league, "Night", starts_at=timezone.now() + timedelta(**delay), capacity=2, fee="$5")


@pytest.fixture
def night(league, players):
    return starting_in(league, weeks=3)


@pytest.fixture
def full(night, players):
    """Ann and Bob have the places, and Cy and then Di wait."""
    for player in players:
        signups.sign_up(night, player)
    return night


@pytest.fixture
def desk(client, organiser):
    client.force_login(organiser)
    return lambda event, **form: client.post(f"/events/{event.pk}/desk/", form, follow=True).text


def phone_of(player):
    phone = Client()
    phone.get(f"/p/{links.link_of(player).code}/")
    return phone


def answer(event, player, word, **more):
    form = {"player": player.pk, "answer": word, **more}
    return phone_of(player).post(reverse("league:reply", args=[event.pk]), form, follow=True)


def placed(event):
    return [signup.player.name for signup in event.signups.placed()]


def waiting(event):
    return [signup.player.name for signup in event.signups.waiting()]


def here(event):
    return sorted(event.entries.filter(withdrawn=False).values_list("player__name", flat=True))


def told_of_a_place():
    return list(Notice.objects.filter(kind="place").values_list("player__name", flat=True))


def test_a_member_signs_up_on_their_own_page(night, players):
    own_page = reverse("pad:next", args=[players[1].pk])
    assert "I'm coming" in phone_of(players[1]).get(own_page).text
    page = answer(night, players[1], "yes", next=own_page)
    assert page.wsgi_request.path == own_page
    assert "You have a place." in page.text
    assert here(night) == []


def test_past_the_cap_a_member_is_told_where_they_wait(full, players):
    assert "You are 2nd on the waiting list" in answer(full, players[3], "yes").text
    assert waiting(full) == ["Cy", "Di"]


def test_a_freed_place_goes_to_the_head_of_the_list_who_is_told(full, players):
    assert "you can't come" in answer(full, players[0], "no").text
    assert placed(full) == ["Bob", "Cy"]
    assert told_of_a_place() == ["Cy"]


def test_a_change_of_mind_joins_the_end_of_the_list(full, players):
    signups.decline(full, players[0])
    signups.sign_up(full, players[0])
    assert waiting(full) == ["Di", "Ann"]


@pytest.mark.parametrize(("capacity", "still_waiting"), [(1, ["Cy", "Di"]), (3, ["Di"]), (None, [])])
def test_a_new_capacity_promotes_and_takes_no_place_away(full, capacity, still_waiting):
    events.change_event(full, capacity=capacity)
    assert waiting(full) == still_waiting


@pytest.mark.parametrize("go", [lambda ann: members.change_player(ann, active=False), members.remove_player])
def test_someone_who_leaves_the_club_frees_their_place(full, players, go):
    go(players[0])
    assert placed(full) == ["Bob", "Cy"]


def test_a_merge_keeps_the_better_answer_and_the_payment(full, players):
    ann, _, cy, _ = players
    signups.mark_paid(full, paid=[ann])
    merges.merge_players(cy, ann)
    assert placed(full) == ["Cy", "Bob"]
    assert waiting(full) == ["Di"]
    assert Payment.objects.get().player == cy


def test_a_member_cannot_answer_for_another(night, players):
    phone_of(players[0]).post(reverse("league:reply", args=[night.pk]), {"player": players[1].pk, "answer": "yes"})
    assert placed(night) == []


def test_an_answer_leads_back_only_to_this_site(night, players):
    assert answer(night, players[0], "yes", next="//example.org/").wsgi_request.path == night.get_absolute_url()


def test_a_cancelled_event_takes_no_signup(night, players):
    events.move_event(night, "cancelled")
    with pytest.raises(ValidationError, match="is cancelled"):
        signups.sign_up(night, players[0])


def test_a_player_of_another_league_cannot_sign_up(night):
    with pytest.raises(ValidationError, match="not in Tuesday Club"):
        signups.sign_up(night, *make_players(make_league("Other"), "Zed"))


def test_a_league_file_keeps_the_list_in_order(full, players):
    signups.mark_paid(full, paid=players[:1])
    league_files.export_league(full.league, file := io.BytesIO())
    copy = Event.objects.get(season__league=league_files.load_league(file))
    assert waiting(copy) == ["Cy", "Di"]
    assert copy.payments.get().player.name == "Ann"
    assert copy.state == "upcoming"


def ask_address(event):
    return reverse("league:ask", args=[event.pk, signups.guests_key(event)])


def test_a_guest_asks_for_a_place_by_the_link_even_in_a_members_only_league(night, client):
    leagues.change_league(night.league, public=False)
    events.change_event(night, open_to_guests=True)
    page = client.post(ask_address(night), {"name": "Zoë <b>"}, follow=True)
    assert "You have a place." in page.text
    assert "Zoë &lt;b&gt;" in page.text
    assert Player.objects.get(name="Zoë <b>").guest


def test_a_public_event_offers_the_link_only_if_the_organiser_allows_it(night, client):
    assert ask_address(night) not in client.get(night.get_absolute_url()).text
    assert client.post(ask_address(night), {"name": "Zoë"}).status_code == 403
    events.change_event(night, open_to_guests=True)
    assert ask_address(night) in client.get(night.get_absolute_url()).text


def test_a_guessed_link_opens_nothing(night, client):
    events.change_event(night, open_to_guests=True)
    assert client.get(reverse("league:ask", args=[night.pk, "0" * 16])).status_code == 404


def test_a_guest_cannot_take_a_members_name(night, client):
    events.change_event(night, open_to_guests=True)
    assert "add an initial" in client.post(ask_address(night), {"name": "ann"}).text
    assert placed(night) == []


def test_a_member_checks_in_shortly_before_the_start(league, players):
    soon = starting_in(league, minutes=20)
    assert "You are checked in." in answer(soon, players[0], "here").text
    assert here(soon) == placed(soon) == ["Ann"]


def test_a_member_cannot_check_in_weeks_ahead(night, players):
    assert "only in the hour before" in answer(night, players[0], "here").text
    assert here(night) == []


def test_a_member_with_no_place_cannot_check_in(full, players):
    events.change_event(full, starts_at=timezone.now() + timedelta(minutes=20))
    assert "you have no place" in answer(full, players[2], "here").text
    assert here(full) == []


def test_saying_that_you_cannot_come_checks_you_out(league, players):
    signups.check_self_in(soon := starting_in(league, minutes=20), players[0])
    answer(soon, players[0], "no")
    assert here(soon) == []


def test_the_desk_checks_in_everyone_with_a_place_and_keeps_its_ticks(full, players, desk):
    desk(full, action="all_signed_up", here=[players[3].pk])
    assert here(full) == ["Ann", "Bob", "Di"]


def test_same_as_last_time_leaves_out_who_cannot_come(night, players, desk):
    last = events.create_event(night.league, "Last week", date=night.league.today() - timedelta(days=7))
    entries.change_field(last, arriving=players[:3])
    rounds.open_next_round(last)
    signups.decline(night, players[1])
    desk(night, action="as_last_time")
    assert here(night) == ["Ann", "Cy"]


def test_the_desk_saves_only_the_payments_that_it_changed(night, players, desk):
    ann, bob, cy, _ = players
    signups.mark_paid(night, paid=[ann, cy])
    assert "2 have paid" in desk(night, action="check_in", was_paid=[ann.pk], paid=[bob.pk])
    assert {payment.player for payment in night.payments.all()} == {bob, cy}


def test_the_desk_removes_a_signup(full, desk):
    desk(full, action="remove_signup", signup=full.signups.first().pk)
    assert placed(full) == ["Bob", "Cy"]


def test_the_admin_signs_up_past_the_cap(full, admin_client, players):
    eve = members.add_player(full.league, "Eve")
    admin_client.post("/admin/league/signup/add/", {"event": full.pk, "player": eve.pk})
    assert waiting(full) == ["Cy", "Di", "Eve"]


def post(client, path, **body):
    return client.post(f"/api/v1/{path}/", body, "application/json")


def test_the_api_signs_up_lists_and_deletes(night, players, client, organiser):
    client.force_login(organiser)
    made = [post(client, "signups", event=night.pk, player=player.pk).json() for player in players[:3]]
    assert [signup["waiting"] for signup in made] == [False, False, True]
    assert client.delete(f"/api/v1/signups/{made[0]['id']}/").status_code == 204
    listed = client.get(f"/api/v1/signups/?event={night.pk}").json()["results"]
    assert sorted(listed, key=lambda signup: signup["id"]) == [made[1], made[2] | {"waiting": False}]


def test_in_the_api_a_member_signs_up_only_themself(night, players, client, member):
    client.force_login(member)
    assert post(client, "signups", event=night.pk, player=players[0].pk).status_code == 201
    assert post(client, "signups", event=night.pk, player=players[0].pk).status_code == 200
    assert post(client, "signups", event=night.pk, player=players[1].pk).status_code == 403


@pytest.mark.parametrize(("minutes", "status"), [(20, 201), (200, 403)])
def test_in_the_api_a_member_checks_in_only_near_the_start(league, players, client, member, minutes, status):
    client.force_login(member)
    event = starting_in(league, minutes=minutes)
    assert post(client, "entries", event=event.pk, player=players[0].pk).status_code == status


def test_only_organisers_see_who_has_paid(night, players, client, organiser, member):
    client.force_login(organiser)
    assert post(client, "payments", event=night.pk, player=players[0].pk).status_code == 201
    client.force_login(member)
    assert client.get("/api/v1/payments/").json()["results"] == []
