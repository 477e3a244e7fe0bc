"""A table that has ended, as the match file that `upcard verify` checks."""

import json
from collections import defaultdict
from collections.abc import Iterator

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from cardroom.models import Table
from games.models import Game as StoredGame
from upcard_kit.arena import transcripts
from upcard_kit.arena.transcripts import Dealer, Reseeding, TableGame
from upcard_kit.gin.moves import Move
from upcard_kit.gin.packing import replay
from upcard_kit.gin.seeds import Seed


def match_file(table: Table) -> HttpResponse:
    if not (table.over and table.begun):
        raise PermissionDenied("The seed and the download appear when the game is over.")
    if not table.from_seed:
        raise PermissionDenied("This game began before it had a table, so it has no seed to check.")
    dealer = dealer_of(table)
    void = table.match is not None and table.match.void
    hashes = ("", table.version.sha256 if table.version else "")
    lines = transcripts.table_lines(table.names, dealer, list(_games(table, dealer)), void=void, hashes=hashes)
    headers = {"Content-Disposition": f'attachment; filename="table-{table.key[:8]}.jsonl"'}
    return HttpResponse("".join(f"{json.dumps(line)}\n" for line in lines), "application/jsonl", headers=headers)


def dealer_of(table: Table) -> Dealer:
    redeals = [each for each in table.interruptions if each.seed]
    first, *later = [*(Seed(bytes.fromhex(each.seed), independent=True) for each in redeals), table.deal_seed]
    changes = [Reseeding(each.game, each.hand, seed) for each, seed in zip(redeals, later, strict=True)]
    return Dealer(table.rules, first, table.length.hollywood, table.length.hand_limit, changes)


def _games(table: Table, dealer: Dealer) -> Iterator[TableGame]:
    """The games that were dealt, and those that a league's match counts without a deal. Each ends as it does there."""
    packed = defaultdict(list)
    for hand in table.hands.all():
        packed[hand.game].append(bytes(hand.moves))
    over = StoredGame.objects.filter(match=table.match_id, over=True).select_related("match")
    ended = {game.number: game for game in over if game.counts}
    for number in range(1, max([1, *packed, *ended]) + 1):
        game = dealer.begin(number)
        for moves in packed[number]:
            dealer.deal(game)
            played = replay(moves, table.rules)
            for _, do, card in played.history:
                game.play(Move(do, card, played.declared))
        if (stored := ended.get(number)) is None:
            yield TableGame(game, packed[number], None if table.match_id else table.quitter)
            continue
        if stored.ending == StoredGame.Ending.TIME:
            game.stop()
        stated = (stored.winner, stored.points) if stored.ending == StoredGame.Ending.TOTALS else None
        yield TableGame(game, packed[number], stored.forfeited_by, stated)
