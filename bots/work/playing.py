"""Playing the next block of games that this worker can run."""

import logging

from django.conf import settings

from bots.models import Block, Duel
from bots.work import leases, presence, shelf
from bots.work.attempts import attempt, store_patiently
from bots.work.storing import store_block
from upcard_kit.arena import blocks, correcting
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms

logger = logging.getLogger(__name__)


def play_next() -> Duel | None:
    """Play one block, and return the match that it belongs to."""
    lease = leases.claim(Block.objects.for_worker(presence.runnable()))
    return play(lease) if lease else None


def play(lease: leases.Lease[Block]) -> Duel | None:
    fields = {"match": lease.job.duel_id, "block": lease.job.number}
    with attempt(lease, **fields):
        duel = Duel.objects.for_display().get(pk=lease.job.duel_id)
        if duel.match.over:  # An organiser has just ended it.
            raise leases.LeaseLost
        played, seconds = _play(lease, duel), lease.seconds
        store_patiently(lease, lambda: store_block(lease, played, seconds))
        logger.debug("block.stored", extra={**fields, "seconds": round(seconds, 2)})
        return duel
    return None


def _play(lease: leases.Lease[Block], duel: Duel) -> blocks.PlayedBlock:
    numbers, seed = duel.next_games(), duel.dealing
    lease.allow(blocks.longest(duel.limits, settings.UPCARD_BLOCK_SECONDS))
    if retired := [seat for seat, version in enumerate(duel.versions) if version.bot.retired]:
        return blocks.forfeit_block(duel.match.rules, seed, numbers, retired[0])  # Even if its source is kept.
    contestants: list[Contestant] = []
    for seat, version in enumerate(duel.versions):
        try:
            contestants.append(shelf.contestant(version, lease.heartbeat))
        except PackageError:
            if version.file_id:  # It passed its trial, so it is this machine that cannot install it.
                raise
            return blocks.forfeit_block(duel.match.rules, seed, numbers, seat)
    terms = Terms((contestants[0], contestants[1]), duel.match.rules, seed, duel.limits)
    luck: correcting.When = "auto" if duel.kind in (Duel.Kind.CHALLENGE, Duel.Kind.TEST) else "never"
    return correcting.play_block(terms, numbers, lease.heartbeat, seconds=settings.UPCARD_BLOCK_SECONDS, luck=luck)
