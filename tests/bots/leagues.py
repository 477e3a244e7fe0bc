"""Leagues of bots for tests. `work` does what a worker would, in this process, with the real sandbox."""

from bots import versions
from bots.competitions import entries
from bots.jobs import blocks, capabilities, scheduler, trials
from bots.models import Block, Duel, Validation
from jobs import leases
from league import leagues
from tests.kit.sources import source
from tests.support.jobs import run_next_job
from upcard_kit.arena.packaging.packages import Upload


def bot_league(*house, name="Arena", **settings):
    league = leagues.create_league(name, kind="bots", **{"length_count": 2, **settings})
    for each in house:
        entries.enter(entries.house_bots().get(name=each), league)
    return league


def upload(user, name="Mine", code=None, league=None):
    return versions.submit_bot(user, name, Upload("bot.py", (code or source()).encode()), league=league)


def work(most=200):
    for _ in range(most):
        scheduler.sweep()
        if not run_next_job():
            scheduler.sweep()
            if not run_next_job():
                return
    raise AssertionError("The work never ended.")


def play_next():
    """Play one block and nothing else, and return its match."""
    if lease := leases.claim(Block.objects.for_worker(capabilities.runnable())):
        blocks.play(lease)
        return Duel.objects.for_display().filter(pk=lease.job.duel_id).first()
    return None


def validate_next():
    """Run one trial and nothing else, and return its version."""
    if lease := leases.claim(Validation.objects.for_worker(capabilities.runnable())):
        trials.validate(lease)
        return lease.job.version
    return None


def ready(*arguments, **options):
    version = upload(*arguments, **options)
    while validate_next():
        pass
    version.refresh_from_db()
    return version
