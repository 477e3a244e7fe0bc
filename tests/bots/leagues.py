"""Leagues of bots for tests. `work` does what a worker would, in this process, with the real sandbox."""

from bots import uploading
from bots.competitions import entering
from bots.work import jobs, sweeping, validating
from league import clubs
from tests.kit.sources import source
from upcard_kit.arena.packaging.packages import Upload


def bot_league(*house, name="Arena", **settings):
    league = clubs.create_league(name, kind="bots", **{"length_count": 2, **settings})
    for each in house:
        entering.enter(entering.house_bots().get(name=each), league)
    return league


def upload(user, name="Mine", code=None, league=None):
    return uploading.submit_bot(user, name, Upload("bot.py", (code or source()).encode()), league=league)


def work(most=200):
    for _ in range(most):
        sweeping.tend_all()
        if not jobs.run_next():
            sweeping.tend_all()
            if not jobs.run_next():
                return
    raise AssertionError("The work never ended.")


def ready(*arguments, **options):
    version = upload(*arguments, **options)
    while validating.validate_next():
        pass
    version.refresh_from_db()
    return version
