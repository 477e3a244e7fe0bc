"""Idle workers play a match's later blocks, and the result is that of playing them in order."""

from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from bots import versions
from bots.competitions import block_queue, duels, entries, tournaments
from bots.courses import contests
from bots.jobs import block_results, blocks, held_games
from bots.models import Block, Contest, Duel, Fault, Log, Version
from games.models import Game
from jobs import queue, tasks
from jobs.models import Share
from league.models import League
from league.results import writes
from league.standings import tables
from moderation import suspensions
from tests.bots.classes import hand_in
from tests.bots.jobs.workers import hire, play_backwards, stored, take
from tests.bots.leagues import bot_league, play_next, ready, work
from tests.kit.sources import source
from upcard_kit.arena import blocks as arena_blocks
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed

pytestmark = pytest.mark.django_db


def house(name):
    return entries.house_bots().get(name=name).versions.get()


def duel_of(home, away, games=12, **fields):
    fields = {"kind": "challenge", "block_games": 4, **fields}
    duel = duels.create_unrated(home, away, PRESETS["classic"], games, Contest(), **fields)
    Duel.objects.filter(pk=duel.pk).update(seed="the same")
    return duel


def both_ways(*versions, **fields):
    """What one worker stores of a duel, and what three do."""
    alone = duel_of(*versions, **fields)
    work()
    hire(3)
    shared = duel_of(*versions, **fields)
    play_backwards()
    assert shared.blocks.filter(done=False).count() == 0
    return stored(alone), stored(shared)


def games_stored(duel):
    return Game.objects.filter(match=duel.pk).count()


@pytest.fixture
def duel(member):
    hire(3)
    return duel_of(house("simple"), house("patient"), challenger=member)


@pytest.fixture
def event():
    hire(3)
    league = bot_league("simple", "patient", public=True)
    contests.change(league, block_games=4)
    return tournaments.launch(league, "Cup", format="round_robin", length_count=12)


@pytest.mark.parametrize(
    ("games", "seconds_a_game", "sizes"),
    [
        (100, 0.02, [100]),
        (100, 0.06, [50, 50]),
        (100, 0.5, [26, 26, 24, 24]),
        (20, 0.3, [10, 10]),
        (20, 60, [6, 6, 4, 4]),
        (6, 60, [6]),
    ],
)
def test_slower_bots_have_shorter_blocks(games, seconds_a_game, sizes):
    assert block_queue.sizes(games, seconds_a_game) == sizes


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_a_bot_that_sleeps_counts_as_slow(member):
    version = ready(member, code=source("time.sleep(0.004)", top="import time"))
    assert version.sleep_a_game > 0
    Version.objects.filter(pk=version.pk).update(seconds_a_game=0, sleep_a_game=0.5)
    duel = duel_of(Version.objects.get(pk=version.pk), house("simple"), games=20, block_games=100)
    assert block_queue.planned(duel, 1) == range(1, 11)


def test_idle_workers_take_the_later_blocks(duel):
    assert [lease.job.games for lease in take(3)] == [range(1, 5), range(5, 9), range(9, 13)]


def test_an_idle_worker_is_woken_for_a_later_block(duel, monkeypatch):
    sent = []
    monkeypatch.setattr(tasks, "send_on_commit", lambda task, **options: sent.append(task))
    take()
    assert sent == [tasks.take_jobs]


def test_a_match_is_played_only_so_far_ahead():
    hire(2)
    duel = duel_of(house("simple"), house("patient"), games=100, block_games=2)
    take()
    work()
    assert duel.blocks.filter(held__isnull=False).count() == 3


@pytest.mark.parametrize("seconds", [30, 0], ids=["whole blocks", "blocks cut short"])
@pytest.mark.parametrize("independent", [False, True])
def test_three_workers_store_what_one_does(settings, seconds, independent):
    settings.UPCARD_BLOCK_SECONDS = seconds
    alone, shared = both_ways(house("simple"), house("patient"), independent_deals=independent)
    assert len(alone["games"]) == 12
    assert shared == alone


def test_a_version_test_stops_at_the_same_game():
    alone, shared = both_ways(house("simple"), house("random"), games=100, kind="test", margin=0.2, error=0.1)
    assert 4 < len(alone["games"]) < 100
    assert shared == alone


def test_a_version_test_stops_at_the_same_game_when_its_blocks_are_cut_short(settings):
    def stop():
        duel = duel_of(house("simple"), house("random"), 100, kind="test", margin=0.3, error=0.2, block_games=10)
        work()
        return games_stored(duel)

    whole = stop()
    settings.UPCARD_BLOCK_SECONDS = 0
    assert stop() == whole


