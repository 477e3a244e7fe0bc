"""Lists of names, and how names compare."""

import re

import pytest
from django.core.exceptions import ValidationError

from accounts.models import User
from core.text import plain
from league import members
from league.models import Player
from league.names import Person, read_names
from tests.league.factories import make_players


def names(text, *args, **options):
    return [person.name for person in read_names(text, *args, **options).people]


@pytest.mark.parametrize(
    "pasted",
    [
        "Ann Lee\r\nBob Ng\r\n\r\n",
        "\ufeffName\n1. Ann  Lee\n2)Bob\xa0Ng",
        "First name\tLast name\tEmail\nAnn\tLee\tann@example.org\nBob\tNg\t",
        "No.;Surname\n1;Ann Lee\n2;Bob Ng",
        "Ann Lee <ann@example.org>\n- Bob Ng, 07700 900000",
        'Ann Lee <ann@example.org>, "Bob Ng" <bob@example.org>',
        "Ann Lee (ann@example.org)\ns1234567,Bob Ng",
    ],
)
def test_names_are_read_however_they_were_pasted(pasted):
    reading = read_names(pasted)
    assert [person.name for person in reading.people] == ["Ann Lee", "Bob Ng"]
    assert reading.unsure == reading.namesakes == reading.left_out == []


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("Ann, Bob, and Cy", ["Ann", "Bob", "Cy"]),
        ("Smith, John\nLee, Ann", ["Smith, John", "Lee, Ann"]),
        ("Smith, John; Lee, Ann", ["Smith, John", "Lee, Ann"]),
        ("Ann, member\nBob, guest", ["Ann, member", "Bob, guest"]),
        ('"Smith, John"', ["Smith, John"]),
        ("Smith, John, john@example.org", ["Smith, John"]),
        ("John Smith, Jr.", ["John Smith Jr."]),
        ("a@example.org, b@example.org", ["A", "B"]),
    ],
)
def test_commas_that_leave_no_doubt(pasted, expected):
    assert (names(pasted), read_names(pasted).unsure) == (expected, [])


@pytest.mark.parametrize(
    "pasted", ["Smith, John", "García López, José María", "Ann\tBob", "Di\nAnn, Bob", "Ann\tBob\tCy", "Ann, Bob, Cy, 2"]
)
def test_a_line_that_may_be_several_people_is_asked_about(pasted):
    assert read_names(pasted).unsure
    assert len(names(pasted)) < len(names(pasted, several=True))


def test_a_namesake_who_is_another_person_gets_a_free_number():
    pasted = "Li Wei, 20001\nLi Wei, 20002\nli wei, 20001"
    assert names(pasted, [Person("Li Wei (2)")], different={1}) == ["Li Wei", "Li Wei (3)"]


@pytest.mark.parametrize("pasted", ["x" * 81, "x" * 30_000, "Ann\n" * 10_001])
def test_a_list_has_limits(pasted):
    with pytest.raises(ValidationError, match=r"longer|at most"):
        read_names(pasted)


def send_twice(client, address, form, **answers):
    asked = client.post(address, form).text
    seen = re.search(r'name="members_seen" value="(\w+)"', asked)[1]
    return asked, client.post(address, form | answers | {"members_seen": seen}, follow=True).text


@pytest.mark.parametrize(("answer", "added"), [("one", ["Smith, John"]), ("several", ["John", "Smith"]), ("", [])])
def test_the_roster_asks_about_a_lone_comma(client, organiser, league, answer, added):
    client.force_login(organiser)
    address = f"/leagues/{league.slug}/manage/members/"
    asked, _ = send_twice(client, address, {"members": "Smith, John"}, members_apart=answer)
    assert "One person, or several?" in asked
    assert [player.name for player in league.players.all()] == added


def test_the_roster_asks_about_namesakes_and_says_what_it_did(client, organiser, league, players):
    client.force_login(organiser)
    address, form = f"/leagues/{league.slug}/manage/members/", {"members": "ann\nbob\nEve\nEve\n12345"}
    asked, done = send_twice(client, address, form, members_different=[1, 3])
    assert all(words in asked for words in ("Ann who is here already", "Eve higher in the list", "</strong> 12345"))
    assert "Added 3: bob (2); Eve; Eve (2). Not added again: ann." in done


def test_answers_do_not_carry_over_to_an_edited_list(client, organiser, league, players):
    client.force_login(organiser)
    address = f"/leagues/{league.slug}/manage/members/"
    _, again = send_twice(client, address, {"members": "Ann"}, members="Bob", members_different=[0])
    assert ("Nothing is saved yet" in again, league.players.count()) == (True, 4)


def test_names_sort_and_are_found_whatever_their_case_and_accents(league):
    ordered = ["Ann", "Ann Lee", "Anna", "bob", "Émile", "Eve", "Łukasz", "Øyvind", "Strauß", "Zoe", "Ωμέγας", "Юля"]
    make_players(league, *reversed(ordered))
    assert list(league.players.values_list("name", "name__plain")) == [(name, plain(name)) for name in ordered]
    for typed, name in {"emi": "Émile", "ÉMI": "Émile", "AUSS": "Strauß", "luk": "Łukasz", "юЛ": "Юля"}.items():
        assert league.players.get(name__plain_contains=typed).name == name
    assert not league.players.filter(name__plain_contains="%")


def test_two_players_stored_as_emile_stay_apart_and_no_third_joins(league):
    upper, lower = Player.objects.bulk_create(Player(league=league, name=name) for name in ("Émile", "émile"))
    assert (members.named(league, "Émile"), members.named(league, "émile")) == (upper, lower)
    members.change_player(lower, name="émile", guest=True)
    with pytest.raises(ValidationError, match="already has"):
        members.add_player(league, "ÉMILE")
    assert members.add_player(league, "Emile")


def test_an_account_signs_in_in_any_case_and_stored_namesakes_keep_theirs(client, db):
    def signs_in(name, password):
        return client.post("/accounts/login/", {"username": name, "password": password}).status_code == 302

    User.objects.create_user("Émile", password="first")
    assert signs_in("éMILE", "first")
    client.logout()
    form = {"username": "émile", "password1": "a long phrase", "password2": "a long phrase"}
    assert client.post("/accounts/signup/", form).context["form"].errors.keys() == {"username"}
    User.objects.create_user("émile", password="second").full_clean()
    assert [signs_in("ÉMILE", "first"), signs_in("émile", "second"), signs_in("émile", "first")] == [True, True, False]
