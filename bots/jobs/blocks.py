"""Play a match's next block of games, store it exactly once, and queue the one after.

A match's blocks are played in order. So a test can stop at its verdict, three faults can forfeit the rest,
and a long match goes to the back of the queue again and again.
"""

import logging
from collections.abc import Iterator

from django.conf import settings

from bots.competitions import duels
from bots.courses import marker
from bots.jobs import package_cache
from bots.models import Block, Duel, Fault, Log
from games import actions, bulk
from games.models import Game, Match
from jobs import leases
from jobs.attempts import attempt, store_with_retries
from jobs.leases import Lease
from upcard_kit.arena import blocks, luck_adjustment
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import GameRecord, Terms
from upcard_kit.arena.statistics import Verdict

logger = logging.getLogger(__name__)


def play(lease: leases.Lease[Block]) -> None:
    fields = {"match": lease.job.duel_id, "block": lease.job.number}
    with attempt(lease, **fields):
        duel = Duel.objects.for_display().get(pk=lease.job.duel_id)
        if duel.match.over:  # An organiser has just ended it.
            raise leases.LeaseLost
        played, seconds = _play(lease, duel), lease.seconds
        store_with_retries(lease, lambda: store_block(lease, played, seconds))
        logger.debug("block.stored", extra={**fields, "seconds": round(seconds, 2)})


def _play(lease: leases.Lease[Block], duel: Duel) -> blocks.PlayedBlock:
    numbers, seed = duel.next_games(), duel.parsed_seed
    lease.allow(blocks.longest(duel.limits, settings.UPCARD_BLOCK_SECONDS))
    absent = [seat for seat, version in enumerate(duel.versions) if version.bot.retired or version.bot.suspended]
    if absent and duel.kind != Duel.Kind.MARKING:  # What was handed in is marked, and its yardstick stays.
        return blocks.forfeit_block(duel.match.rules, seed, numbers, absent[0])  # Even if its source is kept.
    contestants: list[Contestant] = []
    for seat, version in enumerate(duel.versions):
        yardstick = seat == 1 and duel.kind != Duel.Kind.FIXTURE  # A teacher's own bot may use what it likes.
        try:
            allowed = duel.house_networks or yardstick
            contestants.append(package_cache.contestant(version, lease.heartbeat, house_networks=allowed))
        except PackageError:
            if version.file_id:  # It passed its trial, so it is this machine that cannot install it.
                raise
            return blocks.forfeit_block(duel.match.rules, seed, numbers, seat)
    terms = Terms((contestants[0], contestants[1]), duel.match.rules, seed, duel.limits)
    luck: luck_adjustment.When = "auto" if duel.kind in (Duel.Kind.CHALLENGE, Duel.Kind.TEST) else "never"
    return luck_adjustment.play_block(terms, numbers, lease.heartbeat, seconds=settings.UPCARD_BLOCK_SECONDS, luck=luck)


LOG_KEPT_A_BLOCK = 1_000_000
"""Characters, for each bot. A game that was forfeited keeps its log whatever is left."""


def store_block(lease: Lease[Block], played: PlayedBlock, seconds: float) -> None:
    with duels.changing(lease.job.duel_id) as duel:
        lease.finish(seconds=seconds)
        match = duel.match
        if match.over or match.game_count != played.games[0].number - 1:
            return  # An organiser ended it meanwhile.
        _add(duel, match, played)
        for forfeited in blocks.forfeit_rest(
            played, match.rules, duel.parsed_seed, match.length_count, duel.block_games
        ):
            _add(duel, match, forfeited)
        if not match.over and duel.kind == Duel.Kind.TEST and duel.bounds.verdict(duel.tally) != Verdict.UNDECIDED:
            actions.drop_remaining_games(match, None)
        if match.over:
            marker.play_on(duel)
        if match.over:
            logger.info("match.played", extra={"match": match.pk, "games": match.game_count})
        else:
            duels.queue_next_block(duel)


def _add(duel: Duel, match: Match, played: PlayedBlock) -> None:
    games = [bulk.PlayedGame(_game(record), record.hands, record.moves) for record in played.games]
    bulk.add_games(match, games)
    duels.add(duel, [each.game for each in games], played.tally.luck)
    Fault.objects.bulk_create(_faults(duel, played))
    Log.objects.bulk_create(_logs(duel, played), batch_size=20)


def _game(record: GameRecord) -> Game:
    game = Game(number=record.number, first_dealer=record.first_dealer)
    if record.forfeit:
        game.ending, game.forfeited_by = Game.Ending.FORFEIT, record.forfeit.seat
    elif record.stopped:
        game.ending = Game.Ending.TIME
    return game


def _faults(duel: Duel, played: PlayedBlock) -> Iterator[Fault]:
    for record in played.games:
        if record.forfeit:
            fault = Fault(duel=duel, game=record.number, **vars(record.forfeit))
            if duel.versions[fault.seat].bot.retired:  # Nothing that it said is kept.
                fault.reason = Fault.RETIRED if fault.reason == blocks.GAVE_UP else ""
            yield fault


def _logs(duel: Duel, played: PlayedBlock) -> Iterator[Log]:
    for seat, version in enumerate(duel.versions):
        room = LOG_KEPT_A_BLOCK
        for record in () if version.bot.house or version.bot.retired else played.games:
            if lines := record.logs[seat]:
                room -= sum(len(text) for _, _, text in lines)
                if room < 0 and not record.forfeit:
                    lines = [(1, 0, "[This game's log is not kept: the earlier games printed too much.]")]
                yield Log(duel=duel, game=record.number, seat=seat, lines=lines)
