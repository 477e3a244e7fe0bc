"""What keeps the lock short. `make bench ARGS=locks` has the times."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import db
from games.models import Hand, Match
from league import deletion, events, leagues, members
from league.draw import entries, rounds
from league.draw.algorithms import swiss
from league.models import Fixture, League, Player, Receipt
from league.results import scopes, writes
from tests.league.factories import make_league, points
from tests.league.nights import named, night, play_out, seating


def test_a_withdrawal_from_a_round_robin_takes_the_same_queries_at_any_size(league):
    players, counts = members.add_players(league, [f"Player {number}" for number in range(30)]), []
    for size in (6, 30):
        event = events.create_event(league, "Night", format="round_robin")
        entries.change_field(event, arriving=players[:size])
        rounds.open_next_round(event)
        with CaptureQueriesContext(connection) as queries:
            entries.withdraw(event, players[0])
        counts.append(len(queries))
        assert event.fixtures.exclude(away=None).count() == (size - 1) * (size - 2) // 2 + 1
    assert counts[0] == counts[1]


def test_a_round_robin_is_laid_out_again_without_reading_or_writing_row_by_row(league):
    players, rows = members.add_players(league, [f"Player {number}" for number in range(70)]), []
    event = events.create_event(league, "Night", format="round_robin")
    entries.change_field(event, arriving=players)
    rounds.open_next_round(event)

    def count_rows(execute, sql, params, many, context):
        answer = execute(sql, params, many, context)
        rows.append(len(params) if many else 0)
        for name in ("fetchmany", "fetchall"):
            fetch = getattr(context["cursor"].cursor, name)
            setattr(context["cursor"], name, lambda *size, fetch=fetch: rows.append(len(got := fetch(*size))) or got)
        return answer

    with connection.execute_wrapper(count_rows):
        entries.withdraw(event, players[0])
    assert event.fixtures.exclude(away=None).count() == 69 * 68 // 2 + 1
    assert Match.objects.count() == event.fixtures.exclude(away=None).count()
    assert 0 < sum(rows) < 20 * len(players) + (connection.vendor != "sqlite") * Match.objects.count()


@pytest.mark.django_db(transaction=True)
def test_the_api_pairs_a_swiss_round_outside_the_lock(admin_client, league, monkeypatch):
    event, pair, locked = night(league, 4), swiss.pair, []
    play_out(rounds.open_next_round(event))
    monkeypatch.setattr(swiss, "pair", lambda *given: locked.append(connection.in_atomic_block) or pair(*given))
    answer = admin_client.post("/api/v1/rounds/", {"event": event.pk, "number": 2}, content_type="application/json")
    assert answer.status_code == 201
    assert locked == [False]


@pytest.mark.django_db(transaction=True)
def test_a_swiss_round_is_paired_outside_the_lock_and_again_if_the_field_changes(league, monkeypatch):
    event, pair, locked = night(league, 4), swiss.pair, []
    play_out(rounds.open_next_round(event))

    def pair_while_ann_leaves(*arguments):
        locked.append(connection.in_atomic_block)
        entries.withdraw(event, named(league, "Ann"))
        return pair(*arguments)

    monkeypatch.setattr(swiss, "pair", pair_while_ann_leaves)
    assert {name for table in seating(rounds.open_next_round(event)) for name in table} == {"Bob", "Cy", "Di"}
    assert locked == [False, False]


def test_a_round_that_a_duplicate_opens_during_the_draft_is_the_answer(league, monkeypatch):
    event, why_no_more = night(league, 4, planned_rounds=1), rounds.why_no_more

    def let_the_duplicate_in(event):
        monkeypatch.setattr(rounds, "why_no_more", why_no_more)
        rounds.open_next_round(event, number=1)
        return why_no_more(event)

    monkeypatch.setattr(rounds, "why_no_more", let_the_duplicate_in)
    assert rounds.get_or_open(event, 1) == (event.rounds.get(), False)


def test_a_league_goes_in_many_batches_and_takes_nothing_of_anothers(league, monkeypatch):
    other = make_league("Other")
    for each in (league, other):
        for fixture in rounds.open_next_round(night(each, 6)).fixtures.all():
            writes.record_hand(fixture, points(0, 10), by=None)
    monkeypatch.setattr(db, "BATCH_SECONDS", 0)
    monkeypatch.setattr(deletion, "_STEP_FIXTURES", 2)
    monkeypatch.setattr(deletion, "_STEP_ROWS", 1)
    leagues.delete_league(league)
    assert list(League.objects.all()) == [other]
    assert (Match.objects.count(), Hand.objects.count(), Hand.history.count(), Player.objects.count()) == (3, 3, 3, 9)


@pytest.mark.django_db(transaction=True)
def test_the_admin_deletes_a_large_event_once_and_outside_any_transaction(admin_client, league, monkeypatch):
    event, delete, locked = night(league, 4), events.delete_event, []

    def note_the_lock(event):
        locked.append(connection.in_atomic_block)
        delete(event)

    monkeypatch.setattr(events, "delete_event", note_the_lock)
    monkeypatch.setattr(scopes, "MOST_DELETED", 1)
    rounds.open_next_round(event)
    admin_client.post(f"/admin/league/event/{event.pk}/delete/", {"post": "yes"})
    assert (locked, league.current_season().events.count()) == ([False], 0)


@pytest.mark.django_db(transaction=True)
def test_a_league_whose_hands_have_receipts_can_be_deleted_in_many_transactions(league, monkeypatch):
    fixture = rounds.open_next_round(night(league, 2)).fixtures.get()
    hand = writes.record_hand(fixture, points(0, 10), by=None).hand
    Receipt.objects.create(match=fixture.match, key="key", hand=hand, position=1, sender="pad")
    monkeypatch.setattr(db, "BATCH_SECONDS", 0)
    leagues.delete_league(league)
    assert not League.objects.exists()
    assert not Receipt.objects.exists()


@pytest.mark.parametrize("ids_a_statement", [1, 2000])
def test_purging_fixtures_takes_the_history_of_their_deleted_hands(league, monkeypatch, ids_a_statement):
    monkeypatch.setattr("games.deletion._IDS_A_STATEMENT", ids_a_statement)
    fixture = rounds.open_next_round(night(league, 4)).fixtures.last()
    writes.delete_hand(fixture, writes.record_hand(fixture, points(0, 10), by=None).hand, by=None)
    assert Hand.history.count() == 2
    deletion.purge_fixtures(Fixture.objects.all())
    assert not Hand.history.exists()
    assert not Fixture.history.exists()
