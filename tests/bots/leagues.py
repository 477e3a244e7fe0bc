"""Leagues of bots for tests. `work` does what a worker would, in this process, with the real sandbox."""

from bots import versions
from bots.competitions import entries
from bots.jobs import scheduler, trials
from jobs import queue
from league import leagues
from tests.kit.sources import source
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
        if not queue.run_next():
            scheduler.sweep()
            if not queue.run_next():
                return
    raise AssertionError("The work never ended.")


def ready(*arguments, **options):
    version = upload(*arguments, **options)
    while trials.validate_next():
        pass
    version.refresh_from_db()
    return version
