"""A table that has ended, as the match file that `upcard verify` checks."""

import json
from collections import defaultdict

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from cardroom.models import Table
from upcard_kit.arena import transcripts
from upcard_kit.gin.game import Game
from upcard_kit.gin.moves import Move
from upcard_kit.gin.packing import replay


def match_file(table: Table) -> HttpResponse:
    if not (table.over and table.begun):
        raise PermissionDenied("The seed and the download appear when the game is over.")
    if not table.from_seed:
        raise PermissionDenied("This game began before it had a table, so it has no seed to check.")
    packed = defaultdict(list)
    for hand in table.hands.all():
        packed[hand.game].append(bytes(hand.moves))
    games = [(_played(table, number, packed[number]), packed[number]) for number in range(1, table.game.number + 1)]
    lines = transcripts.table_lines(table.names, games, table.quitter)
    headers = {"Content-Disposition": f'attachment; filename="table-{table.key[:8]}.jsonl"'}
    return HttpResponse("".join(f"{json.dumps(line)}\n" for line in lines), "application/jsonl", headers=headers)


def _played(table: Table, number: int, hands: list[bytes]) -> Game:
    game = table.game_number(number)
    for moves in hands:
        if game.hands:
            game.deal()
        hand = replay(moves, table.rules)
        for _, do, card in hand.history:
            game.play(Move(do, card, hand.declared))
    return game
