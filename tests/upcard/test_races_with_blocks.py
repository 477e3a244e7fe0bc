"""A block is stored without its league's lock, so each write that can meet one is made to, in both orders.

SQLite lets in one writer at a time, so these need PostgreSQL.
"""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event as Flag
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from accounts.deletion import delete_account
from backups.league_files import export_league, load_league
from bots import replays, versions
from bots.competitions import duels, entries, tournaments
from bots.courses import contests
from bots.jobs import block_results, blocks
from bots.models import Block, Duel, Log
from games.models import Game, Match
from league import events, leagues, merges
from league.draw import manual_pairings
from league.draw.entries import withdraw
from league.models import Entry, League
from league.results import previews, scopes, writes
from moderation import suspensions
from tests.bots.classes import hand_in, make_contest
from tests.bots.jobs.workers import hire, play_backwards, stored, take
from tests.bots.leagues import play_next, work
from tests.kit.sources import source
from tests.support.site import wait_until
from tests.upcard.test_races import together

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.needs("postgres")]

WRITES = {
    "cancel": lambda cup: tournaments.cancel(cup.event, by=None),
    "pause": lambda cup: tournaments.pause(cup.event, paused=True),
    "void the duel": lambda cup: duels.void(cup.duel, by=None),
    "void": lambda cup: writes.void(cup.fixture, by=None),
    "forfeit": lambda cup: writes.forfeit(cup.fixture, 0, by=None),
    "stop": lambda cup: writes.stop_match(cup.fixture, by=None),
    "withdraw": lambda cup: withdraw(cup.event, cup.fixture.home),
    "unpair": lambda cup: manual_pairings.unpair(cup.fixture),
    "merge": lambda cup: merges.merge_players(*cup.fixture.players),
    "change the rules": lambda cup: leagues.change_league(cup.league, house_rules={"target": 50}),
    "suspend": lambda cup: suspensions.suspend(cup.league),
    "retire": lambda cup: versions.retire(cup.version.bot),
    "delete the event": lambda cup: events.delete_event(cup.event),
    "delete the league": lambda cup: leagues.delete_league(cup.league),
    "delete the sponsor": lambda cup: delete_account(cup.sponsor),
    "prune": lambda cup: replays.prune(timezone.now()),
    "rebuild": lambda cup: call_command("rebuild", stdout=io.StringIO()),
}


@pytest.fixture
def cup(organiser, member, monkeypatch):
    """One match of three blocks. A house bot stands in for the upload, and leaves a log."""

    def play_block(terms, numbers, heartbeat, **options):
        played = real(terms, numbers, heartbeat, **options)
        for game in played.games:
            for seat in (0, 1):
                game.keep_log(seat, None, "A secret")
        return played

    real = blocks.luck_adjustment.play_block
    monkeypatch.setattr(blocks.luck_adjustment, "play_block", play_block)
    monkeypatch.setattr(blocks.package_cache, "contestant", lambda *given, **options: blocks.Contestant("simple"))
    monkeypatch.setattr("jobs.tasks.send_on_commit", lambda *given, **options: None)
    monkeypatch.setattr("jobs.queue._runtimes", lambda: ["house", "python"])
    league = make_contest(organiser)
    contests.change(league, block_games=4)
    entries.enter(entries.house_bots().get(name="simple"), league)
    version = hand_in(member, league, source())
    event = tournaments.launch(league, "Cup", format="swiss", length_count=12, planned_rounds=1)
    fixture = event.fixtures.for_display().get()
    return SimpleNamespace(
        league=league, event=event, fixture=fixture, duel=event.duels.get(), version=version, sponsor=organiser
    )


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
        return cursor.fetchone()


def overlap(first, second):
    """Run `first(pause)` up to its pause. Let it go on once `second` has ended, or is waiting for it."""
    paused, go_on = Flag(), Flag()

    def run(act, *arguments):
        try:
            return act(*arguments)
        finally:
            paused.set()
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        try:
            early = pool.submit(run, first, lambda: paused.set() or go_on.wait(60))
            assert paused.wait(60)
            late = pool.submit(run, second)
            wait_until(lambda: late.done() or someone_waits())
        finally:
            go_on.set()
    early.result()
    return late.result()


def storing(lease, monkeypatch):
    """Play a block, and pause when its games are written but not committed."""

    def play(pause):
        add = block_results._add
        monkeypatch.setattr(block_results, "_add", lambda *given: add(*given) or pause())
        blocks.play(lease)

    return play


def state():
    return [stored(duel) for duel in Duel.objects.all()], list(Entry.objects.order_by("pk").values())


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("block", [0, 2], ids=["first block", "last block"])
@pytest.mark.parametrize("first", ["worker", "organiser"])
def test_a_write_that_meets_a_block_leaves_everything_whole(cup, monkeypatch, caplog, write, block, first):
    def organiser(pause=lambda: None):
        with transaction.atomic():
            with suppress(ValidationError), transaction.atomic():
                WRITES[write](cup)
            pause()

    for _ in range(block):
        blocks.play(*take())
    [lease] = take()
    if first == "worker":
        overlap(storing(lease, monkeypatch), organiser)
    else:
        played = blocks._play(lease, Duel.objects.for_display().get())
        monkeypatch.setattr(blocks, "_begin", lambda lease: cup.duel)
        monkeypatch.setattr(blocks, "_play", lambda *given: played)
        overlap(organiser, lambda: blocks.play(lease))

    assert {record.message for record in caplog.records} & {"job.failed", "job.not_stored"} == set()
    for match in Match.objects.all():
        numbers = list(match.games.order_by("number").values_list("number", flat=True))
        assert numbers == list(range(1, match.game_count + 1))
    assert not Log.objects.filter(duel__home__bot__retired=True, seat=0)
    assert not Log.objects.filter(duel__away__bot__retired=True, seat=1)
    before = state()
    call_command("rebuild", stdout=io.StringIO())
    assert state() == before


def test_a_block_is_stored_while_someone_holds_the_league(cup):
    def hold(pause):
        with transaction.atomic():
            cup.league.lock()
            pause()

    def store():
        with connection.cursor() as cursor:
            cursor.execute("SET lock_timeout = '1ms'")
        return play_next().match.game_count

    assert overlap(hold, store) == 4


def test_a_league_file_has_all_of_a_block_or_none(cup, monkeypatch):
    def report(done, total):
        if done == 9:  # The matches have been written, and their games have not.
            together(play_next)

    play_next()
    export_league(cup.league, file := io.BytesIO(), report)
    file.seek(0)
    copy = load_league(file)
    assert Game.objects.filter(match=cup.duel.pk).count() == 8
    assert Game.objects.filter(match__fixture__event__season__league=copy).count() == 4


def test_a_block_is_not_taken_for_an_effect_of_an_organisers_change(cup):
    shown = []

    def preview(pause):
        shown.append(previews.preview(previews.Change(pause, scopes.of_events(cup.league, [cup.event]))))

    overlap(preview, play_next)
    assert shown[0].notes == ["No result or final table changes."]


def test_blocks_that_end_together_are_each_stored_once(cup):
    hire(3)
    together(*(lambda lease=lease: blocks.play(lease) for lease in take(3)))
    play_backwards()
    work()
    assert [game["number"] for game in stored(cup.duel)["games"]] == list(range(1, 13))
    assert list(Block.objects.values_list("done", "attempts")) == [(True, 1)] * 3
    assert League.objects.get().current_season().events.get().finished
