"""A table as one person may know it. Every pair of values has theirs first, or for a spectator seat 0's."""

from collections.abc import Sequence
from typing import Any, TypeVar

from cardroom import clocks, play
from cardroom.models import BotSeat, Table
from jobs import queue
from jobs.models import Queue, Worker
from upcard_kit.gin.cards import Card
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import Move
from upcard_kit.gin.notation import write_spread
from upcard_kit.gin.packing import replay
from upcard_kit.gin.scoring import GameScore

T = TypeVar("T")


def state(table: Table, seat: int | None) -> dict[str, Any]:
    """What the API answers."""
    side = seat or 0
    invites = seat is not None and not table.match_id and not table.version_id
    return {
        "id": table.key,
        "code": table.code if seat is not None and not table.match_id else None,
        "url": table.get_absolute_url(),
        "match": table.match_id,
        "seat": seat,
        "seat_key": table.sitters[seat].key or None if seat is not None and not table.match_id else None,
        "players": own_first(table.names, side),
        "rules": table.rule_settings,
        "length": {"kind": table.length_kind, "count": table.length_count},
        "moment": table.moment,
        "waiting": waiting_for(table, invites=invites) or None,
        "to_move": _relative(table.turn, side),
        "game": table.game.number if table.begun else None,
        "view": _view(table, seat) if table.begun else None,
        "legal_moves": [_move(move) for move in legal_moves(table, seat)],
        "scores": own_first(scores(table), side),
        "games": [
            {"winner": _relative(won, side), "totals": own_first(totals, side)} for won, *totals in results(table)
        ],
        "columns": [own_first(each.score.totals, side) for each in score(table).columns] if table.begun else [],
        "clocks": readings(table, side),
        "present": presences(table, side),
        "last_hand": _showdown(table, side),
        "over": table.over,
        "ending": table.ending or None,
        "winner": _relative(table.winner, side),
        "seed_hash": table.deal_seed.commitment if table.from_seed else None,
        "seed": table.seed if table.over and table.from_seed else None,
    }


def readings(table: Table, side: int) -> list[dict[str, float | bool]]:
    return [clocks.reading(table, number) for number in (side, 1 - side)]


def presences(table: Table, side: int) -> list[bool]:
    return [table.is_present(number) for number in (side, 1 - side)]


def own_first(pair: Sequence[T], side: int) -> list[T]:
    return [pair[side], pair[1 - side]]


def legal_moves(table: Table, seat: int | None) -> list[Move]:
    return table.game.hand.legal_moves() if seat is not None and seat == table.turn else []


def score(table: Table) -> GameScore:
    return table.game.score_if(table.quitter)


def scores(table: Table) -> tuple[int, int]:
    """The hand points of the game in play, by seat. Once it has been played out, its totals with the bonuses."""
    if not table.begun:
        return 0, 0
    return table.game.score.totals if table.game.over else table.game.points


def results(table: Table) -> list[list[Any]]:
    """The winner and the two totals of each game that has been played out.

    A Hollywood sheet's games close one by one, and the table stores them only when all three have.
    """
    if not (table.begun and table.length.hollywood):
        return list(table.results)
    return [[each.score.winner, *each.score.totals] for each in table.game.score.columns if each.score.over]


def just_ended(table: Table) -> list[int]:
    """The numbers of the games that the last hand ended, in a match that goes on."""
    game = table.game
    if not table.length.hollywood:
        return [len(table.results)] if table.results and not game.hands else []
    columns = enumerate(game.score.columns, start=1)
    return [number for number, each in columns if each.score.over and each.places[-1] == len(game.hands) - 1]


def last_hand(table: Table) -> Hand | None:
    return replay(bytes.fromhex(table.last_hand["moves"]), table.rules) if table.last_hand else None


def waiting_for(table: Table, *, invites: bool = False) -> str:
    """Why nothing is happening, unless a player is thinking."""
    if not table.begun and not table.over:
        if len(table.sitters) == 2:
            return "Waiting for both players to be at the table."
        return "Waiting for your friend to sit down." if invites else "Waiting for both players to sit down."
    if not table.hosted or table.turn != play.BOT or BotSeat.objects.running().filter(table=table).exists():
        return ""
    assert table.version is not None
    workers = Worker.objects.present().serving(Queue.Name.MATCHES)
    if not any(table.version.runtime in each.runtimes and not each.sandbox_problem for each in workers):
        return f"No worker that can run {table.version} is up. It will move when one is. Your clock is stopped."
    if queue.running() >= Worker.objects.slots(Queue.Name.MATCHES):
        return f"All the workers are busy. {table.version} will move when one is free. Your clock is stopped."
    return ""


def _view(table: Table, seat: int | None) -> dict[str, Any]:
    view, seated = table.game.view(seat or 0), seat is not None
    return {
        "phase": "over" if table.over else view.phase,
        "hand": [card.text for card in view.hand] if seated else [],
        "taken": _text(view.taken),
        "drawn": _text(view.drawn) if seated else None,
        "upcard": view.upcard.text,
        "top_discard": _text(view.top_discard),
        "discard_pile": [card.text for card in view.discard_pile],
        "stock_count": view.stock_count,
        "is_dealer": view.is_dealer,
        "knock_limit": view.knock_limit,
        "turn": view.turn,
        "history": [{"seat": who, "do": do, "card": _text(card)} for who, do, card in view.history],
    }


def _showdown(table: Table, side: int) -> dict[str, Any] | None:
    if (hand := last_hand(table)) is None or table.last_hand is None:
        return None
    scored = hand.score
    return {
        "game": table.last_hand["game"],
        "number": table.last_hand["number"],
        "outcome": scored.outcome.value,
        "knocker": _relative(hand.facts.knocker, side),
        "winner": _relative(scored.winner, side),
        "points": scored.points,
        "arithmetic": scored.arithmetic,
        "doubled": scored.doubled,
        "you": write_spread(hand.spread(side)),
        "opponent": write_spread(hand.spread(1 - side)),
        "history": [{"seat": who ^ side, "do": do, "card": _text(card)} for who, do, card in hand.history],
    }


def _move(move: Move) -> dict[str, str]:
    return {"do": move.do, **({"card": move.card.text} if move.card else {})}


def _text(card: Card | None) -> str | None:
    return card.text if card else None


def _relative(seat: int | None, side: int) -> int | None:
    return None if seat is None else seat ^ side
