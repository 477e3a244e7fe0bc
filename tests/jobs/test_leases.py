from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from bots.competitions import duels, tournaments
from bots.jobs import blocks, scheduler
from bots.jobs.block_results import store_block
from bots.models import Block, Duel
from games.models import Hand
from jobs import leases, queue, shutdown, tasks
from jobs.models import MAX_ATTEMPTS, Worker
from league import events, leagues
from league.results import writes
from league.standings import tables
from tests.bots.leagues import bot_league, play_next, work
from tests.league.confirming import go_on
from upcard_kit.arena import blocks as arena_blocks

pytestmark = pytest.mark.django_db


@pytest.fixture
def event():
    return tournaments.launch(bot_league("random", "simple"), "Cup", format="round_robin")


def claim():
    return leases.claim(Block.objects.claimable())


def expire():
    Block.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_job_has_one_holder_until_its_lease_runs_out(event):
    assert claim()
    assert claim() is None
    expire()
    assert claim().job.attempts == 2


def test_a_worker_that_wakes_too_late_stores_nothing(event):
    sleeper = claim()
    played = blocks._play(sleeper, blocks._begin(sleeper))
    expire()
    work()
    hands = Hand.objects.count()
    with pytest.raises(leases.LeaseLost):
        store_block(sleeper, played, 0)
    assert Hand.objects.count() == hands == Duel.objects.get().tally.hands


def test_a_match_that_keeps_killing_its_worker_stops_and_can_be_retried_or_voided(event, admin_client):
    for _ in range(MAX_ATTEMPTS):
        assert claim()
        expire()
    assert claim() is None
    assert "retry or void" in admin_client.get("/admin/bots/worker/").text
    stuck = {"_selected_action": Block.objects.stuck().get().pk}
    admin_client.post("/admin/bots/block/", {"action": "retry", **stuck})
    assert claim().job.attempts == 1
    go_on(admin_client.post("/admin/bots/block/", {"action": "void", **stuck}))
    work()
    event.refresh_from_db()
    assert (event.finished, Duel.objects.get().match.void) == (True, True)


def test_our_own_failure_is_retried_and_forfeits_nothing(event, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(arena_blocks, "play_block", lambda *arguments, **options: 1 / 0)
        play_next()
    assert "ZeroDivisionError" in Block.objects.get().error
    expire()
    work()
    assert (Duel.objects.get().match.over, Duel.objects.get().faults.count()) == (True, 0)


def test_a_worker_that_is_told_to_stop_hands_its_block_back(event, monkeypatch):
    monkeypatch.setattr(shutdown, "_asked", True)
    play_next()
    assert Block.objects.claimable().get().attempts == 0


def test_the_sweep_sends_no_more_wake_ups_until_the_last_are_answered(db):
    tournaments.launch(bot_league("random", "simple", "patient", "shark"), "Cup", format="round_robin")
    Worker.objects.create(name="w", queues="matches", slots=8)
    assert [queue.wakeups_due() for _ in range(3)] == [2, 0, 0]
    queue.acknowledge_wakeups()
    assert queue.wakeups_due() == 2


def test_a_long_match_is_played_in_blocks_that_add_up(db):
    event = tournaments.launch(bot_league("patient", "simple"), "Cup", format="round_robin", length_count=230)
    work()
    duel = Duel.objects.get()
    assert (duel.blocks.count(), duel.match.game_count, duel.tally.games) == (3, 230, 230)
    assert (duel.tally.wins, duel.tally.losses) == duel.match.games_won
    assert [row.player.name for row in tables.event_table(event)] == ["house:patient", "house:simple"]


def test_a_voided_match_that_is_opened_again_is_played(event):
    duels.void(Duel.objects.get(), by=None)
    writes.resume(event.fixtures.get(), by=None)
    work()
    assert Duel.objects.get().match.game_count == 2


def test_a_job_that_is_handed_back_is_due_in_the_same_millisecond(event):
    for _ in range(200):
        claim().hand_back()
    assert Block.objects.filter(due_at__lte=Now()).get().attempts == 0


def test_a_lease_is_not_renewed_past_its_time_limit(event, settings, monkeypatch):
    def for_ever(terms, numbers, heartbeat, seconds):
        for _ in range(100):
            now[0] += 600
            heartbeat()
        raise AssertionError("The lease was still being renewed.")

    now = [0]
    monkeypatch.setattr(leases, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(arena_blocks, "play_block", for_ever)
    play_next()
    block = Block.objects.get()
    assert (block.error.startswith("Overdue"), block.lease, block.attempts) == (True, None, 1)
    assert now[0] > arena_blocks.longest(block.duel.limits, settings.UPCARD_BLOCK_SECONDS)


@pytest.mark.parametrize(
    "step", [(blocks, "attempt"), (blocks, "_play"), (blocks, "store_block"), (scheduler, "advance")]
)
@pytest.mark.parametrize("whole_league", [False, True])
def test_deleting_an_event_in_mid_block_logs_no_error(event, monkeypatch, caplog, step, whole_league):
    def delete_first(*arguments, **options):
        if whole_league:
            leagues.delete_league(event.league)
        else:
            writes.void(event.fixtures.get(), by=None)
            events.delete_event(event)
        return real(*arguments, **options)

    real = getattr(*step)
    monkeypatch.setattr(*step, delete_first)
    tasks.take_jobs()
    assert (Duel.objects.count(), Hand.objects.count()) == (0, 0)
    assert [record.message for record in caplog.records if record.exc_info or record.levelname == "ERROR"] == []