def test_the_luck_of_slow_bots_is_measured_in_short_blocks_too():
    Version.objects.filter(pk=house("simple").pk).update(seconds_a_game=0.1)
    alone, shared = both_ways(house("simple"), house("patient"), games=4, block_games=2)
    assert alone["tally"][0].luck.net_wins != 0
    assert shared == alone


@pytest.mark.needs("sandbox")
def test_three_faults_in_a_row_forfeit_the_blocks_that_were_played_ahead(member):
    broken = hand_in(member, bot_league(), source("print('Here goes'); 1 / 0"))
    alone, shared = both_ways(broken, house("simple"), independent_deals=True)
    assert [fault["reason"] == arena_blocks.GAVE_UP for fault in alone["faults"]] == [False] * 3 + [True] * 9
    assert len(alone["logs"]) == 3
    assert shared == alone


@pytest.mark.needs("sandbox")
def test_the_faults_and_logs_of_a_block_that_was_held_are_kept(member):
    flaky = hand_in(member, bot_league(), source("print('Héllo'); assert str(view.top_discard) != 'KS'"))
    alone, shared = both_ways(flaky, house("simple"), games=4, block_games=2, independent_deals=True)
    assert [fault for fault in alone["faults"] if fault["game"] > 2 and fault["moves"]]
    assert shared == alone


def test_held_games_keep_their_upcards():
    terms = Terms((Contestant("simple"), Contestant("simple")), PRESETS["oklahoma"], Seed.fresh())
    played = arena_blocks.play_block(terms, range(1, 3))
    assert held_games.unpack(held_games.pack(played)).games == played.games


def test_games_held_in_another_format_are_played_again(duel, monkeypatch):
    first, second = take(2)
    blocks.play(second)
    monkeypatch.setattr(held_games, "FORMAT", 2)
    blocks.play(first)
    work()
    assert games_stored(duel) == 12


def test_nothing_shows_of_a_block_before_its_turn(duel, client, admin_client, member):
    client.force_login(member)
    before = stored(duel), client.get(f"/api/v1/duels/{duel.pk}/").json()
    _, second = take(2)
    blocks.play(second)
    assert (stored(duel), client.get(f"/api/v1/duels/{duel.pk}/").json()) == before
    assert "first_dealer" not in admin_client.get(f"/admin/bots/block/{second.job.pk}/change/").text


def test_a_cancelled_duel_keeps_nothing_that_was_played_ahead(duel):
    first, second, third = take(3)
    blocks.play(second)
    duels.void(duel, by=None)
    blocks.play(first)
    blocks.play(third)
    assert (games_stored(duel), Block.objects.count()) == (0, 0)


@pytest.mark.parametrize("stop", ["pause", "suspend"])
def test_only_the_block_whose_turn_it_was_is_stored_while_play_is_stopped(event, stop):
    first, second, third = take(3)
    blocks.play(third)
    tournaments.pause(event, paused=True) if stop == "pause" else suspensions.suspend(event.league)
    blocks.play(first)
    blocks.play(second)
    work()
    assert games_stored(event.duels.get()) == 4
    tournaments.pause(event, paused=False) if stop == "pause" else suspensions.lift(event.league)
    work()
    assert games_stored(event.duels.get()) == 12


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("leave", [versions.retire, suspensions.suspend])
def test_a_bot_that_has_left_forfeits_the_blocks_that_it_played_ahead(member, leave):
    hire(2)
    league = bot_league("simple")
    contests.change(league, block_games=2)
    version = hand_in(member, league, source("print('A secret')"))
    duel = tournaments.launch(league, "Cup", format="round_robin", length_count=6).duels.get()
    play_next()
    first, second = take(2)
    blocks.play(second)
    first.hand_back()
    leave(version.bot)
    assert Block.objects.filter(held__isnull=False).exists() == (leave != versions.retire)
    work()
    assert list(Fault.objects.values_list("game", flat=True)) == [3, 4, 5, 6]
    assert not Log.objects.filter(game__gt=2)
    assert Duel.objects.get(pk=duel.pk).match.over


def test_a_block_is_charged_only_once_it_is_stored(duel, member):
    first, second = take(2)
    second._claimed -= 1000
    blocks.play(second)
    assert Share.objects.get(pk=member.pk).seconds < 500
    blocks.play(first)
    play_next()
    assert 900 < Share.objects.get(pk=member.pk).seconds < 1500
    assert 1000 < Block.objects.get(pk=second.job.pk).seconds < 1500


