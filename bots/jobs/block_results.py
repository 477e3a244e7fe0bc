"""Store a match's blocks exactly once and in order, however they were played.

A block that was played ahead is held in its own row, where nothing shows it, and is claimed again when its turn comes.
So a test stops at its verdict, and three faults forfeit the rest, as if no later block had been played.

Storing takes the match's lock. Only the pair of games that ends a match is stored under its league's lock too.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

from bots.competitions import block_queue, duels
from bots.courses import marker
from bots.jobs import held_games
from bots.models import Block, Duel, Fault, Log
from games import actions, bulk
from games.deletion import purge
from games.models import Game, Match
from jobs.leases import Lease, LeaseLost
from upcard_kit.arena import blocks
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import GameRecord
from upcard_kit.arena.statistics import Tally, Verdict

logger = logging.getLogger(__name__)


def store_block(lease: Lease[Block], played: PlayedBlock, seconds: float) -> None:
    """Store the games, or hold them until their turn. It is safe to call this again after an error."""
    with duels.locked(lease.job.duel_id) as duel:
        if lease.job.ahead and not _has_its_turn(lease.job, duel):
            _hold(lease, duel, played, seconds)
            return
        lease.charged, played = True, _unstored(duel, _with_forfeits(duel, played))
        last = played.games[-1].number
        if last < duel.match.length_count or not (duel.event_id or duel.submission_id):
            _finish(lease, duel, played, seconds)
            return
        earlier, played = played.games[:-2], replace(played, games=played.games[-2:])
        lease.update(held=held_games.pack(played), last_game=last)  # For the next worker, if this one dies.
        if earlier:
            _add(duel, PlayedBlock(earlier, Tally()))
    with duels.changing(duel.pk) as duel:
        _finish(lease, duel, _unstored(duel, played), seconds)


def _hold(lease: Lease[Block], duel: Duel, played: PlayedBlock, seconds: float) -> None:
    lease.update(held=held_games.pack(played), seconds=seconds, last_game=played.games[-1].number)
    lease.hand_back()
    lease.charged = False  # Whoever stores the games charges for them.
    _queue_rest(lease.job, duel, played)


def _with_forfeits(duel: Duel, played: PlayedBlock) -> PlayedBlock:
    """Add the rest of the match, if a bot has given it up."""
    rest = blocks.forfeit_rest(played, duel.match.rules, duel.parsed_seed, duel.match.length_count, duel.block_games)
    return replace(played, games=[game for block in (played, *rest) for game in block.games])


def _has_its_turn(block: Block, duel: Duel) -> bool:
    """Whether a block that began ahead could now begin in its turn."""
    return duel.absent_seat is None and Block.objects.playable().filter(pk=block.pk, ahead=False).exists()


def _unstored(duel: Duel, played: PlayedBlock) -> PlayedBlock:
    """Leave out the games that an interrupted attempt has stored."""
    games = [game for game in played.games if game.number > duel.match.game_count]
    if duel.match.over or not games or games[0].number != duel.match.game_count + 1:
        raise LeaseLost  # An organiser has ended the match, or changed its games.
    return replace(played, games=games)


def _finish(lease: Lease[Block], duel: Duel, played: PlayedBlock, seconds: float) -> None:
    match, last = duel.match, played.games[-1].number
    lease.finish(seconds=seconds, last_game=last, held=None)
    _add(duel, played)
    # Only at these points, so that where a test stops does not depend on how fast its bots happened to be.
    checked = duel.kind == Duel.Kind.TEST and not match.over and last % duel.block_games == 0
    if checked and duel.bounds.verdict(duel.tally) != Verdict.UNDECIDED:
        actions.drop_remaining_games(match, None)
    if match.over:
        marker.play_on(duel)
    if match.over:
        logger.info("match.played", extra={"match": match.pk, "games": match.game_count})
    _queue_rest(lease.job, duel, played)


def _queue_rest(block: Block, duel: Duel, played: PlayedBlock) -> None:
    """Queue the games that the block had no time for, and whatever comes next."""
    if rest := range(played.games[-1].number + 1, block.games.stop):
        block_queue.add_ahead(duel, rest)
    block_queue.update(duel)


def _add(duel: Duel, played: PlayedBlock) -> None:
    if duel.match.played_on is None and duel.event:
        duel.match.played_on = duel.event.league.today()
        Match.objects.filter(pk=duel.pk).update(played_on=duel.match.played_on)
    # A forfeit that an organiser has taken back leaves games with nothing in them.
    purge(duel.match.games.filter(number__gt=duel.match.game_count, over=False))
    games = [bulk.PlayedGame(_game(record), record.hands, record.moves) for record in played.games]
    bulk.add_games(duel.match, games)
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
        for record in () if version.bot.house or version.bot.retired else played.games:
            if lines := record.logs[seat]:
                yield Log(duel=duel, game=record.number, seat=seat, lines=lines)
