import time
from datetime import timedelta

import pytest
from django.apps import apps
from django.db.models import F
from django.utils import timezone

from bots.competitions import duels, entries, tournaments
from bots.courses import contests
from bots.jobs import scheduler
from bots.models import Block, Duel, Validation
from jobs import leases, presence, queue, tasks
from jobs.models import HALF_LIFE_SECONDS, Job, RequestJob, Share, Worker
from jobs.scheduler import wake_for_jobs
from league import leagues
from tests.bots.leagues import bot_league, ready, upload, work
from tests.kit.sources import source
from tests.support.jobs import run_next_job

pytestmark = pytest.mark.django_db


def contest_of(user, events=1, **settings):
    league = contests.create(f"{user}'s", user, preset="classic", public=True)
    for bot in entries.house_bots().filter(name__in=["random", "simple"]):
        entries.enter(bot, league)
    settings = {"format": "round_robin", "length_count": 2, **settings}
    return [tournaments.launch(league, f"Cup {number}", **settings) for number in range(events)]


def next_account():
    return leases.claim(Block.objects.claimable()).job.account


def test_an_account_with_many_events_holds_up_another_for_one_block_at_most(member, outsider):
    contest_of(member, events=8)
    contest_of(outsider)
    assert [run_next_job().account for _ in range(3)] == [member, outsider, member]


def test_work_in_hand_counts_before_it_is_done(member, outsider):
    for user in (member, outsider):
        contest_of(user, events=2)
    accounts = [next_account() for _ in range(4)]
    assert set(accounts[:2]) == set(accounts[2:]) == {member, outsider}


def test_time_that_was_used_long_ago_is_forgiven(member, outsider):
    for user in (member, outsider):
        contest_of(user, events=2)
    Share.charge(member.pk, 10_000)
    Share.charge(outsider.pk, 100)
    assert next_account() == outsider
    Share.objects.filter(pk=member.pk).update(counted_at=F("counted_at") - 10_000 * HALF_LIFE_SECONDS)
    assert next_account() == member


@pytest.mark.needs("sandbox")
def test_a_trial_is_in_the_same_share_and_its_sleep_is_charged(member, outsider):
    contest_of(member)
    upload(member, code=source(top="import time; time.sleep(0.5)"))
    started = time.monotonic()
    assert isinstance(run_next_job(), Validation)
    assert 0.45 < Share.objects.get(pk=member.pk).seconds <= time.monotonic() - started
    upload(member, "Second")
    contest_of(outsider)
    assert run_next_job().account == outsider


def test_a_league_still_counts_against_whoever_started_it_after_they_hand_it_on(member, outsider):
    [first] = contest_of(member)
    leagues.appoint(first.league, outsider)
    leagues.dismiss(first.league, member)
    tournaments.launch(first.league, "Another", format="round_robin")
    assert {block.account for block in Block.objects.all()} == {member}


@pytest.mark.needs("sandbox")
def test_a_ladders_match_and_a_challenge_count_against_the_author(member):
    league = bot_league("simple")
    version = ready(member, league=league)
    challenge = duels.challenge(member, version, entries.house_bots().first().versions.get(), "classic", 20)
    tournaments.launch(league, "Ladder", format="ladder")
    scheduler.sweep()
    assert challenge.blocks.get().account == member
    assert {(block.duel.home.bot.owner, block.account) for block in Block.objects.all()} <= {(member,) * 2, (None,) * 2}
    assert Block.objects.filter(duel__event__isnull=False).exists()


def test_the_scheduler_leaves_a_trial_to_the_workers_of_matches(member, monkeypatch):
    version = upload(member)
    sent = []
    monkeypatch.setattr(tasks, "send_on_commit", lambda task, queue, **options: sent.append((task, queue)))
    wake_for_jobs()
    version.refresh_from_db()
    assert (version.pending, sent) == (True, [(tasks.take_jobs, "matches")])


def test_blocks_cut_short_by_time_make_up_the_same_match(settings):
    def play(name):
        event = tournaments.launch(
            bot_league("random", "simple", name=name), "Cup", format="round_robin", length_count=8
        )
        event.duels.update(seed="the same")
        work()
        duel = event.duels.get()
        return [block.number for block in duel.blocks.order_by("number")], duel.tally, duel.match.game_count

    whole = play("Whole")
    settings.UPCARD_BLOCK_SECONDS = 0
    cut = play("Cut")
    assert (whole[0], cut[0], whole[2]) == ([0], [0, 1, 2, 3], 8)
    assert cut[1:] == whole[1:]