def test_a_block_whose_turn_came_while_it_played_is_stored_and_charged_at_once(duel, member):
    first, second = take(2)
    second._claimed -= 1000
    blocks.play(first)
    blocks.play(second)
    assert games_stored(duel) == 8
    assert 900 < Share.objects.get(pk=member.pk).seconds < 1500


def test_any_needed_block_goes_before_one_that_is_ahead(duel, outsider):
    take()
    other = duel_of(house("simple"), house("random"), challenger=outsider)
    Share.charge(outsider.pk, 10_000)
    assert take()[0].job.duel == other


def waiting_duel():
    other = duel_of(house("simple"), house("random"))
    other.blocks.update(due_at=timezone.now() - timedelta(seconds=5))
    return other


def test_a_block_that_is_ahead_gives_way_to_a_job_that_waits(duel, monkeypatch):
    monkeypatch.setattr(blocks, "LOOK_UP_SECONDS", 0)
    _, second = take(2)
    other = waiting_duel()
    blocks.play(second)
    assert Block.objects.ahead_for_worker(None).filter(pk=second.job.pk).exists()
    assert take()[0].job.duel == other


def test_only_one_worker_gives_way_to_one_job(monkeypatch):
    monkeypatch.setattr(queue, "PATIENCE", timedelta(seconds=4))
    waiting_duel()
    assert [queue.should_give_way(), queue.should_give_way()] == [True, False]


def test_a_block_whose_turn_has_come_does_not_give_way(duel, monkeypatch):
    monkeypatch.setattr(blocks, "LOOK_UP_SECONDS", 0)
    first, second = take(2)
    blocks.play(first)
    waiting_duel()
    blocks.play(second)
    assert games_stored(duel) == 8


def test_a_block_that_fails_ahead_waits_for_its_turn(duel):
    first, second = take(2)
    second.fail("It broke.")
    Block.objects.filter(pk=second.job.pk).update(due_at=timezone.now() - timedelta(seconds=5))
    assert take()[0].job.games == range(9, 13)
    blocks.play(first)
    play_next()
    assert games_stored(duel) == 8


def test_the_league_is_locked_only_for_the_pair_that_ends_a_match(event, monkeypatch):
    duel, lock, locked_at = event.duels.get(), League.lock, []
    monkeypatch.setattr(League, "lock", lambda league: locked_at.append(games_stored(duel)) or lock(league))
    while play_next():
        pass
    assert locked_at == [10]


@pytest.mark.parametrize("error", [OperationalError, SystemExit], ids=["it is cut off", "it dies"])
def test_a_match_ends_whole_if_its_worker_fails_before_the_last_pair(event, monkeypatch, error):
    def fail_once(pk):
        monkeypatch.setattr(duels, "changing", changing)
        monkeypatch.setattr(arena_blocks, "play_block", None)  # Nothing is played twice.
        raise error

    changing = duels.changing
    monkeypatch.setattr(block_results.duels, "changing", fail_once)
    monkeypatch.setattr("jobs.attempts.connection.close", lambda: None)
    try:
        work()
    except SystemExit:
        Block.objects.update(due_at=timezone.now() - timedelta(seconds=5))
        work()
    assert event.duels.get().tally.games == games_stored(event.duels.get()) == 12
    assert [row.record.played for row in tables.event_table(event)] == [1, 1]


@pytest.mark.parametrize("page", ["live", "bots"])
def test_spectators_see_each_block(event, client, page):
    address = f"/events/{event.pk}/{page}/"
    play_next()
    before = client.get(address)
    assert client.get(address, headers={"If-None-Match": before["ETag"]}).status_code == 304
    play_next()
    after = client.get(address, headers={"If-None-Match": before["ETag"]})
    assert after.status_code == 200
    assert after.text != before.text


def test_a_match_whose_forfeit_is_taken_back_is_played_on(event):
    play_next()
    writes.forfeit(event.fixtures.get(), 0, by=None)
    writes.resume(event.fixtures.get(), by=None)
    work()
    duel = event.duels.get()
    assert (duel.match.over, duel.tally.games, games_stored(duel)) == (True, 12, 12)


def test_a_duel_that_an_earlier_release_left_between_two_multiples_carries_on():
    duel = duel_of(house("simple"), house("patient"), games=14, block_games=2)
    play_next()
    Duel.objects.update(block_games=6)
    Block.objects.update(first_game=None, last_game=None)
    hire(3)
    play_backwards()
    assert [game["number"] for game in stored(duel)["games"]] == list(range(1, 15))
