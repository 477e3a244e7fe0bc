"""Real threads on real connections. CI runs these on SQLite and again on PostgreSQL."""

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
from league.models import League
from league.results import writes
from league.standings import tables
from tests.bots.leagues import bot_league, play_next, ready, upload, work
from tests.kit.sources import source
from tests.league.nights import night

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
    return lambda: client.post(address, data, headers={"Accept": "application/json"})


@pytest.mark.parametrize(("distinct", "hands"), [(False, 1), (True, 20)])
def test_twenty_clients_score_one_match(organiser, fixture, distinct, hands):
    def hand(number):
        return {"winner": 0, "points": 1, "key": f"k{number}", "position": 1, "answer": "another" * distinct}

    answers = together(*(posting(organiser, f"/matches/{fixture.match_id}/pad/", hand(number)) for number in range(20)))
    assert all("landed" in answer.json() for answer in answers)
    fixture.match.refresh_from_db()
    assert (list(Hand.objects.values_list("number", flat=True)), fixture.match.points_0) == (
        list(range(1, hands + 1)),
        hands,
    )


def calling(user, method, path, body=None, **headers):
    client = Client(headers=headers)
    client.force_login(user)
    return lambda: getattr(client, method)(f"/api/v1/{path}/", body, content_type="application/json")


def statuses(acts):
    return sorted(answer.status_code for answer in together(*acts))


def test_eight_sendings_of_one_form_make_one_token_and_all_show_it(member):
    form = {"name": "laptop", "request_key": "k"}
    pages = together(*(posting(member, "/accounts/tokens/", form) for _ in range(8)))
    assert (len({page.content for page in pages}), member.tokens.get().ending in pages[0].text) == (1, True)


@pytest.mark.parametrize(
    ("keys", "expected", "made"),
    [("        ", [200] * 7 + [201], 1), ("kkkkkkkk", [201] * 8, 1), ("abcdefgh", [201] * 8, 8)],
)
def test_eight_calls_start_a_league(member, keys, expected, made):
    calls = [calling(member, "post", "leagues", {"name": "Cup"}, idempotency_key=key.strip()) for key in keys]
    assert (statuses(calls), League.objects.count()) == (expected, made)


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
        assert (found[0], found[-1] < 500) == (204, True), path


def test_two_organisers_open_one_round(organiser, admin_user, league):
    event = night(league, 6)
    together(
        *(
            posting(user, f"/events/{event.pk}/desk/", {"action": "pair", "number": 1})
            for user in (organiser, admin_user)
        )
    )
    assert (event.rounds.count(), event.fixtures.count()) == (1, 3)


def test_the_last_two_matches_of_a_round_end_together(league):
    round = rounds.open_next_round(night(league, 4))
    together(
        *(
            lambda fixture=fixture: writes.record_totals(fixture, (100, 0), by=None)
            for fixture in round.fixtures.for_display()
        )
    )
    round.refresh_from_db()
    assert (round.status, [row.record.played for row in tables.event_table(round.event)]) == ("finished", [1] * 4)


def test_two_workers_end_a_round_of_bots_and_open_one_next_round():
    event = tournaments.launch(bot_league("random", "simple", "patient", "shark"), "Cup", format="swiss")
    together(*[lambda: scheduler.advance(play_next().event)] * 2, scheduler.sweep)
    assert (event.rounds.count(), Duel.objects.count(), Duel.objects.in_play().count()) == (2, 4, 2)


@pytest.mark.needs("sandbox")
def test_uploads_during_a_round_are_numbered_and_leave_it_alone(member):
    league = bot_league("simple")
    first = ready(member, league=league)
    tournaments.launch(league, "Cup", format="round_robin")
    together(play_next, *(lambda n=n: upload(member, code=source(str(n)), league=league) for n in range(4)))
    work()
    assert sorted(Version.objects.filter(bot=first.bot).values_list("number", flat=True)) == [1, 2, 3, 4, 5]
    assert first in Duel.objects.get(match__over=True).versions
