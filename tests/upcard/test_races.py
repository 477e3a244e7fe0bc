"""Real threads on real connections. CI runs these on SQLite and again on PostgreSQL."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from bots.competitions import tournaments
from bots.jobs import scheduler
from bots.models import Duel, Version
from games.models import Hand
from league.draw import rounds
from league.models import KeptHands, League, Receipt
from league.results import writes
from league.standings import tables
from tests.bots.leagues import bot_league, play_next, ready, upload, work
from tests.kit.sources import source
from tests.league.factories import points
from tests.league.nights import night
from tests.league.pad.phone import JSON, delivery, unsent

pytestmark = pytest.mark.django_db(transaction=True)


def together(*acts):
    start = Barrier(len(acts))

    def run(act):
        try:
            start.wait()
            return act()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


def posting(user, address, data):
    client = Client()
    client.force_login(user)
    return lambda: client.post(address, data, headers=JSON)


def pad_of(fixture):
    return f"/matches/{fixture.match_id}/pad/"


@pytest.mark.parametrize("keys", [["k"] * 20, [f"k{number}" for number in range(20)]], ids=["one key", "twenty keys"])
def test_twenty_pads_deliver_the_same_hand_and_it_counts_once(organiser, fixture, keys):
    answers = together(*(posting(organiser, pad_of(fixture), delivery(unsent(key, points(0, 7)))) for key in keys))
    assert [answer.json()["landed"] for answer in answers] == [[key] for key in keys]
    assert Hand.objects.get().points == 7
    assert Receipt.objects.count() == len(set(keys))


def test_eight_tabs_send_the_same_late_hands_and_they_are_kept_once(organiser, fixture):
    writes.void(fixture, by=None)
    form = delivery(unsent("a", points(0, 7)), unsent("b", points(0, 9), after="a"))
    answers = together(*(posting(organiser, pad_of(fixture), form) for _ in range(8)))
    assert [answer.json()["landed"] for answer in answers] == [["a", "b"]] * 8
    assert KeptHands.objects.get().keys == ["a", "b"]


def test_of_twenty_different_hands_one_lands_and_the_other_pads_are_asked(organiser, fixture):
    forms = [delivery(unsent(f"k{scored}", points(0, scored))) for scored in range(1, 21)]
    answers = [answer.json() for answer in together(*(posting(organiser, pad_of(fixture), form) for form in forms))]
    assert [answer["landed"] for answer in answers if "landed" in answer] == [[f"k{Hand.objects.get().points}"]]
    assert sum("question" in answer for answer in answers) == 19


def test_six_pads_that_each_answer_that_their_hand_is_new_add_six_hands(organiser, fixture):
    def pad(scored):
        client, key = Client(headers=JSON), f"k{scored}"
        client.force_login(organiser)
        hand = unsent(key, points(0, scored))

        def deliver():
            answer = client.post(pad_of(fixture), delivery(hand)).json()
            for _ in range(6):  # Each time that its answer comes too late, another pad's has landed.
                if "landed" not in answer:
                    asked = re.search(r'name="asked" value="(\w+)"', answer["question"])[1]
                    form = delivery(hand, placements={key: "before-0"}, asked=asked)
                    answer = client.post(pad_of(fixture), form).json()

        return deliver

    together(*(pad(scored) for scored in range(1, 7)))
    assert list(Hand.objects.values_list("number", flat=True)) == [1, 2, 3, 4, 5, 6]
    assert sorted(Hand.objects.values_list("points", flat=True)) == [1, 2, 3, 4, 5, 6]
    fixture.match.refresh_from_db()
    assert fixture.match.points == (21, 0)


def calling(user, method, path, body="", **headers):
    client = Client(headers=headers)
    client.force_login(user)
    return lambda: getattr(client, method)(f"/api/v1/{path}/", body, content_type="application/json")


def statuses(acts):
    return sorted(answer.status_code for answer in together(*acts))


def test_eight_posts_of_one_form_make_one_token_and_all_show_it(member):
    form = {"name": "laptop", "request_key": "k"}
    pages = together(*(posting(member, "/accounts/tokens/", form) for _ in range(8)))
    assert len({page.content for page in pages}) == 1
    assert member.tokens.get().ending in pages[0].text


@pytest.mark.parametrize(
    ("keys", "expected", "made"),
    [("        ", [200] * 7 + [201], 1), ("kkkkkkkk", [201] * 8, 1), ("abcdefgh", [201] * 8, 8)],
)
def test_eight_calls_start_a_league(member, keys, expected, made):
    calls = [calling(member, "post", "leagues", {"name": "Cup"}, idempotency_key=key.strip()) for key in keys]
    assert statuses(calls) == expected
    assert League.objects.count() == made


def test_eight_accounts_start_leagues_of_one_name(django_user_model):
    users = [django_user_model.objects.create(username=f"user{number}") for number in range(8)]
    assert statuses(calling(user, "post", "leagues", {"name": "Cup"}) for user in users) == [201] * 8
    assert {league.slug for league in League.objects.all()} == {"cup", *(f"cup-{n}" for n in range(2, 9))}


def test_of_identical_calls_one_makes_the_row_and_none_crashes(organiser, league):
    event, late = night(league, 4), league.players.create(name="Late")
    for path, body in {
        "players": {"league": league.pk, "name": "Zed"},
        "events": {"league": league.pk, "name": "Next"},
        "entries": {"event": event.pk, "player": late.pk},
        "rounds": {"event": event.pk, "number": 1},
    }.items():
        assert statuses(calling(organiser, "post", path, body) for _ in range(4)) == [200, 200, 200, 201], path
    for path in (f"rounds/{event.rounds.get().pk}", f"entries/{late.entries.get().pk}"):
        found = statuses(calling(organiser, "delete", path) for _ in range(4))
        assert found[0] == 204, path
        assert found[-1] < 500, path


def test_two_organisers_open_one_round(organiser, admin_user, league):
    event = night(league, 6)
    together(
        *(
            posting(user, f"/events/{event.pk}/desk/", {"action": "pair", "number": 1})
            for user in (organiser, admin_user)
        )
    )
    assert event.rounds.count() == 1
    assert event.fixtures.count() == 3


def test_the_last_two_matches_of_a_round_end_together(league):
    round = rounds.open_next_round(night(league, 4))
    together(
        *(
            lambda fixture=fixture: writes.record_totals(fixture, (100, 0), by=None)
            for fixture in round.fixtures.for_display()
        )
    )
    round.refresh_from_db()
    assert round.status == "finished"
    assert [row.record.played for row in tables.event_table(round.event)] == [1] * 4


def test_two_workers_end_a_round_of_bots_and_open_one_next_round():
    event = tournaments.launch(bot_league("random", "simple", "patient", "shark"), "Cup", format="swiss")
    together(*[lambda: scheduler.advance(play_next().event)] * 2, scheduler.sweep)
    assert event.rounds.count() == 2
    assert Duel.objects.count() == 4
    assert Duel.objects.in_play().count() == 2


@pytest.mark.needs("sandbox")
def test_uploads_during_a_round_are_numbered_and_leave_it_alone(member):
    league = bot_league("simple")
    first = ready(member, league=league)
    tournaments.launch(league, "Cup", format="round_robin")
    together(play_next, *(lambda n=n: upload(member, code=source(str(n)), league=league) for n in range(4)))
    work()
    assert sorted(Version.objects.filter(bot=first.bot).values_list("number", flat=True)) == [1, 2, 3, 4, 5]
    assert first in Duel.objects.get(match__over=True).versions
