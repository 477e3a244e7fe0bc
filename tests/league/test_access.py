"""Coming and going: cards, claims, members who leave, and the last organiser."""

import pytest
from django.test import Client
from django.urls import reverse

from accounts import deletion
from accounts.models import User
from games.models import Hand
from league import leagues, links, members, merges
from league.results import writes
from tests.league.factories import knock


@pytest.fixture
def private(league):
    leagues.change_league(league, public=False)
    return league


def holding(card):
    phone = Client()
    phone.get(card.get_absolute_url())
    return phone


def test_both_cards_of_a_merged_player_work_until_they_are_revoked(private, players, fixture):
    bob, cy = players[1:3]
    phones = [holding(card) for card in (links.link_of(bob), links.link_of(cy))]
    merges.merge_players(bob, cy)
    phones += [holding(card) for card in bob.links.all()]
    pad = f"/matches/{fixture.match_id}/pad/"
    assert [phone.get(pad).context["me"] for phone in phones] == [bob] * 4
    links.revoke(bob)
    assert [phone.get(pad).status_code for phone in phones] == [404] * 4


def test_whoever_opened_their_card_can_claim_the_record_in_a_private_league(private, players, outsider):
    bob = players[1]
    phone, page = holding(links.link_of(bob)), bob.get_absolute_url()
    assert "Claim this record" in phone.get(page).text
    assert "Claim this record" not in phone.get(players[2].get_absolute_url()).text
    phone.post("/accounts/login/", {"username": "outsider", "password": "outsider's password"})
    assert "Claim this record" in phone.get(page).text
    assert "has yet to approve" in phone.post(f"/players/{bob.pk}/claim/", follow=True).text
    members.answer_claim(bob, outsider, approve=True)
    assert "Claim this record" not in phone.get(players[2].get_absolute_url()).text


def test_a_member_who_has_left_reads_a_private_league_no_more(client, member, private, players):
    client.force_login(member)
    addresses = [private.get_absolute_url(), f"/api/v1/leagues/{private.slug}/"]
    assert [client.get(address).status_code for address in addresses] == [200, 200]
    members.change_player(players[0], active=False)
    assert [client.get(address).status_code for address in addresses] == [404, 404]


def test_the_only_organiser_is_warned_before_deleting_their_account(client, organiser, league, member):
    client.force_login(organiser)
    form = {"password": "organiser's password"}
    assert "only organiser of Tuesday Club" in client.post("/accounts/delete/", form).text
    leagues.appoint(league, member)
    assert deletion.warnings(organiser) == []
    leagues.dismiss(league, member)
    client.post("/accounts/delete/", form | {"anyway": "on"})
    assert not User.objects.filter(pk=organiser.pk).exists()


def test_the_admin_warns_of_the_only_organiser(admin_client, organiser, league):
    assert "only organiser" in admin_client.get(f"/admin/accounts/user/{organiser.pk}/delete/").text
    assert "with no organiser" in admin_client.post(f"/admin/league/league/{league.pk}/change/", {"name": "X"}).text


def test_a_deleted_organisers_changes_are_credited_to_a_deleted_account(admin_client, organiser, league, fixture):
    writes.record_hand(fixture, knock(0, 4, 18), by=organiser)
    league.sheet_imports.create(user=organiser, name="old.csv")
    deletion.delete_account(organiser)
    assert Hand.history.get().history_change_reason == "a deleted account"
    page = admin_client.get(reverse("sheets:import", args=[league.slug])).text
    assert ("a deleted account" in page, "the command line" in page) == (True, False)
