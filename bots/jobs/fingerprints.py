"""Take a version's fingerprint, and compare it with those that its league has already."""

from django.conf import settings
from django.db import transaction

from bots.jobs import package_cache
from bots.models import Contest, Fingerprint
from jobs import leases
from jobs.attempts import attempt, store_with_retries
from upcard_kit.arena import likeness
from upcard_kit.arena.faults import PackageError
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed


def take(lease: leases.Lease[Fingerprint]) -> None:
    job = lease.job
    with attempt(lease, version=job.version_id):
        rules, limits = Rules.from_dict(job.rules), Contest.of(job.league).limits
        seconds = 2 * settings.UPCARD_BLOCK_SECONDS
        lease.allow(seconds + limits.longest_game)
        try:
            bot = package_cache.contestant(job.version, lease.heartbeat)
            hands = likeness.fingerprint(bot, rules, Seed.from_text(job.seed), limits, lease.heartbeat, seconds)
        except PackageError:  # It has been retired since.
            hands = []
        turns = [[f"{got.do} {let.do} {let.card}" for got, let in hand] for hand in likeness.turns_of(hands, rules)]
        store_with_retries(lease, lambda: _store(lease, turns))


@transaction.atomic
def _store(lease: leases.Lease[Fingerprint], turns: list[list[str]]) -> None:
    """Under the league's lock, so that of two that end together, the second sees the first."""
    league = lease.job.league
    league.lock()
    earlier = league.fingerprints.filter(telling=True).values_list("version", "turns")
    shares = [(version, likeness.agreement(turns, theirs)) for version, theirs in earlier.iterator()]
    lease.finish(
        turns=turns,
        telling=likeness.agreement(turns, turns) >= likeness.NEARLY_IDENTICAL,
        alike=[(version, share) for version, share in shares if share >= likeness.NEARLY_IDENTICAL],
    )
