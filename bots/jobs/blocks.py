"""Play a block of a match's games, in its turn or ahead of it. `block_results` stores them."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import Error

from bots.competitions import block_queue, duels
from bots.jobs import held_games, package_cache
from bots.jobs.block_results import store_block
from bots.models import Block, Duel
from jobs import queue
from jobs.attempts import attempt, store_with_retries
from jobs.leases import Lease, LeaseLost, Stopping
from jobs.models import Share
from jobs.tasks import wake_workers
from upcard_kit.arena import blocks, luck_adjustment
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms

logger = logging.getLogger(__name__)

LOOK_UP_SECONDS = 1
"""How often a block that is ahead asks whether it should give way."""
LOG_KEPT_A_BLOCK = 1_000_000
"""Characters, for each bot. A game that was forfeited keeps its log whatever is left."""


def play(lease: Lease[Block]) -> None:
    block = lease.job
    fields = {"match": block.duel_id, "block": block.number}
    with attempt(lease, **fields):
        duel = _begin(lease)
        held = held_games.unpack(block.held) if duel.absent_seat is None else None
        played, earlier = held or _play(lease, duel), block.seconds if held else 0
        seconds = earlier + lease.seconds
        store_with_retries(lease, lambda: store_block(lease, played, seconds))
        if earlier:
            Share.charge(block.account_id, earlier)
        logger.debug("block.played", extra={**fields, "seconds": round(seconds, 2)})


def _begin(lease: Lease[Block]) -> Duel:
    """Settle which games the block has, and offer the ones after them to an idle worker."""
    block = lease.job
    with duels.locked(block.duel_id) as duel:
        if duel.match.over:  # An organiser has just ended it.
            raise LeaseLost
        if not block.games:
            games = block_queue.planned(duel, duel.match.game_count + 1)
            block.first_game, block.last_game = games[0], games[-1]
            lease.update(first_game=block.first_game, last_game=block.last_game)
        offered = block_queue.update(duel)
    if offered:
        wake_workers(queue.wakeups_due())
    return duel


def _play(lease: Lease[Block], duel: Duel) -> PlayedBlock:
    block, rules, seed = lease.job, duel.match.rules, duel.parsed_seed
    numbers = range(max(block.games.start, duel.match.game_count + 1), block.games.stop)
    lease.allow(blocks.longest(duel.limits, settings.UPCARD_BLOCK_SECONDS))
    if duel.absent_seat is not None:
        if block.ahead:  # The bot may be back by the block's turn.
            raise Stopping
        return blocks.forfeit_block(rules, seed, numbers, duel.absent_seat)  # Even if its source is kept.
    heartbeat = _heartbeat(lease)
    contestants: list[Contestant] = []
    for seat, version in enumerate(duel.versions):
        yardstick = seat == 1 and duel.kind != Duel.Kind.FIXTURE  # A teacher's own bot may use what it likes.
        try:
            allowed = duel.house_networks or yardstick
            contestants.append(package_cache.contestant(version, heartbeat, house_networks=allowed))
        except PackageError:
            if version.file_id:  # It passed its trial, so it is this machine that cannot install it.
                raise
            return blocks.forfeit_block(rules, seed, numbers, seat)
    terms = Terms((contestants[0], contestants[1]), rules, seed, duel.limits)
    seconds = settings.UPCARD_BLOCK_SECONDS
    played = luck_adjustment.play_block(terms, numbers, heartbeat, seconds=seconds, luck=_luck(duel))
    _shorten_logs(played)
    return played


def _heartbeat(lease: Lease[Block]) -> Callable[[], None]:
    """The lease's heartbeat. Until the block's turn comes, it also stops play if another job needs the worker."""
    looked = time.monotonic()

    def heartbeat() -> None:
        nonlocal looked
        lease.heartbeat()
        if lease.charged or time.monotonic() - looked < LOOK_UP_SECONDS:
            return
        looked = time.monotonic()
        with suppress(Error):  # The lease's next renewal deals with a database that has gone.
            row = Block.objects.filter(pk=lease.job.pk, lease=lease.job.lease)
            if (ahead := row.values_list("ahead", flat=True).first()) is None:
                raise LeaseLost
            lease.charged = not ahead
            if ahead and queue.should_give_way():
                raise Stopping

    return heartbeat


def _luck(duel: Duel) -> luck_adjustment.When:
    if duel.kind not in (Duel.Kind.CHALLENGE, Duel.Kind.TEST):
        return "never"
    # Slow bots have short blocks, from whose time the kit could not tell that they are slow.
    return "always" if duel.seconds_a_game > luck_adjustment.SECONDS_A_THOUGHTFUL_GAME else "auto"


def _shorten_logs(played: PlayedBlock) -> None:
    for seat in (0, 1):
        room = LOG_KEPT_A_BLOCK
        for record in played.games:
            lines = record.logs[seat]
            room -= sum(len(text) for _, _, text in lines)
            if lines and room < 0 and not record.forfeit:
                lines[:] = [(1, 0, "[This game's log is not kept: the earlier games printed too much.]")]