def test_a_duel_that_the_first_release_left_half_played_finishes(settings):
    """Its blocks were all of one size, and name no account."""
    league = bot_league("random", "simple")
    contests.change(league, block_games=4)
    tournaments.launch(league, "Cup", format="round_robin", length_count=10)
    run_next_job()
    assert list(Block.objects.order_by("pk").values_list("number", "done", "account")) == [
        (0, True, None),
        (1, False, None),
    ]
    settings.UPCARD_BLOCK_SECONDS = 0
    work()
    duel = Duel.objects.get()
    assert (duel.match.over, duel.tally.games) == (True, 10)
    assert [game.number for game in duel.match.games.order_by("number")] == list(range(1, 11))


def test_every_model_of_jobs_is_a_kind_in_the_queue():
    assert {kind.model for kind in queue.kinds()} == {model for model in apps.get_models() if issubclass(model, Job)}


def test_an_event_moves_on_after_its_job_without_a_sweep():
    event = tournaments.launch(bot_league("random", "simple"), "Cup", format="round_robin")
    tasks.take_jobs()
    event.refresh_from_db()
    assert event.finished


def test_tidying_forgets_a_worker_that_has_long_been_silent():
    Worker.objects.create(name="dead", queues="matches", seen_at=timezone.now() - timedelta(hours=2))
    presence.report("chores", 1)
    tasks.tidy()
    assert Worker.objects.get().name == presence.name()


@pytest.fixture
def full_worker(member, monkeypatch):
    """A worker of two slots, both held by the member's blocks. What it claims next is left unrun."""
    Worker.objects.create(name=presence.name(), queues="matches", slots=2)
    monkeypatch.setattr(presence, "_slots", 2)
    contest_of(member, events=3)
    assert [next_account(), next_account()] == [member, member]
    return lambda: (lease := queue._claim(["python", "house"])) and lease.job


def test_another_accounts_trial_has_the_spare_process(full_worker, outsider):
    version = upload(outsider)
    assert queue.wakeups_due() == 1
    assert full_worker() == version.validation


def test_the_spare_process_is_not_for_the_account_that_holds_the_slots(full_worker, member):
    upload(member)
    assert queue.wakeups_due() == 0
    assert full_worker() is None


def test_the_spare_process_plays_no_blocks(full_worker, outsider):
    contest_of(outsider)
    assert full_worker() is None


def test_the_spare_process_does_no_work_for_visitors(full_worker):
    RequestJob.objects.create(title="Export")
    assert full_worker() is None


def test_an_idle_queue_is_looked_at_in_one_query(django_assert_num_queries):
    with django_assert_num_queries(1):
        assert run_next_job() is None
    with django_assert_num_queries(1):
        assert queue.wakeups_due() == 0


@pytest.fixture
def wakeups(monkeypatch):
    sent = []
    monkeypatch.setattr(tasks, "send_on_commit", lambda task, **options: sent.append(task))
    return sent


def test_a_worker_wakes_nobody_for_the_job_that_it_takes_next(member, wakeups):
    contest_of(member, events=2)
    wakeups.clear()
    tasks.take_jobs()
    assert not Duel.objects.in_play().exists()
    assert wakeups == []


def test_a_worker_wakes_another_for_the_jobs_that_it_leaves(member, wakeups):
    Worker.objects.create(name=presence.name(), queues="matches", slots=2)
    contest_of(member, events=3)
    wakeups.clear()
    tasks.take_jobs()
    assert wakeups == [tasks.take_jobs]


def test_the_queries_of_a_round_robin_of_three(django_assert_max_num_queries):
    """Each match is a whole round. This counts both workers' parts, and savepoints too."""
    event = tournaments.launch(bot_league("random", "simple", "patient"), "Cup", format="round_robin", length_count=4)
    with django_assert_max_num_queries(415):
        tasks.take_jobs()
        tasks.fire_timers()
    event.refresh_from_db()
    assert event.finished
