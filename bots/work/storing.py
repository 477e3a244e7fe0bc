"""Storing a played block, exactly once, and queueing the next.

A match's blocks are played in order. So a test can stop at its verdict, three faults can forfeit the rest,
and a long match goes to the back of the queue again and again.
"""

import logging
from collections.abc import Iterator

from bots.competitions import duelling, tallying
from bots.models import Block, Duel, Fault, Log
from bots.work.leases import Lease
from games import bulk, writing
from games.models import Game, Match
from upcard_kit.arena import blocks
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import GameRecord
from upcard_kit.arena.statistics import Verdict

logger = logging.getLogger(__name__)

LOG_KEPT_A_BLOCK = 1_000_000
"""Characters, for each bot. A game that was forfeited keeps its log whatever is left."""


def store_block(lease: Lease[Block], played: PlayedBlock, seconds: float) -> None:
    with duelling.changing(lease.job.duel_id) as duel:
        lease.finish(seconds=seconds)
        match = duel.match
        if match.over or match.game_count != played.games[0].number - 1:
            return  # An organiser ended it meanwhile.
        _add(duel, match, played)
        for forfeited in blocks.forfeit_rest(played, match.rules, duel.dealing, match.length_count, duel.block_games):
            _add(duel, match, forfeited)
        if not match.over and duel.kind == Duel.Kind.TEST and duel.bounds.verdict(duel.tally) != Verdict.UNDECIDED:
            writing.stop_match(match, None)
        if match.over:
            logger.info("match.played", extra={"match": match.pk, "games": match.game_count})
        else:
            duelling.queue_next_block(duel)


def _add(duel: Duel, match: Match, played: PlayedBlock) -> None:
    games = [bulk.PlayedGame(_game(record), record.hands, record.moves) for record in played.games]
    bulk.add_games(match, games)
    tallying.add(duel, [each.game for each in games], played.tally.luck)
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
