"""Try a new version in the sandbox, and record the verdict."""

import logging

from django.db import transaction

from bots.competitions import entries
from bots.jobs import package_cache
from bots.models import Contest, Validation, Version
from jobs import leases
from jobs.attempts import attempt, store_with_retries
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.trials import Trial, longest, try_out
from upcard_kit.gin.rules import PRESETS

logger = logging.getLogger(__name__)

LOG_KEPT = 20_000


def validate(lease: leases.Lease[Validation]) -> None:
    with attempt(lease, version=lease.job.version_id):
        trial = _try(lease)
        store_with_retries(lease, lambda: _store(lease, trial))
        logger.info("version.validated", extra={"version": lease.job.version_id, "ready": not trial.problem})


def _try(lease: leases.Lease[Validation]) -> Trial:
    version, league = lease.job.version, lease.job.league
    rules = league.rules if league else PRESETS["eaai" if version.runtime == "eaai" else "classic"]
    contest = Contest.of(league) if league else Contest().within_quotas()
    lease.allow(longest(contest.limits))
    try:
        bot = package_cache.contestant(version, lease.heartbeat, house_networks=contest.house_networks)
        return try_out(bot, rules, contest.limits, lease.heartbeat)
    except PackageError as error:
        problem, _, log = str(error).partition("\n")
        return Trial(0, problem, log, 0)


@transaction.atomic
def _store(lease: leases.Lease[Validation], trial: Trial) -> None:
    log, half = trial.log, LOG_KEPT // 2
    if len(log) > LOG_KEPT:
        log = f"{log[:half]}\n[{len(log) - LOG_KEPT:,} characters are left out here.]\n{log[-half:]}"
    lease.finish(hands=trial.hands, problem=trial.problem, log=log)
    status = Version.Status.FAILED if trial.problem else Version.Status.READY
    pace = {"seconds_a_game": trial.seconds_a_game, "sleep_a_game": trial.sleep_a_game}
    Version.objects.filter(pk=lease.job.version_id).update(status=status, **pace)
    entries.join_events(lease.job.version.bot)
