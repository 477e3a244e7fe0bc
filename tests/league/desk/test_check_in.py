"""Ticks and guests at the desk."""

import pytest
from playwright.sync_api import expect

from league import events, members
from league.draw import entries, rounds
from tests.support.browser import sign_in


@pytest.fixture
def night(league, players):
    return events.create_event(league, "Night", format="swiss")


@pytest.fixture
def send(client, organiser, night):
    client.force_login(organiser)
    return lambda **form: client.post(f"/events/{night.pk}/desk/", form, follow=True).text


def here(night):
    return sorted(night.league.players.filter(pk__in=rounds.field(night)).values_list("name", flat=True))


def test_a_guest_with_a_members_name_is_asked_about_and_the_ticks_are_kept(send, night, players):
    ann, bob, cy, _ = players
    assert "Who is “ann”?" in send(action="pair", number=1, name="ann", here=[bob.pk, cy.pk])
    assert (here(night), night.rounds.exists()) == (["Bob", "Cy"], False)
    assert "Add an initial" in send(action="guest", name="ann", another=1)
    send(action="guest", name="Ann B", another=1)
    send(action="returning", player=ann.pk)
    assert here(night) == ["Ann", "Ann B", "Bob", "Cy"]


def test_a_name_that_differs_by_an_accent_is_asked_about_once(send, night):
    assert "Who is “Dì”?" in send(action="guest", name="Dì")
    assert "Dì is checked in" in send(action="guest", name="Dì", another=1)


def test_a_former_member_who_returns_can_be_unticked_or_can_join_again(send, night, players):
    members.change_player(di := players[3], active=False)
    assert "has left the club" in send(action="guest", name="Di")
    assert f'name="here" value="{di.pk}" checked' in send(action="returning", player=di.pk)
    send(action="check_in", was_here=di.pk)
    assert (here(night), night.league.players.get(pk=di.pk).active) == ([], False)
    send(action="returning", player=di.pk, member="on")
    assert (here(night), night.league.players.get(pk=di.pk).active) == (["Di"], True)


@pytest.mark.slow
def test_no_button_of_the_desk_throws_ticks_away(live_server, new_page, organiser, night, players):
    entries.enter(night, players[0])
    plain, scripted = new_page(java_script_enabled=False), new_page()
    for page in (plain, scripted):
        sign_in(page, live_server.url, organiser)
    plain.goto(f"{live_server.url}/events/{night.pk}/desk/")
    plain.get_by_label("Bob", exact=True).check()
    plain.get_by_label("A guest's name").fill("Zoë")
    plain.keyboard.press("Enter")
    expect(plain.get_by_text("Zoë is checked in")).to_be_visible()
    plain.get_by_label("Cy", exact=True).check()
    plain.get_by_role("button", name="Pair round 1").click()
    expect(plain.locator("#floor h2")).to_have_text("Round 1: 2 still playing")

    scripted.goto(plain.url)
    scripted.get_by_text("Who is here:").click()
    scripted.get_by_label("Di", exact=True).check()
    scripted.get_by_text("Change the pairings").click()
    scripted.get_by_role("button", name="Unpair round 1").click()
    expect(scripted.get_by_text("5 are checked in")).to_be_visible()
    assert (here(night), rounds.latest(night)) == (["Ann", "Bob", "Cy", "Di", "Zoë"], None)
