"""Take a version's fingerprint, and compare it with the house bots and with those that its league has already."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from bots.competitions.entries import house_bots
from bots.jobs import package_cache
from bots.models import Contest, Fingerprint, Version
from jobs import leases
from jobs.attempts import attempt, store_with_retries
from upcard_kit.arena import fingerprints, likeness
from upcard_kit.arena.faults import PackageError
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

HOUSE_SECONDS = 120
"""Ample time for the house bots to answer, and for the comparisons."""

Shares = dict[int, float | None]
"""By each version that was compared: the share of decisions that agree, if the two are alike."""


def take(lease: leases.Lease[Fingerprint]) -> None:
    job = lease.job
    with attempt(lease, version=job.version_id):
        contest, seconds = Contest.of(job.league), 2 * settings.UPCARD_BLOCK_SECONDS
        limits, rules, seed = contest.limits, Rules.from_dict(job.rules), Seed.from_text(job.seed)
        lease.allow(seconds + max(limits.longest_game, limits.longest_sitting) + HOUSE_SECONDS)
        try:
            bot = package_cache.contestant(job.version, lease.heartbeat, house_networks=contest.house_networks)
        except PackageError:  # It has been retired since.
            recording = fingerprints.Recording(rules, seed, {})
        else:
            recording = fingerprints.record(bot, rules, seed, limits, lease.heartbeat, seconds)
        turns, house = recording.fingerprint, likeness.with_house(recording, lease.heartbeat)
        versions = Version.objects.filter(bot__in=house_bots(), bot__name__in=house).values_list("pk", "bot__name")
        shares = _compare(turns, _comparable(job), lease.heartbeat) | {pk: house[name] for pk, name in versions}
        store_with_retries(lease, lambda: _store(lease, turns, shares))


def _comparable(job: Fingerprint) -> QuerySet[Fingerprint]:
    return job.league.fingerprints.filter(done=True, telling=True, format=fingerprints.FORMAT, rules=job.rules)


def _compare(turns: fingerprints.Fingerprint, others: QuerySet[Fingerprint], heartbeat: Callable[[], object]) -> Shares:
    shares = {}
    for pk in list(others.values_list("pk", flat=True)):
        heartbeat()
        for version, stored in Fingerprint.objects.filter(pk=pk).values_list("version", "hands"):
            theirs = {deal: [fingerprints.Turn(*turn) for turn in hand] for deal, hand in stored.items()}
            shares[version] = likeness.between(turns, theirs)
    return shares


@transaction.atomic
def _store(lease: leases.Lease[Fingerprint], turns: fingerprints.Fingerprint, shares: Shares) -> None:
    """Under the league's lock, so that of two that end together, the second sees the first."""
    job = lease.job
    job.league.lock()
    shares = shares | _compare(turns, _comparable(job).exclude(version__in=shares), lambda: None)
    alike = dict(job.alike) | {version: share for version, share in shares.items() if share}
    lease.finish(format=fingerprints.FORMAT, hands=turns, telling=likeness.is_telling(turns), alike=[*alike.items()])
