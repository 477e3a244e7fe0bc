"""The format of `Block.held`: games that have been played, and cannot be stored yet."""

import json
from dataclasses import astuple
from typing import Any

from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import Forfeit, GameRecord
from upcard_kit.arena.statistics import Luck, Tally
from upcard_kit.gin.cards import Card
from upcard_kit.gin.scoring import HandFacts

FORMAT = 1


def pack(played: PlayedBlock) -> bytes:
    """Of the tally it keeps only the luck, because the rest is counted from the games as they are stored."""
    games = [vars(game) | {"forfeit": game.forfeit and vars(game.forfeit)} for game in played.games]
    held = {"format": FORMAT, "games": games, "luck": astuple(played.tally.luck), "gave_up": played.gave_up}
    return json.dumps(held, default=lambda value: value.hex() if isinstance(value, bytes) else str(value)).encode()


def unpack(data: bytes | memoryview | None) -> PlayedBlock | None:
    """None if there are no games, or they are in another release's format. The block is then played again."""
    if not data or (held := json.loads(bytes(data)))["format"] != FORMAT:
        return None
    return PlayedBlock([_game(**game) for game in held["games"]], Tally(luck=Luck(*held["luck"])), held["gave_up"])


def _game(hands: list[Any], moves: list[str], forfeit: Any, logs: list[Any], **rest: Any) -> GameRecord:
    return GameRecord(
        hands=[_facts(HandFacts(*hand)) for hand in hands],
        moves=[bytes.fromhex(hand) for hand in moves],
        forfeit=forfeit and _forfeit(**forfeit),
        logs=tuple([tuple(line) for line in lines] for lines in logs),
        **rest,
    )


def _facts(facts: HandFacts) -> HandFacts:
    return facts if facts.upcard is None else facts._replace(upcard=Card(str(facts.upcard)))


def _forfeit(moves: str | None, **rest: Any) -> Forfeit:
    return Forfeit(moves=None if moves is None else bytes.fromhex(moves), **rest)
